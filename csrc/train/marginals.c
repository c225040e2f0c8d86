#include "train/marginals.h"

#include "runtime/parallel.h"

typedef struct {
    gv_layout layout;
    const gv_strip *strips;
    int64_t rows;
    double *sums;
    const float *scales;
    int64_t *histograms;
} request;

static gv_status sum_strip(void *context, int index, int thread) {
    const request job = *(request *)context;
    const gv_strip strip = job.strips[index];
    double *sums = job.sums + index * job.rows;
    (void)thread;
    for (int64_t i = 0, stop = strip.bounds[gv_blocks(job.layout)]; i < stop; i++)
        sums[strip.cells[i].context] += strip.cells[i].value;
    return GV_OK;
}

static gv_status bin_strip(void *context, int index, int thread) {
    const request job = *(request *)context;
    const gv_strip strip = job.strips[index];
    const float *context_scales = job.scales + strip.block * job.rows;
    /* Neighbours often share a bin; taking turns keeps them from waiting on each other. */
    int64_t bins[4][GV_BINS] = {{0}};
    (void)thread;
    for (int tile = 0; tile < gv_blocks(job.layout); tile++) {
        const float *word_scales = job.scales + tile * job.rows;
        for (int64_t i = strip.bounds[tile], stop = strip.bounds[tile + 1]; i < stop; i++) {
            const gv_cell cell = strip.cells[i];
            float scaled = cell.value * (word_scales[cell.word] * context_scales[cell.context]);
            bins[i & 3][gv_float_bits(scaled) >> GV_BIN_SHIFT & (GV_BINS - 1)]++;
        }
    }
    for (int i = 0; i < 4 * GV_BINS; i++)
        job.histograms[(int64_t)index * GV_BINS + i % GV_BINS] += bins[i / GV_BINS][i % GV_BINS];
    return GV_OK;
}

gv_status gv_sum_contexts(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                          double *sums) {
    request job = {layout, strips, rows, sums, NULL, NULL};
    return gv_parallel_for(sum_strip, &job, count, threads);
}

gv_status gv_bin_scaled(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                        const float *scales, int64_t *histograms) {
    request job = {layout, strips, rows, NULL, scales, histograms};
    return gv_parallel_for(bin_strip, &job, count, threads);
}
