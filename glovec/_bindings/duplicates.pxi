cdef extern from "duplicates/grams.h" nogil:
    ctypedef struct gv_letter_texts:
        const uint32_t *letters
        const int64_t *bounds
        int64_t count
    ctypedef struct gv_passages:
        uint8_t *counts
        uint64_t size
        int run, overlapping
    gv_status gv_count_passages(const gv_letter_texts *, const gv_passages *)
    gv_status gv_write_grams(const gv_letter_texts *, const gv_passages *, int, int, int, uint32_t *, uint8_t *)

cdef extern from "duplicates/matching.h" nogil:
    enum:
        GV_DRAWS, GV_MAX_MINHASHES
    ctypedef struct gv_gram_sets:
        const uint32_t *hashes
        const uint8_t *weights
        const int64_t *bounds
        const int32_t *literals
        int32_t count
        double power, literal_factor
    gv_status gv_score_pairs(const gv_gram_sets *, const int32_t *, const int32_t *, int64_t, int, double *)
    gv_status gv_band_keys(const gv_gram_sets *, const float *, int, int, int32_t, int32_t, int, uint32_t *)
    void gv_join_groups(const gv_gram_sets *, const int32_t *, const int32_t *, int64_t, double, int32_t *,
                        int32_t *)

MINHASH_DRAWS = GV_DRAWS + GV_MAX_MINHASHES


cdef gv_letter_texts to_letter_texts(const uint32_t[::1] letters, const int64_t[::1] bounds) except *:
    require_bounds(bounds, letters.shape[0], 0)
    require(letters.shape[0] < 1 << 30)
    return gv_letter_texts(&letters[0], &bounds[0], bounds.shape[0] - 1)


@cython.final
cdef class PassageCounts:
    cdef gv_passages passages
    cdef uint8_t[::1] counts

    def __cinit__(self, uint8_t[::1] counts, int run, int overlapping):
        require(0 < len(counts) <= 2**32 and run > 0 and overlapping > 0)
        self.counts, self.passages = counts, gv_passages(&counts[0], counts.shape[0], run, overlapping)

    def add(self, const uint32_t[::1] letters, const int64_t[::1] bounds):
        cdef gv_letter_texts texts = to_letter_texts(letters, bounds)
        cdef gv_status status
        with nogil:
            status = gv_count_passages(&texts, &self.passages)
        check(status)

    def grams(self, const uint32_t[::1] letters, const int64_t[::1] bounds, int shortest, int longest, int threads):
        require(0 < shortest <= longest <= 1024 and threads > 0)
        cdef gv_letter_texts texts = to_letter_texts(letters, bounds)
        result = np.empty(len(letters), np.uint32), np.empty(len(letters), np.uint8)
        cdef uint32_t[::1] hashes = result[0]
        cdef uint8_t[::1] shared_by = result[1]
        cdef gv_status status
        with nogil:
            status = gv_write_grams(&texts, &self.passages, shortest, longest, threads, &hashes[0], &shared_by[0])
        check(status)
        return result


@cython.final
cdef class GramSets:
    cdef gv_gram_sets sets
    cdef object held
    cdef int threads
    cdef int32_t[::1] keepers_view, next_view

    def __cinit__(self, const uint32_t[::1] hashes, const uint8_t[::1] weights, const int64_t[::1] bounds,
                  const int32_t[::1] literals, double power, double literal_factor, int threads):
        require_bounds(bounds, hashes.shape[0], 0)
        require(len(hashes) == len(weights) and len(bounds) == len(literals) + 1 and threads > 0)
        self.held, self.threads = (hashes, weights, bounds, literals), threads
        self.sets = gv_gram_sets(
            &hashes[0], &weights[0], &bounds[0], &literals[0], len(literals), power, literal_factor)
        self.keepers_view, self.next_view = np.tile(np.arange(len(literals), dtype=np.int32), (2, 1))

    cdef int require_pairs(self, const int32_t[::1] firsts, const int32_t[::1] seconds) except -1:
        require(firsts.shape[0] == seconds.shape[0] and all_below(&firsts[0], firsts.shape[0], self.sets.count))
        return require(all_below(&seconds[0], seconds.shape[0], self.sets.count))

    def scores(self, const int32_t[::1] firsts, const int32_t[::1] seconds):
        self.require_pairs(firsts, seconds)
        result = np.empty(len(firsts))
        cdef double[::1] scores = result
        cdef gv_status status
        with nogil:
            status = gv_score_pairs(&self.sets, &firsts[0], &seconds[0], firsts.shape[0], self.threads, &scores[0])
        check(status)
        return result

    def write_band_keys(self, const float[::1] draws, int rows, int32_t first, int32_t stop, uint32_t[:, ::1] keys):
        require(len(draws) == MINHASH_DRAWS and rows > 0 and len(keys) * rows <= GV_MAX_MINHASHES)
        require(0 <= first <= stop <= self.sets.count == keys.shape[1])
        cdef gv_status status
        with nogil:
            status = gv_band_keys(&self.sets, &draws[0], keys.shape[0], rows, first, stop, self.threads, &keys[0, 0])
        check(status)

    def join(self, const int32_t[::1] firsts, const int32_t[::1] seconds, double least):
        self.require_pairs(firsts, seconds)
        with nogil:
            gv_join_groups(&self.sets, &firsts[0], &seconds[0], firsts.shape[0], least, &self.keepers_view[0],
                           &self.next_view[0])

    @property
    def keepers(self):
        return np.asarray(self.keepers_view)
