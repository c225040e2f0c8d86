/* The finished co-occurrence matrix.

   Word i is row i / P of block i % P, where P is a power of two. A strip holds the cells of one
   block of contexts as P tiles, one for each block of words. A tile is sorted by word and then by
   context, so a matrix has just one layout however it was counted. */
#ifndef GV_TILES_H
#define GV_TILES_H

#include "runtime/common.h"

typedef struct {
    int32_t words; /* the size of the vocabulary */
    int shift;     /* P is 1 << shift */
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

/* A value's bin is the top of its float32 bits: four bins for each power of two. */
#define GV_BIN_SHIFT 21
#define GV_BINS 1024

/* The survey of one strip, as it is gathered. All zeros is its start. */
typedef struct {
    uint64_t checksum;
    int64_t bins[4][GV_BINS]; /* neighbours often share a bin; taking turns, they do not wait on each other */
} gv_surveyor;

/* Takes a tile's cells in any order. Returns the cell's part of `mixed`, which is their sum. */
GV_INLINE uint64_t gv_survey_cell(gv_surveyor *surveyor, int64_t turn, uint64_t cell) {
    surveyor->bins[turn & 3][cell >> (32 + GV_BIN_SHIFT)]++;
    return gv_mix(cell);
}

GV_INLINE void gv_survey_end_tile(gv_surveyor *surveyor, uint64_t mixed) {
    surveyor->checksum = gv_mix(surveyor->checksum + mixed);
}

void gv_survey_end(const gv_surveyor *surveyor, uint64_t *checksum, int64_t *histogram);

/* Checks that each strip is sorted, in range, positive and finite, and writes its checksum and
   its GV_BINS counts of values. */
gv_status gv_survey(gv_layout layout, const gv_strip *strips, int count, int threads, uint64_t *checksums,
                    int64_t *histograms);

/* Writes whole rows of the matrix in order, from *word on, while another surely fits in
   `capacity` records. Advances *word and writes the number of records. `strips` holds all P, and
   `cursors` P x P counts of the cells already written, by block of words; they start at 0. */
gv_status gv_export(gv_layout layout, const gv_strip *strips, int64_t *cursors, int32_t *word,
                    gv_record *records, int64_t capacity, int64_t *count);

#endif
