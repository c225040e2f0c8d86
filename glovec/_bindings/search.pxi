cdef extern from "search/search.h" nogil:
    enum:
        GV_ZERO_CODE, GV_MAX_CODE_WIDTH
    ctypedef struct gv_coded_rows:
        const uint8_t *codes
        const float *scales
        int64_t count, width
    gv_status gv_dot_coded(const gv_coded_rows *, const float *, int, float *)
    ctypedef struct gv_postings:
        const int32_t *rows
        const uint8_t *counts
        int64_t count
        float share
    ctypedef struct gv_documents:
        const float *lengths
        int64_t count
        float base, slope
    ctypedef struct gv_query:
        const gv_postings *terms
        const int64_t *bounds
        const float *weights
        int64_t count
    gv_status gv_bm25(const gv_documents *, const gv_query *, int, float *)

cdef extern from "search/compounds.h" nogil:
    int64_t gv_compounds(const gv_letters *, const uint8_t *, int64_t, uint8_t *)

cdef extern from "search/ngrams.h" nogil:
    enum:
        GV_MAX_GRAM_SIZE
    gv_status gv_count_query_ngrams(const uint8_t *, int64_t, int, int64_t, int64_t, int32_t *, int32_t *)

ZERO_CODE = GV_ZERO_CODE


def dot_coded(const uint8_t[:, ::1] codes, const float[::1] scales, const float[::1] query, int threads,
              float[::1] products):
    require(codes.shape[0] == scales.shape[0] == products.shape[0] and threads > 0)
    require(codes.shape[1] == query.shape[0] <= GV_MAX_CODE_WIDTH)
    cdef gv_coded_rows rows = gv_coded_rows(&codes[0, 0], &scales[0], codes.shape[0], codes.shape[1])
    cdef gv_status status
    with nogil:
        status = gv_dot_coded(&rows, &query[0], threads, &products[0])
    check(status)


def bm25(const float[::1] lengths, float base, float slope, const int32_t[::1] rows,
         const uint8_t[::1] counts, const int64_t[::1] starts, const int64_t[::1] stops,
         const float[::1] shares, const int64_t[::1] word_bounds, const float[::1] weights, int threads,
         float[::1] scores):
    cdef Py_ssize_t i, count = shares.shape[0]
    require(lengths.shape[0] == scores.shape[0] and rows.shape[0] == counts.shape[0] and threads > 0)
    require(starts.shape[0] == stops.shape[0] == count and word_bounds.shape[0] == weights.shape[0] + 1)
    require_bounds(word_bounds, count, 0)
    cdef Structs held = Structs(count, sizeof(gv_postings))
    cdef gv_postings *terms = <gv_postings *>held.data
    for i in range(count):
        require(0 <= starts[i] <= stops[i] <= rows.shape[0])
        terms[i] = gv_postings(&rows[starts[i]], &counts[starts[i]], stops[i] - starts[i], shares[i])
    cdef gv_documents documents = gv_documents(&lengths[0], lengths.shape[0], base, slope)
    cdef gv_query query = gv_query(terms, &word_bounds[0], &weights[0], weights.shape[0])
    cdef gv_status status
    with nogil:
        status = gv_bm25(&documents, &query, threads, &scores[0])
    check(status)


def compounds(const uint8_t[::1] text, const uint32_t[::1] letters):
    cdef gv_letters characters = to_letters(letters, True)
    cdef uint8_t[::1] out = np.empty(2 * text.shape[0] + 1, np.uint8)
    cdef int64_t length
    with nogil:
        length = gv_compounds(&characters, &text[0], text.shape[0], &out[0])
    return (<char *>&out[0])[:length].decode("utf-8")


def count_query_ngrams(const uint8_t[::1] text, int size, int64_t documents, int64_t columns):
    require(1 <= size <= GV_MAX_GRAM_SIZE)
    result = np.zeros((documents, columns), np.int32), np.zeros(documents, np.int32)
    cdef int32_t[:, ::1] counts = result[0]
    cdef int32_t[::1] lengths = result[1]
    cdef gv_status status
    with nogil:
        status = gv_count_query_ngrams(
            &text[0], text.shape[0], size, documents, columns, &counts[0, 0], &lengths[0])
    check(status)
    return result
