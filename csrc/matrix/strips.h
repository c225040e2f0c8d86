/* Makes a strip from cells that come a context at a time.

   Each cell is dealt to its tile as it comes, and each tile is then sorted by word. Both steps
   write to few enough places at once for them to stay in the cache. */
#ifndef GV_STRIPS_H
#define GV_STRIPS_H

#include "runtime/buffer.h"
#include "matrix/tiles.h"

enum { GV_PAGE_CELLS = 64 };

/* A tile's cells lie in a list of pages, and tile t starts on page t. All zeros is a new one. */
typedef struct {
    gv_layout layout;
    gv_buffer cells;  /* gv_cell, in pages */
    gv_buffer links;  /* uint32_t: the page after each full one */
    gv_buffer ends;   /* uint32_t: where each tile's next cell goes */
    gv_buffer places; /* uint32_t for each row of a block */
    uint32_t pages;
} gv_strip_maker;

void gv_strip_maker_free(gv_strip_maker *maker);
gv_status gv_strip_start(gv_strip_maker *maker, gv_layout layout);

/* Makes room for `count` more cells. */
gv_status gv_strip_reserve(gv_strip_maker *maker, int64_t count);

GV_INLINE void gv_prefetch_page(const void *page) {
    for (uintptr_t offset = 0; offset < GV_PAGE_CELLS * sizeof(gv_cell); offset += 64)
        GV_PREFETCH((const void *)((uintptr_t)page + offset));
}

/* Contexts come in rising order, as rows of their block, and no cell comes twice. */
GV_INLINE void gv_strip_add(gv_strip_maker *maker, uint32_t word, uint32_t context, float value) {
    uint32_t *end = (uint32_t *)maker->ends.data + (word & (uint32_t)(gv_blocks(maker->layout) - 1));
    const uint64_t cell = (uint64_t)gv_float_bits(value) << 32 | word >> maker->layout.shift << 16 | context;
    const uint32_t place = (*end)++;
    ((uint64_t *)maker->cells.data)[place] = cell;
    if ((place + 1) % GV_PAGE_CELLS) return;
    ((uint32_t *)maker->links.data)[place / GV_PAGE_CELLS] = maker->pages;
    *end = maker->pages++ * GV_PAGE_CELLS;
    gv_prefetch_page((const gv_cell *)maker->cells.data + *end + 4 * GV_PAGE_CELLS);
}

/* Writes the cells that were added, their P + 1 bounds, and what gv_survey would give for them. */
void gv_strip_finish(const gv_strip_maker *maker, int block, gv_cell *cells, int64_t *bounds,
                     gv_tile_hashes *hashes, int64_t *histogram);

#endif
