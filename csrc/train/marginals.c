#include "train/marginals.h"

#include "runtime/parallel.h"

typedef struct {
    gv_layout layout;
    const gv_strip *strips;
    int count;
    int64_t rows;
    double unit;
    int64_t *sums;
    const float *scales;
    int64_t *histograms;
} request;

static gv_status sum_block(void *context, int block, int thread) {
    const request job = *(request *)context;
    const double scale = 1 / job.unit;
    int64_t *sums = job.sums + block * job.rows;
    (void)thread;
    for (const gv_strip *strip = job.strips; strip < job.strips + job.count; strip++) {
        const gv_cell *cells = strip->cells;
        if (strip->block == block)
            for (int64_t i = 0, stop = strip->bounds[gv_blocks(job.layout)]; i < stop; i++)
                sums[cells[i].context] += (int64_t)(cells[i].value * scale) + 1;
        if (gv_has_mirror(job.layout, strip->block, block))
            for (int64_t i = strip->bounds[block], stop = strip->bounds[block + 1]; i < stop; i++)
                sums[cells[i].word] += (int64_t)(cells[i].value * scale) + 1;
    }
    return GV_OK;
}

static gv_status bin_strip(void *context, int index, int thread) {
    const request job = *(request *)context;
    const gv_strip strip = job.strips[index];
    const float *context_scales = job.scales + strip.block * job.rows;
    gv_bins bins = {{0}};
    (void)thread;
    for (int tile = 0; tile < gv_blocks(job.layout); tile++) {
        const float *word_scales = job.scales + tile * job.rows;
        const int copies = 1 + gv_has_mirror(job.layout, strip.block, tile);
        for (int64_t i = strip.bounds[tile], stop = strip.bounds[tile + 1]; i < stop; i++) {
            const gv_cell cell = strip.cells[i];
            float scaled = cell.value * (word_scales[cell.word] * context_scales[cell.context]);
            bins[i & 3][gv_float_bits(scaled) >> GV_BIN_SHIFT & (GV_BINS - 1)] += copies;
        }
    }
    gv_total_bins(bins, job.histograms + (int64_t)index * GV_BINS);
    return GV_OK;
}

gv_status gv_sum_contexts(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                          double unit, int64_t *sums) {
    request job = {layout, strips, count, rows, unit, sums, NULL, NULL};
    return gv_parallel_for(sum_block, &job, gv_blocks(layout), threads);
}

gv_status gv_bin_scaled(gv_layout layout, const gv_strip *strips, int count, int threads, int64_t rows,
                        const float *scales, int64_t *histograms) {
    request job = {layout, strips, count, rows, 0, NULL, scales, histograms};
    return gv_parallel_for(bin_strip, &job, count, threads);
}
