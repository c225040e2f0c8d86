/* The per-token loops that count grams. */
#ifndef GV_PHRASES_H
#define GV_PHRASES_H

#include "text/phrases/grams.h"
#include "text/phrases/id_counts.h"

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
