#include "vectors/ridge.h"

#include <math.h>

#include "runtime/buffer.h"
#include "runtime/parallel.h"

typedef struct {
    float at[GV_FIT_COLUMNS];
} columns;

typedef struct {
    const gv_ridge_problem *problem;
    int64_t first_column, column_count;
    float *rows;
} request;

/* Solves for one example's dual variable. `wanted` is its target less its ridge times that variable. */
GV_INLINE void visit(const int32_t *ids, const float *values, int64_t count, float ridge, columns *wanted,
                     columns *rows) {
    const float scale = values ? 1 : 1 / sqrtf((float)count);
    columns sum = {{0}}, step;
    for (int64_t i = 0; i < count; i++) {
        const float value = values ? values[i] : 1;
        for (int k = 0; k < GV_FIT_COLUMNS; k++) sum.at[k] += value * rows[ids[i]].at[k];
    }
    for (int k = 0; k < GV_FIT_COLUMNS; k++) {
        const float change = (wanted->at[k] - scale * sum.at[k]) / (1 + ridge);
        wanted->at[k] -= ridge * change;
        step.at[k] = scale * change;
    }
    for (int64_t i = 0; i < count; i++) {
        const float value = values ? values[i] : 1;
        for (int k = 0; k < GV_FIT_COLUMNS; k++) rows[ids[i]].at[k] += value * step.at[k];
    }
}

static void visit_all(const gv_ridge_problem *problem, columns *wanted, columns *rows) {
    const int32_t *ids = problem->ids, *order = problem->order;
    const int64_t *bounds = problem->bounds, last = problem->visits - 1;
    for (int64_t i = 0; i <= last; i++) {
        /* Each step of the chain from a visit to its features' rows is fetched ahead. */
        const int32_t now = order[i], next = order[GV_MIN(i + 1, last)], later = order[GV_MIN(i + 3, last)];
        GV_PREFETCH(bounds + order[GV_MIN(i + 6, last)]);
        GV_PREFETCH(ids + bounds[later]);
        GV_PREFETCH(ids + bounds[later + 1]);
        GV_PREFETCH(wanted + later);
        for (int64_t j = bounds[next]; j < bounds[next + 1]; j++) GV_PREFETCH(rows + ids[j]);
        const int64_t first = bounds[now], count = bounds[now + 1] - first;
        const float ridge = problem->ridges[now];
        /* Two calls, so that neither copy tests `values` in its loops. */
        if (problem->values) visit(ids + first, problem->values + first, count, ridge, wanted + now, rows);
        else if (count) visit(ids + first, NULL, count, ridge, wanted + now, rows);
    }
}

static gv_status fit_columns(void *context, int index, int thread) {
    const request *job = context;
    const gv_ridge_problem *problem = job->problem;
    const int64_t offset = (int64_t)index * GV_FIT_COLUMNS, first = job->first_column + offset;
    const int64_t count = GV_MIN(job->column_count - offset, GV_FIT_COLUMNS);
    const size_t bytes = sizeof(float) * (size_t)count;
    gv_buffer room = {NULL, 0};
    (void)thread;
    if (gv_buffer_reserve(&room, (problem->examples + problem->features) * (int64_t)sizeof(columns), 0))
        return GV_NO_MEMORY;
    columns *wanted = room.data, *rows = wanted + problem->examples;
    for (int64_t i = 0; i < problem->examples; i++) {
        const float *target = problem->targets + i * problem->dim + first;
        for (int k = 0; k < count; k++)
            wanted[i].at[k] = problem->scales[i] * target[k] - problem->centre[first + k];
    }
    for (int64_t id = 0; id < problem->features; id++)
        memcpy(rows + id, job->rows + id * job->column_count + offset, bytes);
    visit_all(problem, wanted, rows);
    for (int64_t id = 0; id < problem->features; id++)
        memcpy(job->rows + id * job->column_count + offset, rows + id, bytes);
    gv_buffer_free(&room);
    return GV_OK;
}

gv_status gv_fit_ridge(const gv_ridge_problem *problem, int64_t first_column, int64_t column_count,
                       int threads, float *rows) {
    request job = {problem, first_column, column_count, rows};
    const int jobs = (int)((column_count + GV_FIT_COLUMNS - 1) / GV_FIT_COLUMNS);
    return gv_parallel_for(fit_columns, &job, jobs, threads);
}
