/* Finds the terms of an index that are spelt like a word of a query. */
#ifndef GV_SEARCH_TERMS_H
#define GV_SEARCH_TERMS_H

#include "runtime/common.h"

#define GV_STEM_LETTERS 3
#define GV_STEMS 65536
#define GV_MAX_SPELT_LETTERS 63 /* a word of so many characters is like no other */

/* Term i is the UTF-8 from text[bounds[i]] up to text[bounds[i + 1]], less one last byte.
   A stem is a hash of a term's first GV_STEM_LETTERS characters. */
typedef struct {
    const uint8_t *text;
    const int64_t *bounds;
    int32_t count;
    uint64_t *outlines;   /* [count], each of which sums up a term's length and characters */
    int32_t *by_stem;     /* [count], the ids in the order of their stems */
    int32_t *stem_bounds; /* [GV_STEMS + 1], into by_stem */
} gv_terms;

/* Fills in the last three arrays, which the functions below need. */
void gv_outline_terms(const gv_terms *terms);

/* Finds the terms at most `most` edits from `word`. An edit adds, drops or changes a character, or
   swaps two neighbours. Writes their ids, and returns their number. */
int64_t gv_near_terms(const gv_terms *terms, const uint8_t *word, int64_t length, int most, int32_t *ids);

/* Finds the terms with which `word` has in common a start of GV_STEM_LETTERS characters or more
   that is at least `least_share` of each, and leaves `longest_ending` characters at most. Writes
   the id of each, and the start's share of the longer of the two. Returns their number. */
int64_t gv_forms_of_word(const gv_terms *terms, const uint8_t *word, int64_t length, int longest_ending,
                         float least_share, int32_t *ids, float *shares);

#endif
