cdef extern from "io/numbers.h" nogil:
    enum:
        GV_NUMBER_BYTES
    gv_status gv_parse_rows(const uint8_t *, const int64_t *, int64_t, int64_t, int, float *,
                            int64_t *)
    gv_status gv_format_rows(const uint8_t *, const int64_t *, const float *, int64_t, int64_t,
                             int, int, uint8_t *, int64_t *)

NUMBER_BYTES = GV_NUMBER_BYTES


def line_bounds(const uint8_t[::1] text, int64_t most):
    result = np.zeros(most + 1, np.int64)
    cdef int64_t[::1] bounds = result
    cdef int64_t count = 0
    cdef const uint8_t *end
    while count < most and bounds[count] < text.shape[0]:
        end = <const uint8_t *>memchr(&text[bounds[count]], 10, text.shape[0] - bounds[count])
        if not end:
            break
        count += 1
        bounds[count] = end + 1 - &text[0]
    return result[:count + 1]


def parse_rows(const uint8_t[::1] text, const int64_t[::1] bounds, float[:, ::1] rows, int threads):
    require_bounds(bounds, text.shape[0], 0)
    cdef int64_t i, lines = bounds.shape[0] - 1
    require(rows.shape[0] >= lines)
    cdef int64_t[::1] lengths = np.empty(lines, np.int64)
    cdef gv_status status
    with nogil:
        status = gv_parse_rows(
            &text[0], &bounds[0], lines, rows.shape[1], threads, &rows[0, 0], &lengths[0])
    check(status)
    return [(<const char *>&text[bounds[i]])[:lengths[i]] if lengths[i] >= 0 else None
            for i in range(lines)]


def format_rows(const uint8_t[::1] labels, const int64_t[::1] bounds, const float[:, ::1] rows,
                int digits, int threads, uint8_t[::1] out):
    require_bounds(bounds, labels.shape[0], 1)
    require(bounds.shape[0] == rows.shape[0] + 1 and 1 <= digits <= 9)
    require(out.shape[0] >= labels.shape[0] + rows.shape[0] * (rows.shape[1] + 1) * GV_NUMBER_BYTES)
    cdef int64_t length = 0
    cdef gv_status status
    with nogil:
        status = gv_format_rows(&labels[0], &bounds[0], &rows[0, 0], rows.shape[0], rows.shape[1],
                                digits, threads, &out[0], &length)
    check(status)
    return length
