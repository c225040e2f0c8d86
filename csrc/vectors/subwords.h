/* The character n-grams of words. */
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

#endif
