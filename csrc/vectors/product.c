#include "vectors/product.h"

#include <stdlib.h>

#include "runtime/parallel.h"

enum { ROWS_IN_JOB = 8 };

typedef struct {
    const gv_kernel *kernel;
    const float *left, *right;
    const int32_t *ids;
    int64_t count, width;
    int inner;
    float *product;
} request;

static gv_status multiply_rows(void *context, int index, int thread) {
    const request job = *(request *)context;
    const int64_t first = (int64_t)index * ROWS_IN_JOB;
    (void)thread;
    for (int64_t i = first; i < GV_MIN(first + ROWS_IN_JOB, job.count); i++) {
        const gv_rows weighted = {job.right, job.left + i * job.inner, job.width, job.width};
        job.kernel->sum_rows(&weighted, job.ids, job.inner, 0, 1, job.product + i * job.width);
    }
    return GV_OK;
}

gv_status gv_multiply(const gv_kernel *kernel, const float *left, const float *right, int64_t count,
                      int inner, int64_t width, int threads, float *product) {
    int32_t *ids = malloc(sizeof *ids * ((size_t)inner + 1));
    if (!ids) return GV_NO_MEMORY;
    for (int i = 0; i < inner; i++) ids[i] = i;
    request job = {kernel, left, right, ids, count, width, inner, product};
    gv_status status =
        gv_parallel_for(multiply_rows, &job, (int)((count + ROWS_IN_JOB - 1) / ROWS_IN_JOB), threads);
    free(ids);
    return status;
}
