#include "search.h"

#include <math.h>
#include <stdlib.h>

#include "parallel.h"

enum { JOB_CODES = 1 << 20 };

typedef struct {
    gv_coded_rows rows;
    const int16_t *query;
    int32_t zero; /* what a row of zeros would sum to */
    float scale;
    int jobs;
    float *products;
} dot_request;

static gv_status dot_share(void *context, int index, int thread) {
    const dot_request job = *(dot_request *)context;
    const int64_t stop = job.rows.count * (index + 1) / job.jobs;
    (void)thread;
    for (int64_t i = job.rows.count * index / job.jobs; i < stop; i++) {
        const uint8_t *codes = job.rows.codes + i * job.rows.width;
        int32_t sum = 0;
        for (int64_t k = 0; k < job.rows.width; k++) sum += (int16_t)codes[k] * job.query[k];
        job.products[i] = (float)(sum - job.zero) * job.scale * job.rows.scales[i];
    }
    return GV_OK;
}

gv_status gv_dot_coded(const gv_coded_rows *rows, const float *query, int threads, float *products) {
    float largest = 0;
    for (int64_t k = 0; k < rows->width; k++) {
        if (!isfinite(query[k])) return GV_BAD_DATA;
        largest = GV_MAX(largest, fabsf(query[k]));
    }
    int16_t *rounded = malloc(sizeof *rounded * (size_t)(rows->width + 1));
    if (!rounded) return GV_NO_MEMORY;
    /* As fine as it can be while no sum overflows. */
    const float limit = (float)GV_MIN(INT16_MAX, INT32_MAX / 256 / (rows->width + 1));
    const int jobs = (int)(rows->count * rows->width / JOB_CODES + 1);
    dot_request job = {*rows, rounded, 0, largest / limit, jobs, products};
    for (int64_t k = 0; k < rows->width; k++) {
        rounded[k] = (int16_t)(largest ? lrintf(query[k] / largest * limit) : 0);
        job.zero += GV_ZERO_CODE * rounded[k];
    }
    const gv_status status = gv_parallel_for(dot_share, &job, jobs, threads);
    free(rounded);
    return status;
}

GV_INLINE float saturated(const gv_documents *documents, int32_t row, float count) {
    return count / (count + documents->base + documents->slope * documents->lengths[row]);
}

GV_INLINE int holds(const gv_documents *documents, int32_t row) { return row >= 0 && row < documents->count; }

gv_status gv_add_bm25(const gv_documents *documents, const gv_postings *terms, int64_t term_count,
                      float weight, float *totals, float *scores) {
    const gv_documents all = *documents;
    /* The first term takes in the others' counts as it goes, so it should be the most frequent. */
    for (int64_t t = 1; t < term_count; t++)
        for (int64_t i = 0; i < terms[t].count; i++) {
            if (!holds(&all, terms[t].rows[i])) return GV_BAD_DATA;
            totals[terms[t].rows[i]] += terms[t].share * terms[t].counts[i];
        }
    for (int64_t t = 0; t < term_count; t++) {
        const gv_postings term = terms[t];
        const float share = t ? 0 : term.share;
        for (int64_t i = 0; i < term.count; i++) {
            const int32_t row = term.rows[i];
            if (!holds(&all, row)) return GV_BAD_DATA;
            scores[row] += weight * saturated(&all, row, totals[row] + share * term.counts[i]);
            totals[row] = 0;
        }
    }
    return GV_OK;
}
