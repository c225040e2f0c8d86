#include "matrix/tiles.h"

#include <stdlib.h>

#include "runtime/parallel.h"

typedef struct {
    gv_layout layout;
    const gv_strip *strips;
    gv_tile_hashes *hashes;
    int64_t *histograms;
} survey;

void gv_total_bins(gv_bins bins, int64_t *histogram) {
    for (int bin = 0; bin < GV_BINS; bin++)
        histogram[bin] = bins[0][bin] + bins[1][bin] + bins[2][bin] + bins[3][bin];
}

static gv_status survey_strip(void *context, int index, int thread) {
    const survey *job = context;
    const gv_strip strip = job->strips[index];
    const uint32_t contexts = (uint32_t)gv_block_rows(job->layout, strip.block);
    gv_bins bins = {{0}};
    (void)thread;
    for (int tile = 0; tile < gv_blocks(job->layout); tile++) {
        int64_t previous = -1;
        const int copies = 1 + gv_has_mirror(job->layout, strip.block, tile);
        gv_tile_hashes hashes = {0, 0};
        for (int64_t i = strip.bounds[tile], stop = strip.bounds[tile + 1]; i < stop; i++) {
            uint64_t cell = gv_load64(strip.cells + i);
            uint32_t rows = (uint32_t)cell, bits = (uint32_t)(cell >> 32);
            if (rows <= previous || (rows & 0xFFFF) >= contexts || bits - 1 >= 0x7F7FFFFF) return GV_BAD_DATA;
            previous = rows;
            gv_survey_cell(bins, &hashes, i, cell, copies);
        }
        if (previous >= (int64_t)gv_block_rows(job->layout, tile) << 16) return GV_BAD_DATA;
        if (previous >= 0 && !gv_holds(job->layout, strip.block, tile)) return GV_BAD_DATA;
        job->hashes[(int64_t)index * gv_blocks(job->layout) + tile] = hashes;
    }
    gv_total_bins(bins, job->histograms + (int64_t)index * GV_BINS);
    return GV_OK;
}

gv_status gv_survey(gv_layout layout, const gv_strip *strips, int count, int threads, gv_tile_hashes *hashes,
                    int64_t *histograms) {
    survey job = {layout, strips, hashes, histograms};
    return gv_parallel_for(survey_strip, &job, count, threads);
}

/* Strips come in order of block, so a stable sort by row within the block orders the contexts. */
static int32_t export_row(gv_layout layout, const gv_strip *strips, int64_t *cursors, int32_t word,
                          int32_t *places, gv_record *records) {
    const int blocks = gv_blocks(layout), tile = word & (blocks - 1), row = word >> layout.shift;
    const int32_t rows = gv_block_rows(layout, 0);
    cursors += (int64_t)tile * blocks;
    memset(places, 0, sizeof *places * ((size_t)rows + 1));
    for (int placing = 0; placing < 2; placing++) {
        for (int block = 0; block < blocks; block++) {
            const gv_strip *strip = strips + block + (gv_holds(layout, block, tile) ? 0 : blocks);
            const gv_cell *first = strip->cells + strip->bounds[tile];
            const gv_cell *stop = strip->cells + strip->bounds[tile + 1];
            const gv_cell *cell = first + cursors[block];
            for (; cell < stop && cell->word == row; cell++) {
                int32_t context = cell->context << layout.shift | block;
                if (placing)
                    records[places[cell->context]++] = (gv_record){word + 1, context + 1, cell->value};
                else places[cell->context + 1]++;
            }
            if (placing) cursors[block] = cell - first;
        }
        for (int32_t i = 0; i < rows && !placing; i++) places[i + 1] += places[i];
    }
    return places[rows];
}

gv_status gv_export(gv_layout layout, const gv_strip *strips, int64_t *cursors, int32_t *word,
                    gv_record *records, int64_t capacity, int64_t *count) {
    int32_t *places = malloc(sizeof *places * ((size_t)gv_block_rows(layout, 0) + 1));
    if (!places) return GV_NO_MEMORY;
    for (*count = 0; *word < layout.words && *count + layout.words <= capacity; ++*word)
        *count += export_row(layout, strips, cursors, *word, places, records + *count);
    free(places);
    return GV_OK;
}
