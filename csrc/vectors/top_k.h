/* Keeps the highest of a stream of scores. */
#ifndef GV_TOP_K_H
#define GV_TOP_K_H

#include "runtime/common.h"

typedef struct {
    float score;
    int64_t row;
} gv_scored;

/* Is given the scores of `count` rows from `first_row` on, after those of all earlier rows. Leaves the best
   `k` so far in `best`, in no order. Of equal scores, the earlier row is the better. */
void gv_top_k(const float *scores, int64_t count, int64_t first_row, int64_t k, gv_scored *best);

#endif
