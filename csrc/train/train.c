#include "train/train.h"

#include <stdlib.h>

#include "runtime/parallel.h"

typedef struct {
    const gv_kernel *kernel;
    const gv_step *step;
    gv_chains chains;
    gv_buffer *scratch;
    double *losses;
    int64_t *has_ended;   /* for each chain */
    int64_t *known_ended; /* for each thread, how many of the first chains it has seen end */
} request;

static gv_status run_chain(void *context, int chain, int thread) {
    const request *job = context;
    const gv_chains chains = job->chains;
    while (job->known_ended[thread] < chains.waits_for[chain])
        gv_wait_for(job->has_ended + job->known_ended[thread]++);
    gv_status status = GV_OK;
    for (int64_t i = chains.bounds[chain]; i < chains.bounds[chain + 1] && !status; i++)
        status = job->kernel->run_tile(job->step, chains.tiles + i, job->scratch + thread, job->losses + i);
    gv_claim(job->has_ended + chain, 1);
    return status;
}

gv_status gv_run_chains(const gv_kernel *kernel, const gv_step *step, gv_chains chains, int threads,
                        gv_buffer *scratch, double *losses) {
    int64_t *counters = calloc((size_t)chains.count + (size_t)threads, sizeof *counters);
    if (!counters) return GV_NO_MEMORY;
    request job = {kernel, step, chains, scratch, losses, counters, counters + chains.count};
    const gv_status status = gv_parallel_for(run_chain, &job, chains.count, threads);
    free(counters);
    return status;
}
