cdef extern from "runtime/buffer.h" nogil:
    void gv_copy(void *, const void *, int64_t, int)

cdef extern from "matrix/positions.h" nogil:
    gv_status gv_count_words(gv_layout, const int32_t *, int64_t, int, uint32_t *)
    gv_status gv_list_positions(gv_layout, const int32_t *, int64_t, int, int, int, uint32_t *,
                                uint32_t *)

cdef extern from "matrix/count.h" nogil:
    ctypedef struct gv_count_scratch:
        pass
    ctypedef struct gv_count_output:
        gv_layout layout
        int first_block, block_count, threads
        gv_count_scratch *scratch
        void *data
        int64_t capacity, used
        int64_t *extents
        int64_t *bounds
        gv_tile_hashes *hashes
        int64_t *histograms
    ctypedef struct gv_shard:
        const int32_t *ids
        uint32_t *positions
        const uint32_t *starts
        const uint32_t *occurrences
        const uint64_t *weights
        int window, symmetric
    ctypedef struct gv_run:
        const gv_entry *next
        const gv_entry *end
    void gv_count_scratch_free(gv_count_scratch *)
    gv_status gv_count(const gv_shard *, gv_count_output *)
    gv_status gv_merge(gv_run *, int, int, gv_count_output *)


def copy_ids(const int32_t[::1] ids, int32_t[::1] out, int threads):
    require(ids.shape[0] <= out.shape[0])
    with nogil:
        gv_copy(&out[0], &ids[0], 4 * ids.shape[0], threads)


cdef class Positions:
    cdef gv_layout layout
    cdef const int32_t[::1] ids
    cdef int64_t start, stop
    cdef int first_block, stop_block
    cdef uint32_t[::1] positions, starts
    cdef object cursors
    cdef readonly object occurrences

    def __cinit__(self, layout, const int32_t[::1] ids, int64_t start, int64_t stop, int threads):
        require(0 < start <= stop < ids.shape[0] < 1 << 31 and threads > 0)
        require(ids[0] == ids[ids.shape[0] - 1] == GV_BREAK)
        self.layout, self.ids, self.start, self.stop = to_layout(layout), ids, start, stop
        self.cursors = np.zeros((threads, self.layout.words), np.uint32)
        cdef uint32_t[:, ::1] by_part = self.cursors
        cdef gv_status status
        with nogil:
            status = gv_count_words(self.layout, &ids[start], stop - start, threads, &by_part[0, 0])
        check(status)
        # Each part's cursors start after the occurrences in the parts before it.
        self.occurrences = np.zeros(self.layout.words, np.uint32)
        for row in self.cursors:
            row[:], self.occurrences = self.occurrences, self.occurrences + row

    def list_positions(self, blocks, uint32_t[::1] positions):
        """Blocks are listed in rising order, each once."""
        require(self.stop_block <= blocks.start < blocks.stop <= gv_blocks(self.layout))
        listed = np.zeros((gv_block_rows(self.layout, 0), gv_blocks(self.layout)), np.uint32)
        listed.reshape(-1)[:self.layout.words] = self.occurrences
        listed[:, :blocks.start] = listed[:, blocks.stop:] = 0
        ends = np.cumsum(listed.T, dtype=np.uint32).reshape(listed.T.shape).T
        require(ends.max() <= positions.shape[0])
        ends[:, blocks.stop:] = 0
        starts = (ends - listed).ravel()
        self.cursors += starts[:self.layout.words]
        cdef uint32_t[:, ::1] cursors = self.cursors
        self.first_block, self.stop_block = blocks.start, blocks.stop
        self.starts, self.positions = starts, positions
        cdef gv_status status
        with nogil:
            status = gv_list_positions(
                self.layout, &self.ids[self.start], self.stop - self.start, <int>cursors.shape[0],
                self.first_block, self.stop_block, &cursors[0, 0], &positions[0])
        check(status)


cdef class CellCounter:
    cdef gv_count_output output
    cdef int threads

    def __cinit__(self, layout, int threads):
        require(threads > 0)
        self.output.layout = to_layout(layout)
        self.output.scratch = <gv_count_scratch *>PyMem_Calloc(threads, sizeof(gv_count_scratch))
        if not self.output.scratch:
            raise MemoryError
        self.threads = threads

    def __dealloc__(self):
        for i in range(self.threads):
            gv_count_scratch_free(&self.output.scratch[i])
        PyMem_Free(self.output.scratch)

    cdef tuple aim(self, blocks, out):
        cdef int count = len(blocks), tiles = gv_blocks(self.output.layout)
        cdef bint as_strips = out.itemsize == sizeof(gv_cell)
        cdef uint8_t[::1] data = writable_bytes_of(
            out, sizeof(gv_cell) if as_strips else sizeof(gv_entry))
        require(0 <= blocks.start < blocks.stop <= tiles)
        result = (np.zeros((count, 2), np.int64), np.zeros((count, tiles + 1), np.int64),
                  np.zeros((count, tiles, 2), np.uint64), np.zeros((count, GV_BINS), np.int64))
        cdef int64_t[:, ::1] extents = result[0], bounds = result[1], histograms = result[3]
        cdef uint64_t[:, :, ::1] hashes = result[2]
        self.output.first_block, self.output.block_count = blocks.start, count
        self.output.threads = self.threads
        self.output.data, self.output.capacity, self.output.used = &data[0], len(out), 0
        self.output.extents = &extents[0, 0]
        self.output.bounds = &bounds[0, 0] if as_strips else NULL
        self.output.hashes, self.output.histograms = <gv_tile_hashes *>&hashes[0, 0, 0], &histograms[0, 0]
        return result

    def count(self, Positions index, const uint64_t[::1] weights, bint symmetric, blocks, out):
        require(index.first_block <= blocks.start and blocks.stop <= index.stop_block)
        require(index.layout.words == self.output.layout.words and np.all(weights))
        result = self.aim(blocks, out)
        cdef const uint32_t[::1] occurrences = index.occurrences
        cdef gv_shard shard = gv_shard(
            &index.ids[index.start], &index.positions[0], &index.starts[0], &occurrences[0],
            &weights[0], <int>weights.shape[0], symmetric)
        cdef gv_status status
        with nogil:
            status = gv_count(&shard, &self.output)
        check(status)
        return result

    def merge(self, list runs, bint real_sums, blocks, out):
        result = self.aim(blocks, out)
        require(len(runs) % len(blocks) == 0)
        cdef int i, per_block = len(runs) // len(blocks)
        cdef Structs table = Structs(len(runs), sizeof(gv_run))
        cdef const uint8_t[::1] entries
        for i, run in enumerate(runs):
            entries = bytes_of(run, sizeof(gv_entry))
            (<gv_run *>table.data)[i] = gv_run(
                <const gv_entry *>&entries[0], <const gv_entry *>&entries[entries.shape[0]])
        cdef gv_status status
        with nogil:
            status = gv_merge(<gv_run *>table.data, per_block, real_sums, &self.output)
        check(status)
        return result
