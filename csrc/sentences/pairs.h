/* Finds the pairs of neighbouring words that have a row of their own. */
#ifndef GV_PAIRS_H
#define GV_PAIRS_H

#include "runtime/common.h"

/* The pairs that begin with word w are starts[w] up to starts[w + 1], and their `seconds` rise. */
typedef struct {
    const int64_t *starts;
    const int32_t *seconds;
    int32_t words;
} gv_pairs;

/* Copies the sentences' ids, with words + p in place of the second word of pair p. An id that was
   past the words moves past the pairs too. */
gv_status gv_mark_pairs(const gv_pairs *pairs, const int32_t *ids, const int64_t *bounds, int64_t count,
                        int threads, int32_t *marked);

#endif
