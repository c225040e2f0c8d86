cdef extern from "sentences.h" nogil:
    ctypedef struct gv_sentences:
        const uint8_t *text
        const int64_t *bounds
        int64_t count
        gv_rule rule
        int forgiving
    gv_status gv_look_up(const gv_table *, const gv_letters *, const gv_sentences *, int, int32_t *,
                         int64_t *, int64_t *)
    ctypedef struct gv_rows:
        const float *data
        const float *weights
        int64_t dim, stride
    gv_status gv_average(const gv_kernel *, const gv_rows *, const int32_t *, const int64_t *, int64_t,
                         int, float *)


def look_up(Table table, const uint8_t[::1] text, const int64_t[::1] bounds, int rule,
            bint forgiving, const uint32_t[::1] letters, int threads):
    require_bounds(bounds, text.shape[0], 1)
    cdef gv_letters characters = to_letters(letters, forgiving or rule == GV_WORDS)
    cdef gv_sentences sentences = gv_sentences(
        &text[0], &bounds[0], bounds.shape[0] - 1, <gv_rule>rule, forgiving)
    result = np.empty(text.shape[0], np.int32), np.empty(bounds.shape[0], np.int64)
    cdef int32_t[::1] ids = result[0]
    cdef int64_t[::1] id_bounds = result[1]
    cdef int64_t unknown = 0
    cdef gv_status status
    with nogil:
        status = gv_look_up(
            &table.state.table, &characters, &sentences, threads, &ids[0], &id_bounds[0], &unknown)
    check(status)
    return result[0][:id_bounds[sentences.count]], result[1], unknown


def average(str kernel, const float[:, ::1] table, const float[::1] weights, const int32_t[::1] ids,
            const int64_t[::1] bounds, int threads, float[:, ::1] means):
    require_bounds(bounds, ids.shape[0], 0)
    require(means.shape[0] == bounds.shape[0] - 1 and means.shape[1] <= table.shape[1])
    require(weights is None or weights.shape[0] == table.shape[0])
    require(not ids.shape[0] or np.asarray(ids).view(np.uint32).max() < table.shape[0])
    cdef gv_rows rows = gv_rows(&table[0, 0], NULL, means.shape[1], table.shape[1])
    if weights is not None:
        rows.weights = &weights[0]
    cdef const gv_kernel *chosen = kernel_named(kernel)
    cdef gv_status status
    with nogil:
        status = gv_average(chosen, &rows, &ids[0], &bounds[0], means.shape[0], threads, &means[0, 0])
    check(status)
