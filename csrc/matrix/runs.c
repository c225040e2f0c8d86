#include "matrix/runs.h"

#include <float.h>
#include <stdlib.h>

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
