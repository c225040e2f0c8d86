/* Runs of two to four words, which are called grams, and a hash table of them. */
#ifndef GV_GRAMS_H
#define GV_GRAMS_H

#include "runtime/buffer.h"

#define GV_GRAM_WORDS 4
#define GV_SHARD_BITS 4
#define GV_SHARDS (1 << GV_SHARD_BITS)

/* Two to GV_GRAM_WORDS ids, and then -1s. */
typedef struct {
    int32_t words[GV_GRAM_WORDS];
    int64_t value;
} gv_gram;

/* The grams whose hashes have the same high bits. A value of 0 is a free slot. */
typedef struct {
    gv_buffer slots; /* gv_gram[capacity] */
    int64_t capacity, size;
} gv_gram_shard;

/* All zeros is an empty table. Threads may change different shards at once. */
typedef struct {
    gv_gram_shard shards[GV_SHARDS];
} gv_grams;

void gv_grams_free(gv_grams *table);

/* Makes room for `more` grams. */
gv_status gv_shard_reserve(gv_gram_shard *shard, int64_t more);

/* Adds each gram's value, which must be above 0, to the table's. */
gv_status gv_grams_add(gv_grams *table, const gv_gram *grams, int64_t count);

/* Sets each gram's value to the table's, or 0. */
void gv_grams_find(const gv_grams *table, gv_gram *grams, int64_t count);

GV_INLINE uint64_t gv_hash_pair(const int32_t *words) { return gv_mix(gv_load64(words)); }
GV_INLINE uint64_t gv_hash_next(uint64_t hash, int32_t word) { return gv_mix(hash + (uint32_t)word); }

GV_INLINE uint64_t gv_hash_words(const int32_t *words, int length) {
    uint64_t hash = gv_hash_pair(words);
    for (int i = 2; i < length; i++) hash = gv_hash_next(hash, words[i]);
    return hash;
}

GV_INLINE int gv_gram_length(const gv_gram *gram) {
    return 2 + (gram->words[2] >= 0) + (gram->words[3] >= 0);
}

GV_INLINE gv_gram gv_gram_at(const int32_t *ids, int length) {
    return (gv_gram){{ids[0], ids[1], length > 2 ? ids[2] : -1, length > 3 ? ids[3] : -1}, 1};
}

GV_INLINE int gv_shard_of(uint64_t hash) { return (int)(hash >> (64 - GV_SHARD_BITS)); }

/* The next three need a shard that has room. */
GV_INLINE gv_gram *gv_shard_home(const gv_gram_shard *shard, uint64_t hash) {
    return (gv_gram *)shard->slots.data + ((uint32_t)(hash >> 16) * (uint64_t)shard->capacity >> 32);
}

/* The gram's slot, or the free one where it belongs. */
GV_INLINE gv_gram *gv_shard_slot(const gv_gram_shard *shard, const gv_gram *gram, uint64_t hash) {
    gv_gram *first = shard->slots.data, *slot = gv_shard_home(shard, hash);
    while (slot->value && memcmp(slot->words, gram->words, sizeof gram->words))
        if (++slot == first + shard->capacity) slot = first;
    return slot;
}

GV_INLINE void gv_shard_add(gv_gram_shard *shard, const gv_gram *gram, uint64_t hash) {
    gv_gram *slot = gv_shard_slot(shard, gram, hash);
    shard->size += !slot->value;
    memcpy(slot->words, gram->words, sizeof gram->words);
    slot->value += gram->value;
}

#endif
