/* The per-token loops that learn phrases. */
#ifndef GV_PHRASES_H
#define GV_PHRASES_H

#include "grams.h"

/* The loops read this far ahead, so they start nothing at the last GV_REACH ids. */
#define GV_REACH 6
#define GV_CLASSES 256

/* Counts the pairs of a document in two matrices of GV_CLASSES squared: neighbours in `near`, and
   those 3 to GV_REACH apart in `far`. Higher ids share the last class; negative ones end a document. */
void gv_count_company(const int32_t *ids, int64_t count, int64_t *near, int64_t *far);

typedef enum { GV_NOWHERE, GV_INSIDE, GV_ANYWHERE } gv_role;

/* Which grams are counted: those whose words stand where their roles allow, and that pass every sieve.
   A sieve gives each gram one of 2^bits cells, GV_SHARDS or more, by a hash of its own, and has a bit for
   each cell. */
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

#endif
