cdef extern from "sentences/pairs.h" nogil:
    ctypedef struct gv_pairs:
        const int64_t *starts
        const int32_t *seconds
        int32_t words
    gv_status gv_mark_pairs(const gv_pairs *, const int32_t *, const int64_t *, int64_t, int, int32_t *)


@cython.final
cdef class PairFinder:
    cdef const int64_t[::1] starts
    cdef const int32_t[::1] seconds
    cdef gv_pairs pairs

    def __cinit__(self, starts, seconds):
        self.starts, self.seconds = starts, seconds
        require_bounds(self.starts, self.seconds.shape[0], 0)
        self.pairs = gv_pairs(&self.starts[0], &self.seconds[0], self.starts.shape[0] - 1)

    def mark(self, const int32_t[::1] ids, const int64_t[::1] bounds, int threads):
        require_bounds(bounds, ids.shape[0], 0)
        result = np.zeros(ids.shape[0], np.int32)
        cdef int32_t[::1] marked = result
        cdef gv_status status
        with nogil:
            status = gv_mark_pairs(&self.pairs, &ids[0], &bounds[0], bounds.shape[0] - 1, threads, &marked[0])
        check(status)
        return result
