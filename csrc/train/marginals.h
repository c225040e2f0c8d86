/* What the contrastive objective needs to know of a whole matrix before it can weigh a cell. */
#ifndef GV_MARGINALS_H
#define GV_MARGINALS_H

#include "matrix/tiles.h"

/* Both take surveyed strips. `rows` is at least the length of the longest block. */

/* Adds each cell's value to sums[its strip's index * rows + its context]. */
gv_status gv_sum_contexts(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                          double *sums);

/* Adds 1 to histograms[its strip's index * GV_BINS + bin] for each cell, by the bin of its value
   times the scales of its word and its context. Those are scales[block * rows + row], from 0 to 1. */
gv_status gv_bin_scaled(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                        const float *scales, int64_t *histograms);

#endif
