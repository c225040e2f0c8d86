/* The per-document loops of answering a query. */
#ifndef GV_SEARCH_H
#define GV_SEARCH_H

#include "runtime/common.h"

/* Row i is scales[i] times its `width` codes, less GV_ZERO_CODE each. */
#define GV_ZERO_CODE 128
#define GV_MAX_CODE_WIDTH 32768

typedef struct {
    const uint8_t *codes;
    const float *scales;
    int64_t count, width; /* the width is at most GV_MAX_CODE_WIDTH */
} gv_coded_rows;

/* Writes each row's dot product with the query. Its sums are of integers, so they are exact. */
gv_status gv_dot_coded(const gv_coded_rows *rows, const float *query, int threads, float *products);

/* The documents that hold one term, in rising order, and how often.
   Each occurrence counts as `share` of one. */
typedef struct {
    const int32_t *rows;
    const uint8_t *counts;
    int64_t count;
    float share;
} gv_postings;

typedef struct {
    const float *lengths;
    int64_t count;
    float base, slope; /* a count of base + slope * length earns half of a word's weight */
} gv_documents;

/* Any of the terms from bounds[w] up to bounds[w + 1] stands for word w. The most frequent of them
   should be first, since it is read once and the others twice. */
typedef struct {
    const gv_postings *terms;
    const int64_t *bounds;
    const float *weights;
    int64_t count; /* of words */
} gv_query;

/* Writes each document's BM25 score. */
gv_status gv_bm25(const gv_documents *documents, const gv_query *query, int threads, float *scores);

#endif
