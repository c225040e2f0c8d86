/* Runs tiles on threads. */
#ifndef GV_TRAIN_H
#define GV_TRAIN_H

#include "kernels/kernel.h"

/* Chain c is tiles[chain_bounds[c]] up to tiles[chain_bounds[c + 1]], run in order. Chains run
   side by side and must share no block. `scratch` has a buffer for each thread, and `losses` a
   place for each tile. */
gv_status gv_run_chains(const gv_kernel *kernel, const gv_step *step, const gv_tile *tiles,
                        const int64_t *chain_bounds, int chains, int threads, gv_buffer *scratch,
                        double *losses);

#endif
