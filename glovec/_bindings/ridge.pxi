cdef extern from "vectors/ridge.h" nogil:
    enum:
        GV_FIT_COLUMNS
    ctypedef struct gv_ridge_problem:
        const int32_t *ids
        const int64_t *bounds
        const float *values
        const float *targets
        const float *scales
        const float *centre
        const float *ridges
        int64_t examples, features, dim
        const int32_t *order
        int64_t visits
    gv_status gv_fit_ridge(const gv_kernel *, const gv_ridge_problem *, int64_t, int64_t, int, float *)

FIT_COLUMNS = GV_FIT_COLUMNS


def fit_ridge(str kernel, const int32_t[::1] ids, const int64_t[::1] bounds, const float[::1] values,
              const float[:, ::1] targets, const float[::1] scales, const float[::1] centre,
              const float[::1] ridges, const int32_t[::1] order, int64_t first_column, int threads,
              float[:, ::1] rows):
    require_bounds(bounds, ids.shape[0], 0)
    require(values is None or values.shape[0] == ids.shape[0])
    require(bounds.shape[0] - 1 == targets.shape[0] == scales.shape[0] == ridges.shape[0])
    require(centre.shape[0] == targets.shape[1])
    require(0 <= first_column <= centre.shape[0] - rows.shape[1])
    require(all_below(&ids[0], ids.shape[0], rows.shape[0]))
    require(all_below(&order[0], order.shape[0], targets.shape[0]))
    cdef gv_ridge_problem problem = gv_ridge_problem(
        &ids[0], &bounds[0], NULL, &targets[0, 0], &scales[0], &centre[0], &ridges[0],
        targets.shape[0], rows.shape[0], targets.shape[1], &order[0], order.shape[0])
    if values is not None:
        problem.values = &values[0]
    cdef const gv_kernel *chosen = kernel_named(kernel)
    cdef gv_status status
    with nogil:
        status = gv_fit_ridge(chosen, &problem, first_column, rows.shape[1], threads, &rows[0, 0])
    check(status)
