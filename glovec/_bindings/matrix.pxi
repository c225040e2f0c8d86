# Arrays of cells, entries and records arrive as bytes, since their types are Python's to name.

cdef extern from "matrix/runs.h" nogil:
    enum:
        GV_BINS, GV_BIN_SHIFT, GV_ONE
    ctypedef struct gv_layout:
        int32_t words
        int shift, mirrored
    ctypedef struct gv_tile_hashes:
        pass
    ctypedef struct gv_cell:
        pass
    ctypedef struct gv_entry:
        pass
    ctypedef struct gv_record:
        pass
    ctypedef struct gv_strip:
        const gv_cell *cells
        const int64_t *bounds
        int block
    int gv_blocks(gv_layout)
    int32_t gv_block_rows(gv_layout, int)
    gv_status gv_survey(gv_layout, const gv_strip *, int, int, gv_tile_hashes *, int64_t *)
    gv_status gv_export(gv_layout, const gv_strip *, int64_t *, int32_t *, gv_record *, int64_t,
                        int64_t *)
    gv_status gv_records_to_runs(gv_layout, const gv_record *, int64_t, gv_entry *, int64_t *,
                                 int64_t *)

BINS, BIN_SHIFT, ONE = GV_BINS, GV_BIN_SHIFT, GV_ONE


cdef gv_layout to_layout(layout) except *:
    cdef gv_layout result = gv_layout(layout.words, layout.shift, layout.mirrored)
    require(0 < result.words < 1 << 30 and 0 <= result.shift <= 14)
    require(gv_block_rows(result, 0) <= 1 << 16)
    return result


cdef const uint8_t[::1] bytes_of(array, size_t itemsize):
    require(array.itemsize == itemsize)
    return array.view(np.uint8)


cdef uint8_t[::1] writable_bytes_of(array, size_t itemsize):
    require(array.itemsize == itemsize)
    return array.view(np.uint8)


cdef Structs to_strips(gv_layout layout, list strips):
    """From (block, cells, bounds) triples, which the caller keeps alive."""
    cdef Structs result = Structs(len(strips), sizeof(gv_strip))
    cdef const uint8_t[::1] cells
    cdef const int64_t[::1] bounds
    cdef int i, block
    for i, (block, array, bounds) in enumerate(strips):
        cells = bytes_of(array, sizeof(gv_cell))
        require(0 <= block < gv_blocks(layout) and bounds.shape[0] == gv_blocks(layout) + 1)
        require_bounds(bounds, len(array), 0)
        (<gv_strip *>result.data)[i] = gv_strip(<const gv_cell *>&cells[0], &bounds[0], block)
    return result


def survey(layout, list strips, int threads):
    cdef gv_layout shape = to_layout(layout)
    cdef Structs table = to_strips(shape, strips)
    cdef int count = len(strips)
    result = np.zeros((count, gv_blocks(shape), 2), np.uint64), np.zeros((count, GV_BINS), np.int64)
    cdef uint64_t[:, :, ::1] hashes = result[0]
    cdef int64_t[:, ::1] histograms = result[1]
    cdef gv_status status
    with nogil:
        status = gv_survey(shape, <gv_strip *>table.data, count, threads,
                           <gv_tile_hashes *>&hashes[0, 0, 0], &histograms[0, 0])
    check(status)
    return result


def export_rows(layout, list strips, int64_t[:, ::1] cursors, int32_t word, records):
    cdef gv_layout shape = to_layout(layout)
    cdef Structs table = to_strips(shape, strips)
    cdef uint8_t[::1] out = writable_bytes_of(records, sizeof(gv_record))
    cdef int64_t capacity = len(records), count = 0
    require(len(strips) == (1 + shape.mirrored) * gv_blocks(shape))
    require(cursors.shape[0] == cursors.shape[1] == gv_blocks(shape) and word >= 0)
    cdef gv_status status
    with nogil:
        status = gv_export(shape, <gv_strip *>table.data, &cursors[0, 0], &word,
                           <gv_record *>&out[0], capacity, &count)
    check(status)
    return word, count


def records_to_runs(layout, records, entries):
    cdef gv_layout shape = to_layout(layout)
    cdef const uint8_t[::1] source = bytes_of(records, sizeof(gv_record))
    cdef uint8_t[::1] out = writable_bytes_of(entries, sizeof(gv_entry))
    cdef int64_t count = len(records), bad = 0
    require(len(entries) >= count + shape.words)
    result = np.empty(gv_blocks(shape) + 1, np.int64)
    cdef int64_t[::1] bounds = result
    cdef gv_status status
    with nogil:
        status = gv_records_to_runs(
            shape, <const gv_record *>&source[0], count, <gv_entry *>&out[0], &bounds[0], &bad)
    if status == GV_BAD_DATA:
        raise BadData(bad)
    check(status)
    return result
