#include "compare/copies.h"

#include <stdlib.h>

/* A run of neighbours, and the lines that may stand for it. */
typedef struct {
    uint64_t key, least_hash;
    int64_t owners[2]; /* a line of each corpus, plus 1; or 0 for none */
} passage;

/* The hash of the first GV_SPAN neighbours that are met from one end of the line. It is never 0. */
static uint64_t key_of(const gv_line *line, int from_end) {
    uint64_t key = (uint64_t)from_end + 1;
    for (int i = 0, taken = 0; i < 2 * GV_SPAN && taken < GV_SPAN; i++) {
        const int32_t id = line->neighbours[from_end ? 2 * GV_SPAN - 1 - i : i];
        if (id < 0) continue;
        key = gv_mix(key + (uint64_t)id + 1);
        taken++;
    }
    return key | 1;
}

static passage *find(passage *table, uint64_t mask, const gv_line *line, int from_end) {
    const uint64_t key = key_of(line, from_end);
    uint64_t slot = key >> 1 & mask;
    while (table[slot].key && table[slot].key != key) slot = (slot + 1) & mask;
    if (!table[slot].key) table[slot] = (passage){key, UINT64_MAX, {0, 0}};
    return table + slot;
}

gv_status gv_drop_copies(gv_line *lines, int64_t counts[2]) {
    const int64_t middle = counts[0], total = middle + counts[1];
    uint64_t mask = 1;
    while (mask < 3 * (uint64_t)total) mask = 2 * mask + 1;
    passage *table = calloc(mask + 1, sizeof *table);
    if (!table) return GV_NO_MEMORY;
    for (int64_t start = 0, end; start < total; start = end) {
        const int corpus = start >= middle;
        end = gv_document_end(lines, start, corpus ? total : middle);
        uint64_t hash = 0;
        for (int64_t i = start; i < end; i++)
            hash = gv_mix(hash + key_of(lines + i, 0)) + key_of(lines + i, 1);
        for (int64_t i = start; i < end; i++)
            for (int from_end = 0; from_end < 2; from_end++) {
                passage *found = find(table, mask, lines + i, from_end);
                if (hash < found->least_hash) *found = (passage){found->key, hash, {0, 0}};
                if (hash == found->least_hash && !found->owners[corpus]) found->owners[corpus] = i + 1;
            }
    }
    counts[0] = counts[1] = 0;
    for (int64_t i = 0; i < total; i++) {
        const int corpus = i >= middle;
        if (find(table, mask, lines + i, 0)->owners[corpus] != i + 1) continue;
        if (find(table, mask, lines + i, 1)->owners[corpus] != i + 1) continue;
        lines[counts[0] + counts[1]] = lines[i];
        counts[corpus]++;
    }
    free(table);
    return GV_OK;
}
