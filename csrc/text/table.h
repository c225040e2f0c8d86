/* A hash table that numbers byte strings in the order of their arrival, and counts them. */
#ifndef GV_TABLE_H
#define GV_TABLE_H

#include "runtime/buffer.h"
#include "text/split.h"

#define GV_UNKNOWN (-2)

/* Words of up to 11 bytes are matched without leaving the slot. A tail of 0 is a free slot. */
typedef struct {
    uint64_t head; /* the first 8 bytes */
    uint32_t tail; /* 3 more, and above them the length, or 255 if it is more */
    int32_t id;
} gv_slot;

/* All zeros is an empty table. */
typedef struct {
    gv_buffer slots;  /* gv_slot[mask + 1] */
    gv_buffer text;   /* the words, packed */
    gv_buffer starts; /* int64_t[size + 1], offsets into text */
    gv_buffer counts; /* int64_t[size] */
    uint64_t mask;
    int32_t size;
} gv_table;

void gv_table_free(gv_table *table);
int64_t gv_table_text_bytes(const gv_table *table);
int64_t gv_table_memory(const gv_table *table);

/* The ids of up to GV_MAX_SPANS spans, or GV_UNKNOWN. Memory up to `end` may be read.
   Any number of threads may look up at once. */
void gv_table_find(const gv_table *table, const gv_span *spans, int count, const uint8_t *end, int32_t *ids);

/* Starts to fetch the slot of a word that will soon be added. */
void gv_table_prefetch(const gv_table *table, gv_span word, const uint8_t *end);

/* The id of a word that is not empty. A new one gets the next id and a count of 0. */
gv_status gv_table_add(gv_table *table, gv_span word, const uint8_t *end, int32_t *id);

/* Adds `count` packed words and their counts. */
gv_status gv_table_add_packed(gv_table *table, const uint8_t *text, int64_t length, const int64_t *counts,
                              int64_t count);

/* Writes for each word a number that depends on its bytes alone. */
void gv_table_hashes(const gv_table *table, uint16_t *hashes);

/* Packs the words with the given ids into `out`, unless it is NULL. Returns their length. */
int64_t gv_table_pack(const gv_table *table, const int32_t *ids, int64_t count, uint8_t *out);

#endif
