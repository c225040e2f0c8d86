#include "matrix/strips.h"

enum { PAGE_BYTES = GV_PAGE_CELLS * sizeof(gv_cell) };

void gv_strip_maker_free(gv_strip_maker *maker) {
    gv_buffer_free(&maker->cells);
    gv_buffer_free(&maker->links);
    gv_buffer_free(&maker->ends);
    gv_buffer_free(&maker->places);
}

gv_status gv_strip_start(gv_strip_maker *maker, gv_layout layout) {
    const int tiles = gv_blocks(layout);
    if (gv_buffer_reserve(&maker->ends, 4 * tiles, 0) ||
        gv_buffer_reserve(&maker->places, 4 * (int64_t)gv_block_rows(layout, 0), 0) ||
        gv_buffer_reserve(&maker->cells, PAGE_BYTES * tiles, 0) ||
        gv_buffer_reserve(&maker->links, 4 * tiles, 0))
        return GV_NO_MEMORY;
    maker->layout = layout;
    maker->pages = (uint32_t)tiles;
    for (uint32_t tile = 0; tile < maker->pages; tile++)
        ((uint32_t *)maker->ends.data)[tile] = tile * GV_PAGE_CELLS;
    return GV_OK;
}

gv_status gv_strip_reserve(gv_strip_maker *maker, int64_t count) {
    const int64_t used = maker->pages, pages = used + count / GV_PAGE_CELLS + gv_blocks(maker->layout);
    if (pages > UINT32_MAX / GV_PAGE_CELLS) return GV_NO_ROOM;
    if (gv_buffer_reserve(&maker->cells, PAGE_BYTES * pages, PAGE_BYTES * used)) return GV_NO_MEMORY;
    return gv_buffer_reserve(&maker->links, 4 * pages, 4 * used);
}

/* A walk through a tile's pages. */
typedef struct {
    const uint64_t *pages;
    const uint32_t *links;
    uint32_t page, end;
    int is_over;
} walk;

/* The next page's cells and their number, or NULL. */
GV_INLINE const uint64_t *next_page(walk *tile, uint32_t *count) {
    if (tile->is_over) return NULL;
    const uint64_t *cells = tile->pages + (size_t)tile->page * GV_PAGE_CELLS;
    tile->is_over = tile->page == tile->end / GV_PAGE_CELLS;
    *count = tile->is_over ? tile->end % GV_PAGE_CELLS : GV_PAGE_CELLS;
    if (!tile->is_over) tile->page = tile->links[tile->page];
    return cells;
}

GV_INLINE uint32_t word_of(uint64_t cell) { return (uint32_t)cell >> 16; }

void gv_strip_finish(const gv_strip_maker *maker, int block, gv_cell *cells, int64_t *bounds,
                     gv_tile_hashes *hashes, int64_t *histogram) {
    const int32_t rows = gv_block_rows(maker->layout, 0);
    uint32_t *places = maker->places.data, total = 0, count;
    gv_bins bins = {{0}};
    const uint64_t *page;
    for (int tile = 0; tile < gv_blocks(maker->layout); tile++) {
        const uint32_t end = ((const uint32_t *)maker->ends.data)[tile];
        walk counting = {maker->cells.data, maker->links.data, (uint32_t)tile, end, 0}, placing = counting;
        const int copies = 1 + gv_has_mirror(maker->layout, block, tile);
        gv_tile_hashes sums = {0, 0};
        uint32_t seen = 0;
        memset(places, 0, sizeof *places * (size_t)rows);
        while ((page = next_page(&counting, &count))) {
            gv_prefetch_page(counting.pages + (size_t)counting.page * GV_PAGE_CELLS);
            gv_prefetch_page(cells + total + seen); /* where this many will soon be written */
            seen += count;
            for (uint32_t i = 0; i < count; i++) {
                places[word_of(page[i])]++;
                gv_survey_cell(bins, &sums, i, page[i], copies);
            }
        }
        hashes[tile] = sums;
        bounds[tile] = total;
        if (!seen) continue;
        for (int32_t row = 0; row < rows; row++) {
            const uint32_t length = places[row];
            places[row] = total;
            total += length;
        }
        while ((page = next_page(&placing, &count)))
            for (uint32_t i = 0; i < count; i++) {
                const uint64_t cell = page[i];
                memcpy(cells + places[word_of(cell)]++, &cell, sizeof cell);
            }
    }
    bounds[gv_blocks(maker->layout)] = total;
    gv_total_bins(bins, histogram);
}
