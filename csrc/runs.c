#include "runs.h"

#include <float.h>
#include <stdlib.h>

gv_status gv_run_to_strip(gv_layout layout, const gv_entry *run, int64_t length, int real_sums,
                          uint32_t *places, gv_cell *cells, int64_t *bounds) {
    if (length > UINT32_MAX) return GV_NO_ROOM;
    memset(places, 0, sizeof *places * (size_t)layout.words);
    for (int64_t i = 0; i < length; i++)
        if (run[i].word != GV_LAST_WORD) places[run[i].word]++;
    uint32_t total = 0;
    for (int tile = 0; tile < gv_blocks(layout); tile++) {
        bounds[tile] = total;
        for (int32_t word = tile; word < layout.words; word += gv_blocks(layout)) {
            uint32_t count = places[word];
            places[word] = total;
            total += count;
        }
    }
    bounds[gv_blocks(layout)] = total;
    uint16_t context = 0;
    for (int64_t i = 0; i < length; i++) {
        uint32_t word = run[i].word;
        if (i + 16 < length && run[i + 16].word != GV_LAST_WORD)
            GV_PREFETCH(cells + places[run[i + 16].word]);
        if (word == GV_LAST_WORD) {
            context++;
            continue;
        }
        double value =
            real_sums ? GV_MAX(gv_sum_as_real(run[i].sum), FLT_MIN) : (double)run[i].sum * (1.0 / GV_ONE);
        if (value > FLT_MAX) return GV_BAD_DATA;
        cells[places[word]++] = (gv_cell){context, (uint16_t)(word >> layout.shift), (float)value};
    }
    return GV_OK;
}

static int is_valid(gv_layout layout, gv_record record) {
    return record.word > 0 && record.word <= layout.words && record.context > 0 &&
           record.context <= layout.words && record.value >= 0 && record.value <= FLT_MAX;
}

gv_status gv_records_to_runs(gv_layout layout, const gv_record *records, int64_t count, gv_entry *entries,
                             int64_t *bounds, int64_t *bad) {
    int64_t *places = calloc((size_t)layout.words, sizeof *places), total = 0;
    if (!places) return GV_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        if (!is_valid(layout, records[i])) {
            *bad = i;
            free(places);
            return GV_BAD_DATA;
        }
        places[records[i].context - 1] += records[i].value > 0;
    }
    for (int block = 0; block < gv_blocks(layout); block++) {
        bounds[block] = total;
        for (int32_t context = block; context < layout.words; context += gv_blocks(layout)) {
            int64_t length = places[context];
            places[context] = total;
            total += length;
            entries[total++] = (gv_entry){GV_LAST_WORD, 0};
        }
    }
    bounds[gv_blocks(layout)] = total;
    for (int64_t i = 0; i < count; i++) {
        if (i + 32 < count) GV_PREFETCH(entries + places[records[i + 32].context - 1]);
        if (records[i].value > 0)
            entries[places[records[i].context - 1]++] =
                (gv_entry){(uint32_t)records[i].word - 1, gv_load64(&records[i].value)};
    }
    free(places);
    return GV_OK;
}
