/* Sums co-occurrences, one context at a time, in a dense array with a place for every word. */
#ifndef GV_COUNT_H
#define GV_COUNT_H

#include "matrix/runs.h"
#include "matrix/strips.h"

/* A thread's memory, kept between calls with one layout. All zeros is a new one. */
typedef struct {
    gv_buffer sums, touched, masks, run, piece_sums;
    gv_strip_maker strip;
    uint8_t padding[64]; /* keeps threads off each other's cache lines */
} gv_count_scratch;

void gv_count_scratch_free(gv_count_scratch *scratch);

/* Where the results of blocks first_block to first_block + block_count - 1 go. Each takes a
   stretch of `data`, in no fixed order. */
typedef struct {
    gv_layout layout;
    int first_block, block_count, threads;
    gv_count_scratch *scratch; /* one for each thread */
    void *data;                /* gv_cell if `bounds` is given, else gv_entry */
    int64_t capacity, used;    /* in cells or entries */
    int64_t *extents;          /* start and stop, for each block */
    int64_t *bounds;           /* P + 1 for each block, to get strips; NULL to get runs */
    gv_tile_hashes *hashes;    /* for strips, as gv_survey gives them */
    int64_t *histograms;
} gv_count_output;

/* Ids with an index. A break stands somewhere before and after the indexed ones. */
typedef struct {
    const int32_t *ids;
    uint32_t *positions;                  /* used up by counting */
    const uint32_t *starts, *occurrences; /* each word's stretch of positions, by block and then row */
    const uint64_t *weights;              /* by distance, 1 to window; none is 0 */
    int window, symmetric;
} gv_shard;

/* A mirrored layout needs a symmetric window. */
gv_status gv_count(const gv_shard *shard, gv_count_output *output);

typedef struct {
    const gv_entry *next, *end;
} gv_run;

/* Adds up `per_block` runs for each block, consuming them. */
gv_status gv_merge(gv_run *runs, int per_block, int real_sums, gv_count_output *output);

#endif
