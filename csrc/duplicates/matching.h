/* Scores texts by their weighted grams, proposes which to score, and joins them into groups. */
#ifndef GV_MATCHING_H
#define GV_MATCHING_H

#include "runtime/common.h"

#define GV_DRAWS (1 << 16)
#define GV_MAX_MINHASHES 256

/* Text t has the grams from bounds[t] to bounds[t + 1], in order of hash. No weight is 0. */
typedef struct {
    const uint32_t *hashes;
    const uint8_t *weights;
    const int64_t *bounds;
    const int32_t *literals; /* equal for texts with the same numbers, codes and symbols */
    int32_t count;
    double power, literal_factor;
} gv_gram_sets;

/* A score is a `power` of the share of two texts' weight that is on grams that both have. Where their
   literals differ, it is multiplied by `literal_factor`. */
gv_status gv_score_pairs(const gv_gram_sets *sets, const int32_t *firsts, const int32_t *seconds,
                         int64_t count, int threads, double *scores);

/* Weighted MinHash. Writes keys[band * count + t] for the texts from `first` to `stop`. Two texts have the
   same key in a band with a chance of about J^rows, where J is their weighted Jaccard similarity.
   `draws` are GV_DRAWS + GV_MAX_MINHASHES random numbers of the exponential distribution. */
gv_status gv_band_keys(const gv_gram_sets *sets, const float *draws, int bands, int rows, int32_t first,
                       int32_t stop, int threads, uint32_t *keys);

/* keepers[t] is the earliest text of t's group, and next[t] leads round the group. For each pair in turn,
   joins the two groups, unless one of the texts would then score under `least` with its keeper. */
void gv_join_groups(const gv_gram_sets *sets, const int32_t *firsts, const int32_t *seconds, int64_t count,
                    double least, int32_t *keepers, int32_t *next);

#endif
