/* An index of where each word stands in a stream of ids: a counting sort in two calls. */
#ifndef GV_POSITIONS_H
#define GV_POSITIONS_H

#include "matrix/tiles.h"

/* Both calls give each of `parts` threads the same share of the ids, and one row of a
   parts x words array. */

/* Adds up how often each word occurs in each part. */
gv_status gv_count_words(gv_layout layout, const int32_t *ids, int64_t count, int parts,
                         uint32_t *occurrences);

/* For each id in blocks first_block to stop_block - 1, writes its offset at its word's cursor. */
gv_status gv_list_positions(gv_layout layout, const int32_t *ids, int64_t count, int parts, int first_block,
                            int stop_block, uint32_t *cursors, uint32_t *positions);

#endif
