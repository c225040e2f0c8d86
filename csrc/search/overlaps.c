#include "search/overlaps.h"

#include <stdlib.h>

#include "text/letters.h"

/* An open hash table that numbers the query's keys from 1. It is sparse, since most look-ups miss. */
typedef struct {
    uint64_t key;
    int32_t number;
} entry;

typedef struct {
    entry *entries;
    int bits;
} numbering;

GV_INLINE entry *entry_of(const numbering table, uint64_t key) {
    uint64_t place = key * 0x9E3779B97F4A7C15u >> (64 - table.bits);
    while (table.entries[place].number && table.entries[place].key != key)
        place = (place + 1) & (((uint64_t)1 << table.bits) - 1);
    return table.entries + place;
}

/* A word of the query. Words are numbered from 1, and 0 stands for none. */
typedef struct {
    int32_t earlier;   /* the word before it that has the same stem */
    int64_t last_seen; /* the place of its latest match, counted through all the documents */
} query_word;

typedef struct {
    gv_comparison asked;
    numbering grams, stems; /* a stem's number is that of the last word that has it */
    query_word *words;
    int32_t gram_count, word_count;
    int64_t place;
} state;

GV_INLINE void learn_word(state *own, uint64_t stem) {
    entry *found = entry_of(own->stems, stem);
    own->words[++own->word_count].earlier = found->number;
    *found = (entry){stem, own->word_count};
}

GV_INLINE void count_word(state *own, uint64_t stem, int32_t *pairs) {
    query_word *words = own->words;
    const int32_t last = entry_of(own->stems, stem)->number;
    const int64_t reach = ++own->place - own->asked.window;
    for (int32_t w = last; w; w = words[w].earlier) {
        if (words[w - 1].last_seen >= reach) pairs[w - 2]++;
        if (words[w + 1].last_seen >= reach) pairs[w - 1]++;
    }
    for (int32_t w = last; w; w = words[w].earlier) words[w].last_seen = own->place;
}

/* Reads up to a '\n' or the end, and returns the number of characters. Without `grams` it learns the query.
 */
GV_INLINE int32_t read_text(state *own, const uint8_t **next, const uint8_t *end, int32_t *grams,
                            int32_t *pairs) {
    const int size = own->asked.gram_size;
    const uint8_t *text = *next;
    uint64_t gram = 0, stem = 0;
    int32_t length = 0, letters = 0;
    for (uint32_t code = 0; code != '\n';) {
        code = text < end ? gv_read_character(&text, end) : '\n';
        if (code <= ' ') {
            if (letters && grams) count_word(own, stem, pairs);
            else if (letters) learn_word(own, stem);
            stem = letters = 0;
            continue;
        }
        if (letters++ < own->asked.stem_letters) stem = stem * 0x100000001B3u + code;
        gram = (gram << 16 | (uint16_t)(code ^ code >> 16)) & UINT64_MAX >> (64 - 16 * size);
        if (++length < size) continue;
        entry *found = entry_of(own->grams, gram);
        if (grams && found->number) grams[found->number - 1]++;
        else if (!grams && !found->number) *found = (entry){gram, ++own->gram_count};
    }
    *next = text;
    return length;
}

gv_status gv_count_overlaps(const gv_comparison *comparison, const gv_overlaps *counts) {
    const gv_comparison asked = *comparison;
    int bits = 4;
    while ((int64_t)1 << bits < 16 * asked.query_length) bits++;
    entry *entries = calloc((size_t)2 << bits, sizeof *entries);
    query_word *words = calloc((size_t)asked.query_length + 2, sizeof *words);
    gv_status status = entries && words ? GV_OK : GV_NO_MEMORY;
    if (!status) {
        state own = {asked, {entries, bits}, {entries + ((size_t)1 << bits), bits}, words, 0, 0, 0};
        const uint8_t *text = asked.query, *end = asked.documents + asked.documents_length;
        read_text(&own, &text, text + asked.query_length, NULL, NULL);
        if (own.gram_count > counts->gram_columns || own.word_count > counts->pair_columns)
            status = GV_BAD_DATA;
        text = asked.documents;
        for (int64_t d = 0; d < asked.count && !status; d++) {
            own.place += asked.window; /* so that no pair reaches into the document before */
            counts->lengths[d] = read_text(&own, &text, end, counts->grams + d * counts->gram_columns,
                                           counts->pairs + d * counts->pair_columns);
        }
    }
    free(entries);
    free(words);
    return status;
}
