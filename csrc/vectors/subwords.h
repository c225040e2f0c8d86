/* The character n-grams of words, and the fit of a vector to each. */
#ifndef GV_SUBWORDS_H
#define GV_SUBWORDS_H

#include "runtime/common.h"

/* Characters past this many are no part of a word's keys. */
#define GV_MAX_SPELLING 48
#define GV_KEYS_PER_CHARACTER 5 /* at most, with one more character for each word */

/* Word i is the code points from codes[bounds[i]] up to codes[bounds[i + 1]], with a mark added at each
   end. Its n-grams are the distinct runs that are 3 to 6 letters wide, where a character that stands for a
   syllable is as wide as two or three. Writes their 64-bit hashes, and count + 1 bounds of the words
   among those. Native files hold these keys, so changing them needs a new format version. */
void gv_ngram_keys(const uint32_t *codes, const int64_t *bounds, int64_t count, uint64_t *keys,
                   int64_t *key_bounds);

/* fastText's bucket of each n-gram of `shortest` to `longest` characters. Word i is the UTF-8 from
   text[bounds[i]] up to text[bounds[i + 1]], with its "<" and ">". Writes count + 1 bounds of the
   words among the ids, and the ids unless `ids` is NULL. */
void gv_fasttext_buckets(const uint8_t *text, const int64_t *bounds, int64_t count, int shortest, int longest,
                         int32_t buckets, int32_t *ids, int64_t *id_bounds);

/* Each job of the fit solves this many columns. It holds as many floats for each n-gram and
   each word. */
#define GV_FIT_COLUMNS 16

/* Ridge regression. Word i has the distinct n-grams from ids[bounds[i]] up to ids[bounds[i + 1]],
   and its prediction is the sum of their vectors over the root of their number. Its target is
   scales[i] * vectors[i] - centre. The sum to minimise has each word's squared error over
   ridges[i], and each n-gram's squared length. */
typedef struct {
    const int32_t *ids;
    const int64_t *bounds;
    const float *vectors, *scales, *centre, *ridges;
    int64_t words, ngrams, dim;
    const int32_t *order; /* the word of each visit */
    int64_t visits;
} gv_ngram_fit;

/* Writes some columns of the n-grams' vectors, as a matrix of that width. The method is coordinate
   descent on the dual problem, in which no column depends on another. */
gv_status gv_fit_ngrams(const gv_ngram_fit *fit, int64_t first_column, int64_t column_count, int threads,
                        float *ngram_vectors);

#endif
