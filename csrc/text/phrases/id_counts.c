#include "text/phrases/id_counts.h"

#include "runtime/parallel.h"

typedef struct {
    const int32_t *ids;
    int64_t count, *tables, size;
    int shares;
} request;

static gv_status count_ids(void *context, int index, int thread) {
    const request job = *(request *)context;
    const int64_t stop = gv_share_start(job.count, index + 1, job.shares);
    int64_t *counts = job.tables + thread * job.size;
    for (int64_t i = gv_share_start(job.count, index, job.shares); i < stop; i++)
        if (job.ids[i] >= 0 && job.ids[i] < job.size) counts[job.ids[i]]++;
    return GV_OK;
}

static gv_status count_contexts(void *context, int index, int thread) {
    enum { LAST = GV_CLASSES - 1 };
    const request job = *(request *)context;
    const int32_t *ids = job.ids;
    const int64_t stop = gv_share_start(job.count, index + 1, job.shares);
    int64_t *near = job.tables + thread * job.size, *far = near + job.size / 2;
    for (int64_t i = gv_share_start(job.count, index, job.shares); i < stop; i++) {
        if ((ids[i] | ids[i + 1]) < 0) continue;
        const int row = GV_MIN(ids[i], LAST) * GV_CLASSES;
        near[row + GV_MIN(ids[i + 1], LAST)]++;
        if (ids[i + 2] < 0) continue;
        for (int distance = 3; distance <= GV_REACH && ids[i + distance] >= 0; distance++)
            far[row + GV_MIN(ids[i + distance], LAST)]++;
    }
    return GV_OK;
}

void gv_count_ids(const int32_t *ids, int64_t count, int64_t *tables, int64_t size, int threads) {
    request job = {ids, count, tables, size, count < 4096 ? 1 : 4 * threads};
    gv_parallel_for(count_ids, &job, job.shares, threads);
}

void gv_count_contexts(const int32_t *ids, int64_t count, int64_t *tables, int threads) {
    request job = {ids, GV_MAX(count - GV_REACH, 0), tables, 2 * GV_CLASSES * GV_CLASSES, 4 * threads};
    gv_parallel_for(count_contexts, &job, job.shares, threads);
}
