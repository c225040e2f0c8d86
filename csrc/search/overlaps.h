/* Counts, in a few documents, a query's runs of characters and its pairs of neighbouring words. */
#ifndef GV_OVERLAPS_H
#define GV_OVERLAPS_H

#include "runtime/common.h"

/* Texts are UTF-8, with spaces between their words. Each document ends in '\n'. */
typedef struct {
    const uint8_t *query, *documents;
    int64_t query_length, documents_length, count;
    int gram_size;    /* in characters, from 1 to 4; spaces are left out */
    int stem_letters; /* words that start with the same so many characters are equal */
    int window;       /* the furthest apart, in words and in either order, that a pair may stand */
} gv_comparison;

/* Each array has a line for each document, and must be zeros. */
typedef struct {
    int32_t *grams;   /* a column for each distinct n-gram of the query, in order */
    int32_t *pairs;   /* a column for each word of the query, which stands for it and the next */
    int32_t *lengths; /* one column: the document's characters */
    int64_t gram_columns, pair_columns; /* at least the query's characters, and its words */
} gv_overlaps;

gv_status gv_count_overlaps(const gv_comparison *comparison, const gv_overlaps *counts);

#endif
