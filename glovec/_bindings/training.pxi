cdef extern from "train/train.h" nogil:
    enum:
        GV_BATCH, GV_ROW_MULTIPLE, GV_BIAS, GV_BIAS_SQUARES, GV_VECTOR_SQUARES, GV_EXTRAS
    ctypedef enum gv_method:
        GV_MEASURE, GV_FAST, GV_REFERENCE
    ctypedef enum gv_objective:
        GV_GLOVE, GV_CONTRASTIVE
    ctypedef struct gv_step:
        gv_objective objective
        gv_method method
        int width, extras, stride
        float x_max, alpha, rate, clip, full_count, weight_scale, bias_rate, damping, decay, reach
        float bias_reach, offset, max_weight, phase
        int pass_number
        uint64_t seed
    ctypedef struct gv_tile:
        const gv_cell *cells
        int64_t count
        float *words
        float *contexts
        const float *word_scales
        const float *context_scales
        uint32_t number
    ctypedef struct gv_kernel:
        const char *name
    const gv_kernel *gv_usable_kernel(int)
    ctypedef struct gv_chains:
        const gv_tile *tiles
        const int64_t *bounds
        const int64_t *waits_for
        int count
    gv_status gv_run_chains(const gv_kernel *, const gv_step *, gv_chains, int, gv_buffer *, double *)

cdef extern from "train/marginals.h" nogil:
    gv_status gv_sum_contexts(gv_layout, const gv_strip *, int, int, int64_t, double, int64_t *)
    gv_status gv_bin_scaled(gv_layout, const gv_strip *, int, int, int64_t, const float *, int64_t *)

cdef extern from "vectors/product.h" nogil:
    gv_status gv_multiply(const gv_kernel *, const float *, const float *, int64_t, int64_t, int64_t, int,
                          float *)
    gv_status gv_add_cross_products(const gv_kernel *, const float *, const float *, int64_t, int64_t, int64_t,
                                    int, double *)

MEASURE, FAST, REFERENCE = <int>GV_MEASURE, <int>GV_FAST, <int>GV_REFERENCE
GLOVE, CONTRASTIVE = <int>GV_GLOVE, <int>GV_CONTRASTIVE
BATCH, ROW_MULTIPLE, EXTRAS = GV_BATCH, GV_ROW_MULTIPLE, GV_EXTRAS
BIAS, BIAS_SQUARES, VECTOR_SQUARES = GV_BIAS, GV_BIAS_SQUARES, GV_VECTOR_SQUARES


def usable_kernels():
    names = []
    while gv_usable_kernel(len(names)):
        names.append(gv_usable_kernel(len(names)).name.decode())
    return names


cdef const gv_kernel *kernel_named(str name) except NULL:
    return gv_usable_kernel(usable_kernels().index(name))


def multiply(str kernel, const float[:, ::1] left, const float[:, ::1] right, int threads,
             float[:, ::1] product):
    require(left.shape[1] == right.shape[0] and left.shape[0] < 1 << 31)
    require(product.shape[0] == left.shape[0] and product.shape[1] == right.shape[1])
    cdef const gv_kernel *chosen = kernel_named(kernel)
    cdef gv_status status
    with nogil:
        status = gv_multiply(chosen, &left[0, 0], &right[0, 0], left.shape[0], left.shape[1], right.shape[1],
                             threads, &product[0, 0])
    check(status)


def add_cross_products(str kernel, const float[:, ::1] left, const float[:, ::1] right, int threads,
                       double[:, ::1] total):
    require(left.shape[0] == right.shape[0] and left.shape[1] < 1 << 31)
    require(total.shape[0] == left.shape[1] and total.shape[1] == right.shape[1])
    cdef const gv_kernel *chosen = kernel_named(kernel)
    cdef gv_status status
    with nogil:
        status = gv_add_cross_products(chosen, &left[0, 0], &right[0, 0], left.shape[0], left.shape[1],
                                       right.shape[1], threads, &total[0, 0])
    check(status)


cdef int require_scales(gv_layout layout, const float[:, ::1] scales) except -1:
    require(scales is not None and scales.shape[0] == gv_blocks(layout))
    return require(scales.shape[1] >= gv_block_rows(layout, 0))


def sum_contexts(layout, list strips, int threads, double unit):
    cdef gv_layout shape = to_layout(layout)
    cdef Structs table = to_strips(shape, strips)
    result = np.zeros((gv_blocks(shape), gv_block_rows(shape, 0)), np.int64)
    cdef int64_t[:, ::1] sums = result
    cdef int count = len(strips)
    cdef gv_status status
    with nogil:
        status = gv_sum_contexts(shape, <gv_strip *>table.data, count, threads, sums.shape[1], unit, &sums[0, 0])
    check(status)
    return result


def bin_scaled(layout, list strips, int threads, const float[:, ::1] scales):
    cdef gv_layout shape = to_layout(layout)
    cdef Structs table = to_strips(shape, strips)
    require_scales(shape, scales)
    result = np.zeros((len(strips), GV_BINS), np.int64)
    cdef int64_t[:, ::1] histograms = result
    cdef gv_status status
    with nogil:
        status = gv_bin_scaled(shape, <gv_strip *>table.data, <int>histograms.shape[0], threads,
                               scales.shape[1], &scales[0, 0], &histograms[0, 0])
    check(status)
    return result.sum(axis=0)


cdef chain_waits(const int64_t[:, ::1] tiles, const int64_t[::1] bounds, int64_t strips, int64_t blocks):
    """A chain waits for all those up to the last one that had any of its strips or blocks of words."""
    cdef int64_t[::1] waits = np.zeros(bounds.shape[0] - 1, np.int64)
    cdef int64_t[::1] strip_free_after = np.zeros(strips, np.int64)
    cdef int64_t[::1] block_free_after = np.zeros(blocks, np.int64)
    cdef int64_t chain, i
    for chain in range(waits.shape[0]):
        for i in range(bounds[chain], bounds[chain + 1]):
            waits[chain] = max(waits[chain], strip_free_after[tiles[i, 0]], block_free_after[tiles[i, 1]])
        for i in range(bounds[chain], bounds[chain + 1]):
            strip_free_after[tiles[i, 0]] = block_free_after[tiles[i, 1]] = chain + 1
    return waits


cdef class Chains:
    cdef Structs table
    cdef const int64_t[::1] bounds, waits_for
    cdef int64_t count, stride
    cdef bint is_writable, is_scaled
    cdef tuple owners  # of the memory that the table points into

    def __cinit__(self, layout, list strips, const float[:, :, ::1] contexts, int first_context,
                  const float[:, :, ::1] words, int first_word, const float[:, ::1] scales,
                  const int64_t[:, ::1] tiles, const int64_t[::1] bounds):
        cdef gv_layout shape = to_layout(layout)
        require(words.shape[2] == contexts.shape[2] and tiles.shape[1] == 2)
        require(min(words.shape[1], contexts.shape[1]) >= gv_block_rows(shape, 0))
        require_bounds(bounds, tiles.shape[0], 0)
        self.is_scaled = scales is not None
        if self.is_scaled:
            require_scales(shape, scales)
        self.bounds, self.count, self.stride = bounds, tiles.shape[0], words.shape[2]
        self.is_writable = contexts.base.flags.writeable and words.base.flags.writeable
        self.owners = list(strips), contexts.base, words.base, scales.base if self.is_scaled else None
        self.table = Structs(self.count, sizeof(gv_tile))
        cdef Structs known = to_strips(shape, strips)
        cdef gv_strip strip
        cdef gv_tile *one
        cdef int64_t i, tile, strip_count = len(strips)
        for i in range(self.count):
            require(0 <= tiles[i, 0] < strip_count and 0 <= tiles[i, 1] < gv_blocks(shape))
            strip, tile = (<gv_strip *>known.data)[tiles[i, 0]], tiles[i, 1]
            require(0 <= strip.block - first_context < contexts.shape[0])
            require(0 <= tile - first_word < words.shape[0])
            one = <gv_tile *>self.table.data + i
            one.cells, one.count = strip.cells + strip.bounds[tile], strip.bounds[tile + 1] - strip.bounds[tile]
            one.words = <float *>&words[tile - first_word, 0, 0]
            one.contexts = <float *>&contexts[strip.block - first_context, 0, 0]
            one.number = <uint32_t>(strip.block << shape.shift | tile)
            if self.is_scaled:
                one.word_scales, one.context_scales = &scales[tile, 0], &scales[strip.block, 0]
        self.waits_for = chain_waits(tiles, bounds, strip_count, gv_blocks(shape))


cdef class TileRunner:
    cdef const gv_kernel *kernel
    cdef gv_step step
    cdef dict shape
    cdef gv_buffer *scratch
    cdef int threads

    def __cinit__(self, str kernel, shape, int threads):
        require(threads > 0)
        self.shape = {"width": shape.width, "extras": shape.extras, "stride": shape.stride}
        self.kernel = kernel_named(kernel)
        self.scratch = <gv_buffer *>PyMem_Calloc(threads, sizeof(gv_buffer))
        if not self.scratch:
            raise MemoryError
        self.threads = threads

    def __dealloc__(self):
        for i in range(self.threads):
            gv_buffer_free(&self.scratch[i])
        PyMem_Free(self.scratch)

    def set_step(self, settings):
        cdef gv_step step = vars(settings) | self.shape
        require(step.width > 0 and step.width % GV_ROW_MULTIPLE == 0)
        require(step.width * (2 if step.method == GV_REFERENCE else 1) <= step.extras <= step.stride - GV_EXTRAS)
        self.step = step

    def run(self, Chains chains not None):
        require(self.step.width > 0 and self.step.stride == chains.stride)
        require(chains.is_scaled or self.step.objective != GV_CONTRASTIVE)
        # A model that joblib hands to a worker is read-only, and can still be measured.
        require(chains.is_writable or self.step.method == GV_MEASURE)
        result = np.zeros(chains.count)
        cdef double[::1] losses = result
        cdef gv_chains work = gv_chains(
            <gv_tile *>chains.table.data, &chains.bounds[0], &chains.waits_for[0], chains.waits_for.shape[0])
        cdef gv_status status
        with nogil:
            status = gv_run_chains(self.kernel, &self.step, work, self.threads, self.scratch, &losses[0])
        check(status)
        return result
