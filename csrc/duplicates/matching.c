#include "duplicates/matching.h"

#include <math.h>

#include "runtime/parallel.h"

enum { PAIRS_IN_JOB = 512, TEXTS_IN_JOB = 64 };
#define TAG 0x3FFu /* the low bits of a float, which say what gram it came from */

static double score(const gv_gram_sets *sets, int32_t first, int32_t second) {
    const uint32_t *hashes = sets->hashes;
    const uint8_t *weights = sets->weights;
    const int64_t first_stop = sets->bounds[first + 1], second_stop = sets->bounds[second + 1];
    int64_t i = sets->bounds[first], j = sets->bounds[second], shared = 0, total = 0;
    for (int64_t k = i; k < first_stop; k++) total += weights[k];
    for (int64_t k = j; k < second_stop; k++) total += weights[k];
    while (i < first_stop && j < second_stop) { /* with no branch to mispredict */
        const uint32_t left = hashes[i], right = hashes[j];
        shared += (left == right) * (weights[i] + weights[j]);
        i += left <= right;
        j += right <= left;
    }
    const double factor = sets->literals[first] == sets->literals[second] ? 1 : sets->literal_factor;
    return shared ? factor * pow((double)shared / (double)total, sets->power) : 0;
}

typedef struct {
    const gv_gram_sets *sets;
    const int32_t *firsts, *seconds;
    int64_t count;
    double *scores;
} scoring;

static gv_status score_some(void *context, int index, int thread) {
    const scoring *job = context;
    const int64_t start = (int64_t)index * PAIRS_IN_JOB, stop = GV_MIN(start + PAIRS_IN_JOB, job->count);
    (void)thread;
    for (int64_t i = start; i < stop; i++) job->scores[i] = score(job->sets, job->firsts[i], job->seconds[i]);
    return GV_OK;
}

gv_status gv_score_pairs(const gv_gram_sets *sets, const int32_t *firsts, const int32_t *seconds,
                         int64_t count, int threads, double *scores) {
    scoring job = {sets, firsts, seconds, count, scores};
    return gv_parallel_for(score_some, &job, (int)((count + PAIRS_IN_JOB - 1) / PAIRS_IN_JOB), threads);
}

typedef struct {
    const gv_gram_sets *sets;
    const float *draws;
    int bands, rows;
    int32_t first, stop;
    uint32_t *keys;
} hashing;

/* Each gram takes a stretch of the draws, divided by its weight. The gram with the least wins a MinHash,
   so it wins in proportion to its weight. */
static gv_status hash_some(void *context, int index, int thread) {
    const hashing job = *(hashing *)context;
    const int size = job.bands * job.rows;
    const int64_t start = job.first + (int64_t)index * TEXTS_IN_JOB;
    float least[GV_MAX_MINHASHES];
    (void)thread;
    for (int64_t t = start; t < GV_MIN(start + TEXTS_IN_JOB, job.stop); t++) {
        for (int k = 0; k < size; k++) least[k] = INFINITY;
        for (int64_t i = job.sets->bounds[t]; i < job.sets->bounds[t + 1]; i++) {
            const float *draws = job.draws + job.sets->hashes[i] % GV_DRAWS,
                        scale = 1.0f / job.sets->weights[i];
            const uint32_t tag = job.sets->hashes[i] / GV_DRAWS & TAG;
            for (int k = 0; k < size; k++) {
                const float value = gv_bits_float((gv_float_bits(draws[k] * scale) & ~TAG) | tag);
                least[k] = GV_MIN(least[k], value);
            }
        }
        for (int band = 0; band < job.bands; band++) {
            uint64_t key = 0;
            for (int row = 0; row < job.rows; row++)
                key = gv_mix(key + (gv_float_bits(least[band * job.rows + row]) & TAG));
            job.keys[(int64_t)band * job.sets->count + t] = (uint32_t)(key >> 32);
        }
    }
    return GV_OK;
}

gv_status gv_band_keys(const gv_gram_sets *sets, const float *draws, int bands, int rows, int32_t first,
                       int32_t stop, int threads, uint32_t *keys) {
    hashing job = {sets, draws, bands, rows, first, stop, keys};
    return gv_parallel_for(hash_some, &job, (stop - first + TEXTS_IN_JOB - 1) / TEXTS_IN_JOB, threads);
}

static int all_are_near(const gv_gram_sets *sets, int32_t keeper, int32_t start, const int32_t *next,
                        double least) {
    int32_t text = start;
    do {
        if (score(sets, keeper, text) < least) return 0;
    } while ((text = next[text]) != start);
    return 1;
}

void gv_join_groups(const gv_gram_sets *sets, const int32_t *firsts, const int32_t *seconds, int64_t count,
                    double least, int32_t *keepers, int32_t *next) {
    for (int64_t i = 0; i < count; i++) {
        const int32_t keeper = GV_MIN(keepers[firsts[i]], keepers[seconds[i]]);
        const int32_t other = GV_MAX(keepers[firsts[i]], keepers[seconds[i]]);
        if (keeper == other || !all_are_near(sets, keeper, other, next, least)) continue;
        for (int32_t text = other; keepers[text] != keeper; text = next[text]) keepers[text] = keeper;
        const int32_t after_keeper = next[keeper];
        next[keeper] = next[other];
        next[other] = after_keeper;
    }
}
