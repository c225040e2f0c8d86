/* The plain counts from which phrases are learnt. Each of `threads` adds to a table of its own. */
#ifndef GV_ID_COUNTS_H
#define GV_ID_COUNTS_H

#include "runtime/common.h"

/* The loops over pairs and grams read this far ahead, so they start nothing at the last GV_REACH ids. */
#define GV_REACH 6
#define GV_CLASSES 256

/* A table has a count for each id from 0 to size - 1. */
void gv_count_ids(const int32_t *ids, int64_t count, int64_t *tables, int64_t size, int threads);

/* A table is two matrices of GV_CLASSES squared, for the pairs of a document: neighbours, and then those
   3 to GV_REACH apart. Higher ids share the last class; negative ones end a document. */
void gv_count_contexts(const int32_t *ids, int64_t count, int64_t *tables, int threads);

#endif
