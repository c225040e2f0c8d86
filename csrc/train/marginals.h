/* What the contrastive objective needs to know of a whole matrix before it can weigh a cell. */
#ifndef GV_MARGINALS_H
#define GV_MARGINALS_H

#include "matrix/tiles.h"

/* Both take surveyed strips. `rows` is at least the length of the longest block. */

/* Adds each cell's value to sums[block * rows + row] of its context, and so for its mirror. Values are
   counted in `unit`s and rounded up, since whole numbers add up the same in any order. */
gv_status gv_sum_contexts(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                          double unit, int64_t *sums);

/* Writes GV_BINS counts for each strip: of its cells and their mirrors, by the bin of the value times
   the scales of the word and the context. Those are scales[block * rows + row], from 0 to 1. */
gv_status gv_bin_scaled(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                        const float *scales, int64_t *histograms);

#endif
