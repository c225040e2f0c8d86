#include "search/search.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/parallel.h"

enum { JOB_CODES = 1 << 20, JOB_DOCUMENTS = 1 << 14 };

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

typedef struct {
    gv_documents documents;
    gv_query query;
    float *scores;
} bm25_request;

/* A job's documents, few enough that their numbers stay in cache. Its arrays start at row `first`. */
typedef struct {
    int64_t first, count;
    float *scores, *halves, *pooled; /* the count that earns half a weight; that of a word's later terms */
} stretch;

static int64_t first_from(const gv_postings *term, int64_t row) {
    int64_t low = 0, high = term->count;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (term->rows[middle] < row) low = middle + 1;
        else high = middle;
    }
    return low;
}

typedef enum { ALONE, POOL, WITH_POOL, POOL_ONLY } pass;

GV_INLINE gv_status visit(const stretch own, const gv_postings term, float weight, pass kind) {
    const int64_t stop = first_from(&term, own.first + own.count);
    for (int64_t i = first_from(&term, own.first); i < stop; i++) {
        const int64_t place = term.rows[i] - own.first;
        if (place < 0 || place >= own.count) return GV_BAD_DATA;
        float count = kind == POOL_ONLY ? 0 : term.share * term.counts[i];
        if (kind != ALONE) {
            count += own.pooled[place];
            own.pooled[place] = kind == POOL ? count : 0;
        }
        if (kind != POOL) own.scores[place] += weight * count / (count + own.halves[place]);
    }
    return GV_OK;
}

static gv_status add_word(const stretch own, const gv_postings *terms, int64_t count, float weight) {
    if (count == 1) return visit(own, terms[0], weight, ALONE);
    gv_status status = GV_OK;
    for (int64_t t = 1; t < count && !status; t++) status = visit(own, terms[t], weight, POOL);
    if (count && !status) status = visit(own, terms[0], weight, WITH_POOL);
    for (int64_t t = 1; t < count && !status; t++) status = visit(own, terms[t], weight, POOL_ONLY);
    return status;
}

static gv_status bm25_share(void *context, int index, int thread) {
    const bm25_request job = *(bm25_request *)context;
    const int64_t first = (int64_t)index * JOB_DOCUMENTS, *bounds = job.query.bounds;
    const int64_t count = GV_MIN(job.documents.count - first, JOB_DOCUMENTS);
    const stretch own = {first, count, job.scores + first, malloc(sizeof(float) * (size_t)count),
                         calloc((size_t)count, sizeof(float))};
    gv_status status = own.halves && own.pooled ? GV_OK : GV_NO_MEMORY;
    (void)thread;
    for (int64_t i = 0; i < count && !status; i++) {
        own.scores[i] = 0;
        own.halves[i] = job.documents.base + job.documents.slope * job.documents.lengths[first + i];
    }
    for (int64_t w = 0; w < job.query.count && !status; w++)
        status = add_word(own, job.query.terms + bounds[w], bounds[w + 1] - bounds[w], job.query.weights[w]);
    free(own.halves);
    free(own.pooled);
    return status;
}

gv_status gv_bm25(const gv_documents *documents, const gv_query *query, int threads, float *scores) {
    for (int64_t t = 0; t < query->bounds[query->count]; t++) {
        const gv_postings *term = query->terms + t;
        if (term->count && (term->rows[0] < 0 || term->rows[term->count - 1] >= documents->count))
            return GV_BAD_DATA;
    }
    bm25_request job = {*documents, *query, scores};
    const int jobs = (int)((documents->count + JOB_DOCUMENTS - 1) / JOB_DOCUMENTS);
    return gv_parallel_for(bm25_share, &job, jobs, threads);
}
