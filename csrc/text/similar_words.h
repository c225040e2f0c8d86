/* Finds the words of a list that are spelt like a given one: its typos, and its other forms. */
#ifndef GV_SIMILAR_WORDS_H
#define GV_SIMILAR_WORDS_H

#include "runtime/common.h"

#define GV_STEM_LETTERS 3
#define GV_MAX_LETTERS 63 /* a word of so many characters is like no other */

/* Words are grouped by a hash of their first GV_STEM_LETTERS characters, and of each of their halves. */
enum { GV_BY_STEM, GV_BY_HEAD, GV_BY_TAIL, GV_GROUPINGS, GV_GROUPS = 65536 };

/* Word i is the UTF-8 from text[bounds[i]] up to text[bounds[i + 1]], less one last byte. */
typedef struct {
    const uint8_t *text;
    const int64_t *bounds;
    int32_t count;
    int32_t most_compared; /* only so many of a group's first words are found */
    uint8_t *lengths;      /* [count], in characters */
    uint64_t *letter_sets; /* [count], with a bit for the hash of each character */
    int32_t *grouped;      /* [GV_GROUPINGS * count], the ids group by group */
    int32_t *group_bounds; /* [GV_GROUPINGS * GV_GROUPS + 1], zeroed by the caller */
} gv_word_list;

/* Fills in the last four arrays, which the functions below need. */
void gv_group_words(const gv_word_list *list);

/* Finds the words at most `edits` from `word`. An edit adds, drops or changes a character, or swaps two
   neighbours. Writes the id of each, and how likely it is to be typed so: each way of dropping, doubling
   or swapping counts 1, and each way for a stray character to get in counts `stray`. Returns their number. */
int64_t gv_near_words(const gv_word_list *list, const uint8_t *word, int64_t length, int edits, float stray,
                      int32_t *ids, float *likelihoods);

/* Finds the words that equal `word`, or share with it a stem of at least `shortest_stem` characters and
   GV_STEM_LETTERS, after which neither has more than `longest_ending`. A stem is good for the first `most`
   words that have it. Writes the id of each and the length of its stem, and returns their number. */
int64_t gv_word_forms(const gv_word_list *list, const uint8_t *word, int64_t length, int shortest_stem,
                      int longest_ending, int32_t most, int32_t *ids, int32_t *stems);

#endif
