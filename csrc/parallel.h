/* The one parallel loop of the core. Only parallel.c knows OpenMP. */
#ifndef GV_PARALLEL_H
#define GV_PARALLEL_H

#include "common.h"

/* `thread` is below the loop's `threads`, and no two running jobs share it. */
typedef gv_status (*gv_job)(void *context, int index, int thread);

/* Runs jobs 0 to count - 1, starting them in order. Returns a failure if any job did. */
gv_status gv_parallel_for(gv_job job, void *context, int count, int threads);

/* Adds `amount` to a counter that jobs share, and returns its earlier value. */
int64_t gv_claim(int64_t *used, int64_t amount);

int gv_has_openmp(void);

/* Ends the calling thread's idle OpenMP threads, which a forked child would wait on for ever.
   Returns 0 where the runtime cannot. */
int gv_release_threads(void);

#endif
