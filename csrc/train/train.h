/* Runs tiles on threads. */
#ifndef GV_TRAIN_H
#define GV_TRAIN_H

#include "kernels/kernel.h"

/* Chain c is tiles[bounds[c]] up to tiles[bounds[c + 1]], run in order. It starts once the first
   waits_for[c] chains have ended, which is c at most. It must share no block with those in between. */
typedef struct {
    const gv_tile *tiles;
    const int64_t *bounds, *waits_for;
    int count;
} gv_chains;

/* `scratch` has a buffer for each thread, and `losses` a place for each tile. */
gv_status gv_run_chains(const gv_kernel *kernel, const gv_step *step, gv_chains chains, int threads,
                        gv_buffer *scratch, double *losses);

#endif
