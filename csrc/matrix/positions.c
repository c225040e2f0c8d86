#include "matrix/positions.h"

#include "runtime/parallel.h"

enum { BATCH = 2048, LOOKAHEAD = 64 };

typedef struct {
    gv_layout layout;
    const int32_t *ids;
    int64_t count;
    int parts, first_block, stop_block;
    uint32_t *by_word, *positions;
} request;

static gv_status count_part(void *context, int part, int thread) {
    const request job = *(request *)context;
    uint32_t *occurrences = job.by_word + (int64_t)part * job.layout.words;
    (void)thread;
    for (int64_t i = job.count * part / job.parts, stop = job.count * (part + 1) / job.parts; i < stop; i++) {
        if (job.ids[i] >= job.layout.words) return GV_BAD_DATA;
        if (job.ids[i] >= 0) occurrences[job.ids[i]]++;
    }
    return GV_OK;
}

static gv_status list_part(void *context, int part, int thread) {
    const request job = *(request *)context;
    uint32_t *cursors = job.by_word + (int64_t)part * job.layout.words, chosen[BATCH], places[BATCH];
    /* The sign bit stays, which puts breaks outside every range of blocks. */
    const uint32_t mask = 0x80000000u | (uint32_t)(gv_blocks(job.layout) - 1);
    const uint32_t first = (uint32_t)job.first_block, width = (uint32_t)(job.stop_block - job.first_block);
    const int64_t stop = job.count * (part + 1) / job.parts;
    (void)thread;
    for (int64_t start = job.count * part / job.parts; start < stop; start += BATCH) {
        int64_t count = 0;
        for (int64_t i = start; i < GV_MIN(start + BATCH, stop); i++) {
            chosen[count] = (uint32_t)i;
            count += ((uint32_t)job.ids[i] & mask) - first < width;
        }
        for (int64_t i = 0; i < count; i++) places[i] = cursors[job.ids[chosen[i]]]++;
        for (int64_t i = 0; i < count; i++) {
            if (i + LOOKAHEAD < count) GV_PREFETCH(job.positions + places[i + LOOKAHEAD]);
            job.positions[places[i]] = chosen[i];
        }
    }
    return GV_OK;
}

gv_status gv_count_words(gv_layout layout, const int32_t *ids, int64_t count, int parts,
                         uint32_t *occurrences) {
    request job = {layout, ids, count, parts, 0, 0, occurrences, NULL};
    return gv_parallel_for(count_part, &job, parts, parts);
}

gv_status gv_list_positions(gv_layout layout, const int32_t *ids, int64_t count, int parts, int first_block,
                            int stop_block, uint32_t *cursors, uint32_t *positions) {
    request job = {layout, ids, count, parts, first_block, stop_block, cursors, positions};
    return gv_parallel_for(list_part, &job, parts, parts);
}
