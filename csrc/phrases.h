/* The per-token loops of phrases: count runs of words, which are called grams here, and join them. */
#ifndef GV_PHRASES_H
#define GV_PHRASES_H

#include "buffer.h"

#define GV_GRAM_WORDS 4
/* The counting loops read this far ahead, so they start nothing at the last GV_REACH ids. */
#define GV_REACH 6
#define GV_CLASSES 256

/* Two to GV_GRAM_WORDS ids, and then -1s. */
typedef struct {
    int32_t words[GV_GRAM_WORDS];
    int64_t value;
} gv_gram;

/* A hash table of grams. All zeros is an empty one, and a value of 0 is a free slot. */
typedef struct {
    gv_buffer slots; /* gv_gram[capacity] */
    int64_t capacity, size;
} gv_grams;

/* Adds each gram's value, which must be above 0, to the table's. */
gv_status gv_grams_add(gv_grams *table, const gv_gram *grams, int64_t count);

/* Sets each gram's value to the table's, or 0. */
void gv_grams_find(const gv_grams *table, gv_gram *grams, int64_t count);

/* Counts the pairs of a document in two matrices of GV_CLASSES squared: neighbours in `near`, and
   those 3 to GV_REACH apart in `far`. Higher ids share the last class; negative ones end a document. */
void gv_count_company(const int32_t *ids, int64_t count, int64_t *near, int64_t *far);

typedef enum { GV_NOWHERE, GV_INSIDE, GV_ANYWHERE } gv_role;

/* Which grams are counted: those whose words stand where their roles allow, and that pass every sieve.
   A sieve gives each gram one of 2^bits cells, by a hash of its own, and has a bit for each cell. */
typedef struct {
    const uint8_t *roles; /* for each id below `known`; other ids may stand nowhere */
    int64_t known;
    const uint8_t *sieves;
    int sieve_count, bits;
    gv_buffer scratch;
} gv_selection;

/* Counts the grams in the cells of the next sieve. A count stops at UINT16_MAX. */
gv_status gv_sketch_grams(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                          uint16_t *cells);
gv_status gv_count_grams(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                         gv_grams *table);

/* All zeros is a joiner that awaits gv_joiner_start. */
typedef struct {
    gv_grams phrases;
    gv_buffer lengths; /* by the hash of two words, a bit for each length of phrase that may start so */
    int bits;
} gv_joiner;

/* A phrase's value is the id of its joined word, plus 1. No phrase may be given twice. */
gv_status gv_joiner_start(gv_joiner *joiner, const gv_gram *phrases, int64_t count);
void gv_joiner_free(gv_joiner *joiner);

/* Copies ids to `out`, with the longest phrase that starts at each place replaced by its id, until it
   has read `stop` or more of the `count`. Returns how many it wrote, and writes how many it read. */
int64_t gv_join(const gv_joiner *joiner, const int32_t *ids, int64_t count, int64_t stop, int32_t *out,
                int64_t *read);

#endif
