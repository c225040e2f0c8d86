/* The finished co-occurrence matrix.

   Word i is row i / P of block i % P, where P is a power of two. A strip holds the cells of one
   block of contexts as P tiles, one for each block of words. A tile is sorted by word and then by
   context.

   A mirrored matrix is symmetric, and stores one of each two tiles that mirror each other. Strip s
   holds the blocks of words s, s + 1, ... for half of the way round, and its other tiles are empty. */
#ifndef GV_TILES_H
#define GV_TILES_H

#include "runtime/common.h"

typedef struct {
    int32_t words; /* the size of the vocabulary */
    int shift;     /* P is 1 << shift */
    int mirrored;
} gv_layout;

typedef struct {
    uint16_t context, word; /* rows within their blocks */
    float value;
} gv_cell;

/* Tile t is cells[bounds[t]] up to cells[bounds[t + 1]]. */
typedef struct {
    const gv_cell *cells;
    const int64_t *bounds;
    int block;
} gv_strip;

/* A cell as Stanford's programs store it; ids count from 1. */
typedef struct {
    int32_t word, context;
    double value;
} gv_record;

GV_INLINE int gv_blocks(gv_layout layout) { return 1 << layout.shift; }

GV_INLINE int32_t gv_block_rows(gv_layout layout, int block) {
    return (layout.words - block + gv_blocks(layout) - 1) >> layout.shift;
}

GV_INLINE int gv_holds(gv_layout layout, int strip, int tile) {
    const int blocks = gv_blocks(layout), ahead = (tile - strip) & (blocks - 1);
    return !layout.mirrored || 2 * ahead < blocks || (2 * ahead == blocks && strip < tile);
}

/* Whether a stored tile stands for its mirror too. A tile on the diagonal is stored whole. */
GV_INLINE int gv_has_mirror(gv_layout layout, int strip, int tile) {
    return layout.mirrored && strip != tile;
}

/* A value's bin is the top of its float32 bits: four bins for each power of two. */
#define GV_BIN_SHIFT 21
#define GV_BINS 1024

/* Counts of values by bin. Neighbours often share a bin; taking turns, they do not wait on each other. */
typedef int64_t gv_bins[4][GV_BINS];

void gv_total_bins(gv_bins bins, int64_t *histogram);

/* Sums of the hashes of a tile's cells: as they are, and with word and context exchanged. */
typedef struct {
    uint64_t own, mirror;
} gv_tile_hashes;

/* Takes a tile's cells in any order. Each stands for `copies` cells of the matrix. */
GV_INLINE void gv_survey_cell(gv_bins bins, gv_tile_hashes *hashes, int64_t turn, uint64_t cell, int copies) {
    const uint32_t rows = (uint32_t)cell;
    bins[turn & 3][cell >> (32 + GV_BIN_SHIFT)] += copies;
    hashes->own += gv_mix(cell);
    hashes->mirror += gv_mix(cell - rows + (rows << 16 | rows >> 16));
}

/* Checks that each strip is sorted, in range, positive and finite, and writes its P hashes and its
   GV_BINS counts of values. */
gv_status gv_survey(gv_layout layout, const gv_strip *strips, int count, int threads, gv_tile_hashes *hashes,
                    int64_t *histograms);

/* Writes whole rows of the matrix in order, from *word on, while another surely fits in
   `capacity` records. Advances *word and writes the number of records. `strips` holds all P, and
   if they are mirrored, then P more with the tiles that those lack. `cursors` holds P x P counts of
   the cells already written, by block of words; they start at 0. */
gv_status gv_export(gv_layout layout, const gv_strip *strips, int64_t *cursors, int32_t *word,
                    gv_record *records, int64_t capacity, int64_t *count);

#endif
