#include "sentences/pairs.h"

#include "runtime/parallel.h"

enum { JOB_TOKENS = 4096 };

typedef struct {
    gv_pairs pairs;
    const int32_t *ids;
    const int64_t *bounds;
    int64_t count;
    int jobs;
    int32_t *marked;
} request;

GV_INLINE int32_t id_after(const gv_pairs *pairs, int32_t first, int32_t second) {
    const uint32_t words = (uint32_t)pairs->words;
    if ((uint32_t)second >= words) return (int32_t)((uint32_t)second + (uint32_t)pairs->starts[words]);
    if ((uint32_t)first >= words) return second;
    int64_t place = pairs->starts[first], left = pairs->starts[first + 1] - place;
    if (!left) return second;
    for (int64_t half; (half = left / 2) > 0; left -= half)
        place += pairs->seconds[place + half] <= second ? half : 0;
    return pairs->seconds[place] == second ? pairs->words + (int32_t)place : second;
}

static gv_status mark_share(void *context, int index, int thread) {
    const request job = *(request *)context;
    const int64_t stop = gv_share_start(job.count, index + 1, job.jobs);
    (void)thread;
    for (int64_t i = gv_share_start(job.count, index, job.jobs); i < stop; i++)
        for (int64_t j = job.bounds[i]; j < job.bounds[i + 1]; j++)
            job.marked[j] = id_after(&job.pairs, j > job.bounds[i] ? job.ids[j - 1] : -1, job.ids[j]);
    return GV_OK;
}

gv_status gv_mark_pairs(const gv_pairs *pairs, const int32_t *ids, const int64_t *bounds, int64_t count,
                        int threads, int32_t *marked) {
    request job = {*pairs, ids, bounds, count, (int)(bounds[count] / JOB_TOKENS + 1), marked};
    return gv_parallel_for(mark_share, &job, job.jobs, threads);
}
