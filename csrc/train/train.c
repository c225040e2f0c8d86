#include "train/train.h"

#include "runtime/parallel.h"

typedef struct {
    const gv_kernel *kernel;
    const gv_step *step;
    const gv_tile *tiles;
    const int64_t *chain_bounds;
    gv_buffer *scratch;
    double *losses;
} request;

static gv_status run_chain(void *context, int chain, int thread) {
    const request *job = context;
    gv_status status = GV_OK;
    for (int64_t i = job->chain_bounds[chain]; i < job->chain_bounds[chain + 1] && !status; i++)
        status = job->kernel->run_tile(job->step, job->tiles + i, job->scratch + thread, job->losses + i);
    return status;
}

gv_status gv_run_chains(const gv_kernel *kernel, const gv_step *step, const gv_tile *tiles,
                        const int64_t *chain_bounds, int chains, int threads, gv_buffer *scratch,
                        double *losses) {
    request job = {kernel, step, tiles, chain_bounds, scratch, losses};
    return gv_parallel_for(run_chain, &job, chains, threads);
}
