/* The per-document and per-term loops of answering a query. */
#ifndef GV_SEARCH_H
#define GV_SEARCH_H

#include "common.h"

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

/* The documents that hold one term, and how often. Each occurrence counts as `share` of one. */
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

/* Adds BM25's score for one word of a query, for which any of the terms may stand.
   `totals` is room for a number per document, which is all zeros before and after. */
gv_status gv_add_bm25(const gv_documents *documents, const gv_postings *terms, int64_t term_count,
                      float weight, float *totals, float *scores);

/* Word i is the UTF-8 from text[bounds[i]] up to text[bounds[i + 1]], less one last byte. */
typedef struct {
    const uint8_t *text;
    const int64_t *bounds;
    int64_t count;
} gv_words;

#define GV_STEM_LETTERS 3
#define GV_MAX_SPELT_LETTERS 63 /* a word of so many characters is like no other */

/* Writes for each word a hash of its first GV_STEM_LETTERS characters, and its outline, which
   sums up its length and characters. */
void gv_outline_words(const gv_words *words, uint32_t *stems, uint64_t *outlines);

/* Finds the words at most `most` edits from `word`. An edit adds, drops or changes a character, or
   swaps two neighbours. Writes their ids, and returns their number. */
int64_t gv_near_words(const gv_words *words, const uint64_t *outlines, const uint8_t *word, int64_t length,
                      int most, int32_t *ids);

/* Finds the words with which `word` has in common a start of GV_STEM_LETTERS characters or more
   that is at least `least_share` of each, and leaves `longest_ending` characters at most. Writes
   the id of each, and the start's share of the longer word. Returns their number. */
int64_t gv_word_forms(const gv_words *words, const uint32_t *stems, const uint8_t *word, int64_t length,
                      int longest_ending, float least_share, int32_t *ids, float *shares);

#endif
