/* The one parallel loop of the core. It runs on OpenMP if the build has it, and else on team.c. */
#ifndef GV_PARALLEL_H
#define GV_PARALLEL_H

#include "runtime/common.h"

/* `thread` is below the loop's `threads`, and no two running jobs share it. */
typedef gv_status (*gv_job)(void *context, int index, int thread);

/* Runs jobs 0 to count - 1, starting them in order. Returns a failure if any job did.
   Any number of threads may run loops at once. */
gv_status gv_parallel_for(gv_job job, void *context, int count, int threads);

/* Adds `amount` to a counter that jobs share, and returns its earlier value. */
int64_t gv_claim(int64_t *used, int64_t amount);

/* Waits until another job has added to a counter that was 0. That job must have started earlier. */
void gv_wait_for(int64_t *counter);

/* Where share `index` starts, when `total` things are cut into `shares` even ones. */
GV_INLINE int64_t gv_share_start(int64_t total, int index, int shares) { return total * index / shares; }

/* What OMP_NUM_THREADS or omp_set_num_threads has set for the calling thread, or 0 for no limit. */
int gv_thread_limit(void);

/* "OpenMP", "POSIX", or "" in a build whose loops run on one thread. */
const char *gv_thread_kind(void);

/* Ends the calling thread's idle helpers before a fork. Returns 0 where OpenMP cannot, and then
   a loop in the child would wait on them for ever. */
int gv_release_threads(void);

#endif
