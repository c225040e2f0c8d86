/* The spelling of words as keys, and the fit of a vector to each character n-gram. */
#ifndef GV_SUBWORDS_H
#define GV_SUBWORDS_H

#include "runtime/common.h"

/* Characters past this many are no part of a word's keys. */
#define GV_MAX_SPELLING 48

/* A key is a 64-bit hash of characters. Native files hold the keys of GV_NGRAMS, so changing them
   needs a new format version. */
typedef enum {
    /* The distinct n-grams of the word between two marks that are 3 to 6 letters wide, the marks
       included. A character that stands for a syllable is as wide as two or three letters. */
    GV_NGRAMS,
    /* The word less its last 0, 1, ... 5 characters, as long as 4 are left. */
    GV_PREFIXES,
    /* The word, and the word with a blank in place of each character. */
    GV_PATTERNS,
    /* Those keys of GV_PATTERNS that another word has if one slip turns it into this one: */
    GV_SLIPS_OF_ORDER,    /* no slip, a character left out or doubled, or two swapped */
    GV_SLIPS_OF_CHARACTER /* a wrong or an extra character */
} gv_key_kind;

/* Word i is the code points from bounds[i] up to bounds[i + 1]. */
typedef struct {
    const uint32_t *codes;
    const int64_t *bounds;
    int64_t count;
} gv_spellings;

/* The most keys, of any kind, that so many words with so many characters in all can have. */
int64_t gv_most_keys(int64_t words, int64_t characters);

/* Writes the words' keys, and count + 1 bounds of the words among them. */
void gv_spelling_keys(const gv_spellings *words, gv_key_kind kind, uint64_t *keys, int64_t *key_bounds);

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
