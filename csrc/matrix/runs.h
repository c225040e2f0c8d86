/* Runs: the exact sums of one block of contexts, before they are rounded into tiles.

   A run lists, for each context of the block in turn, its words in any order and then an entry
   whose word is GV_LAST_WORD. Sums counted from text are integers, so that they come out the same
   in any order; sums from a user's matrix are the bits of doubles. */
#ifndef GV_RUNS_H
#define GV_RUNS_H

#include "matrix/tiles.h"

#define GV_LAST_WORD UINT32_MAX

/* A count of 1: a multiple of 1 to 16, so that those distances weigh exactly 1/d. It leaves
   room for counts up to 5e10. */
#define GV_ONE (720720 * 512)

#pragma pack(push, 4)
typedef struct {
    uint32_t word;
    uint64_t sum;
} gv_entry;
#pragma pack(pop)

GV_INLINE double gv_sum_as_real(uint64_t sum) {
    double value;
    memcpy(&value, &sum, sizeof value);
    return value;
}

/* Sorts records into P runs, back to back, of at most count + words entries in all, and writes
   their P + 1 bounds. Zeros are left out. On GV_BAD_DATA, *bad is the first record with an id out
   of range, or a value that is negative or not finite. */
gv_status gv_records_to_runs(gv_layout layout, const gv_record *records, int64_t count, gv_entry *entries,
                             int64_t *bounds, int64_t *bad);

#endif
