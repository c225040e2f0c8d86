cdef extern from "vectors/subwords.h" nogil:
    enum:
        GV_FIT_COLUMNS, GV_MAX_SPELLING
    ctypedef enum gv_key_kind:
        GV_NGRAMS, GV_PREFIXES, GV_PATTERNS, GV_SLIPS_OF_ORDER, GV_SLIPS_OF_CHARACTER
    ctypedef struct gv_spellings:
        const uint32_t *codes
        const int64_t *bounds
        int64_t count
    int64_t gv_most_keys(int64_t, int64_t)
    void gv_spelling_keys(const gv_spellings *, gv_key_kind, uint64_t *, int64_t *)
    void gv_fasttext_buckets(const uint8_t *, const int64_t *, int64_t, int, int, int32_t, int32_t *,
                             int64_t *)
    ctypedef struct gv_ngram_fit:
        const int32_t *ids
        const int64_t *bounds
        const float *vectors
        const float *scales
        const float *centre
        const float *ridges
        int64_t words, ngrams, dim
        const int32_t *order
        int64_t visits
    gv_status gv_fit_ngrams(const gv_ngram_fit *, int64_t, int64_t, int, float *)

NGRAMS, PREFIXES, PATTERNS = <int>GV_NGRAMS, <int>GV_PREFIXES, <int>GV_PATTERNS
SLIPS_OF_ORDER, SLIPS_OF_CHARACTER = <int>GV_SLIPS_OF_ORDER, <int>GV_SLIPS_OF_CHARACTER
FIT_COLUMNS, MAX_SPELLING = GV_FIT_COLUMNS, GV_MAX_SPELLING


def spelling_keys(const uint32_t[::1] codes, const int64_t[::1] bounds, int kind):
    require_bounds(bounds, codes.shape[0], 0)
    cdef gv_spellings words = gv_spellings(&codes[0], &bounds[0], bounds.shape[0] - 1)
    room = gv_most_keys(words.count, codes.shape[0])
    result = np.empty(room, np.uint64), np.empty(words.count + 1, np.int64)
    cdef uint64_t[::1] keys = result[0]
    cdef int64_t[::1] key_bounds = result[1]
    with nogil:
        gv_spelling_keys(&words, <gv_key_kind>kind, &keys[0], &key_bounds[0])
    return result[0][:key_bounds[words.count]], result[1]


def fasttext_buckets(const uint8_t[::1] text, const int64_t[::1] bounds, int shortest, int longest,
                     int32_t buckets):
    require_bounds(bounds, text.shape[0], 0)
    require(buckets > 0)
    cdef int64_t count = bounds.shape[0] - 1
    cdef int64_t[::1] id_bounds = np.empty(count + 1, np.int64)
    with nogil:
        gv_fasttext_buckets(&text[0], &bounds[0], count, shortest, longest, buckets, NULL, &id_bounds[0])
    cdef int32_t[::1] ids = np.empty(id_bounds[count], np.int32)
    with nogil:
        gv_fasttext_buckets(&text[0], &bounds[0], count, shortest, longest, buckets, &ids[0], &id_bounds[0])
    return np.asarray(ids), np.asarray(id_bounds)


def fit_ngrams(const int32_t[::1] ids, const int64_t[::1] bounds, const float[:, ::1] vectors,
               const float[::1] scales, const float[::1] centre, const float[::1] ridges,
               const int32_t[::1] order, int64_t first_column, int threads, float[:, ::1] ngram_vectors):
    require_bounds(bounds, ids.shape[0], 0)
    require(bounds.shape[0] - 1 == vectors.shape[0] == scales.shape[0] == ridges.shape[0])
    require(centre.shape[0] == vectors.shape[1])
    require(0 <= first_column <= centre.shape[0] - ngram_vectors.shape[1])
    require(not ids.shape[0] or np.asarray(ids).view(np.uint32).max() < ngram_vectors.shape[0])
    require(not order.shape[0] or np.asarray(order).view(np.uint32).max() < vectors.shape[0])
    cdef gv_ngram_fit fit = gv_ngram_fit(
        &ids[0], &bounds[0], &vectors[0, 0], &scales[0], &centre[0], &ridges[0],
        vectors.shape[0], ngram_vectors.shape[0], vectors.shape[1], &order[0], order.shape[0])
    cdef gv_status status
    with nogil:
        status = gv_fit_ngrams(&fit, first_column, ngram_vectors.shape[1], threads, &ngram_vectors[0, 0])
    check(status)
