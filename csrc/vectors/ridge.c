#include "vectors/ridge.h"

#include "runtime/buffer.h"
#include "runtime/parallel.h"

typedef struct {
    float at[GV_FIT_COLUMNS];
} columns;

typedef struct {
    const gv_kernel *kernel;
    const gv_ridge_problem *problem;
    int64_t first_column, column_count;
    float *rows;
} request;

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
    job->kernel->descend(problem, room.data, (float *)rows);
    for (int64_t id = 0; id < problem->features; id++)
        memcpy(job->rows + id * job->column_count + offset, rows + id, bytes);
    gv_buffer_free(&room);
    return GV_OK;
}

gv_status gv_fit_ridge(const gv_kernel *kernel, const gv_ridge_problem *problem, int64_t first_column,
                       int64_t column_count, int threads, float *rows) {
    request job = {kernel, problem, first_column, column_count, rows};
    const int jobs = (int)((column_count + GV_FIT_COLUMNS - 1) / GV_FIT_COLUMNS);
    return gv_parallel_for(fit_columns, &job, jobs, threads);
}
