#include "search/ngrams.h"

#include <stdlib.h>

#include "text/letters.h"

enum { CHARACTER_BITS = 64 / GV_MAX_GRAM_SIZE, ENTRIES_PER_GRAM = 16 /* since most look-ups miss */ };

/* An open hash table that numbers the query's n-grams from 1. */
typedef struct {
    uint64_t gram;
    int32_t number;
} entry;

GV_INLINE entry *entry_of(entry *table, int bits, uint64_t gram) {
    uint64_t place = gram * 0x9E3779B97F4A7C15u >> (64 - bits);
    while (table[place].number && table[place].gram != gram)
        place = (place + 1) & (UINT64_MAX >> (64 - bits));
    return table + place;
}

gv_status gv_count_query_ngrams(const uint8_t *text, int64_t length, int size, int64_t documents,
                                int64_t columns, int32_t *counts, int32_t *lengths) {
    int bits = 1;
    while ((int64_t)1 << bits <= ENTRIES_PER_GRAM * columns) bits++;
    entry *table = calloc((size_t)1 << bits, sizeof *table);
    if (!table) return GV_NO_MEMORY;
    const uint8_t *end = text + length;
    const uint64_t mask = UINT64_MAX >> (64 - CHARACTER_BITS * size);
    int32_t known = 0;
    for (int64_t document = -1; document < documents; document++) { /* -1 is the query */
        uint64_t gram = 0;
        int32_t characters = 0;
        for (uint32_t code; text < end && (code = gv_read_character(&text, end)) != '\n';) {
            if (code <= ' ') continue;
            gram = (gram << CHARACTER_BITS | (uint16_t)(code ^ code >> CHARACTER_BITS)) & mask;
            if (++characters < size) continue;
            entry *found = entry_of(table, bits, gram);
            if (document >= 0 && found->number) counts[document * columns + found->number - 1]++;
            else if (document < 0 && !found->number && known < columns) *found = (entry){gram, ++known};
        }
        if (document >= 0) lengths[document] = characters;
    }
    free(table);
    return GV_OK;
}
