#include "duplicates/grams.h"

#include <stdlib.h>

#include "runtime/parallel.h"

enum { JOBS = 64 };
/* With 1, a typo in one "the" of a short text would change the grams of the other too. */
enum { MOST_REPEATS = 2 };

/* Room for the hashes of one text, and a table that counts them. */
typedef struct {
    uint32_t *hashes;
    struct slot {
        uint32_t hash, count;
    } *slots;
    uint64_t mask;
} tally;

static uint64_t mask_for(int64_t count) {
    uint64_t mask = 1;
    while (mask < 3 * (uint64_t)count / 2) mask = 2 * mask + 1;
    return mask;
}

/* For any of these texts. Free `slots` alone; it is NULL if there is no memory. */
static tally new_tally(const int64_t *bounds, int64_t count) {
    int64_t longest = 0;
    for (int64_t t = 0; t < count; t++) longest = GV_MAX(longest, bounds[t + 1] - bounds[t]);
    const size_t size = mask_for(longest) + 1;
    struct slot *slots = malloc(size * sizeof *slots + (size_t)longest * sizeof(uint32_t));
    return (tally){slots ? (uint32_t *)(slots + size) : NULL, slots, 0};
}

static void clear(tally *seen, int64_t count) {
    seen->mask = mask_for(count);
    memset(seen->slots, 0, (seen->mask + 1) * sizeof *seen->slots);
}

static uint32_t *count_of(tally *seen, uint32_t hash) {
    uint64_t place = hash & seen->mask;
    while (seen->slots[place].count && seen->slots[place].hash != hash) place = (place + 1) & seen->mask;
    seen->slots[place].hash = hash;
    return &seen->slots[place].count;
}

/* A polynomial in the letters, so that the next run's follows from this one's. */
#define BASE 0xD6E8FEB86659FD93u
static uint32_t finished(uint64_t polynomial) { return (uint32_t)(gv_mix(polynomial) >> 32); }

static uint32_t hash_of(const uint32_t *letters, int64_t start, int64_t stop) {
    uint64_t polynomial = 0;
    for (int64_t i = start; i < stop; i++) polynomial = polynomial * BASE + letters[i];
    return finished(polynomial);
}

/* Writes the place of each run's counter, and returns the number of runs. */
static int64_t find_counters(const gv_passages *passages, const uint32_t *letters, int64_t length,
                             uint32_t *places) {
    const int run = passages->run;
    uint64_t polynomial = 0, leaving = 1;
    for (int i = 0; i < run; i++) leaving *= BASE;
    for (int64_t i = 0; i < length; i++) {
        polynomial = polynomial * BASE + letters[i] - (i >= run ? letters[i - run] * leaving : 0);
        if (i + 1 < run) continue;
        places[i + 1 - run] = (uint32_t)(finished(polynomial) * passages->size >> 32);
        GV_PREFETCH(passages->counts + places[i + 1 - run]);
    }
    return GV_MAX(length + 1 - run, 0);
}

gv_status gv_count_passages(const gv_letter_texts *texts, const gv_passages *passages) {
    const int64_t *bounds = texts->bounds;
    tally seen = new_tally(bounds, texts->count);
    if (!seen.slots) return GV_NO_MEMORY;
    for (int64_t t = 0; t < texts->count; t++) {
        const int64_t runs =
            find_counters(passages, texts->letters + bounds[t], bounds[t + 1] - bounds[t], seen.hashes);
        clear(&seen, runs);
        for (int64_t i = 0; i < runs; i++) {
            uint8_t *count = passages->counts + seen.hashes[i];
            if (!(*count_of(&seen, seen.hashes[i]))++ && *count < UINT8_MAX) ++*count;
        }
    }
    free(seen.slots);
    return GV_OK;
}

typedef struct {
    const gv_letter_texts *texts;
    const gv_passages *passages;
    int shortest, longest;
    uint32_t *hashes;
    uint8_t *shared_by;
} request;

static void mark_passages(const gv_passages *passages, const uint32_t *letters, int64_t length,
                          uint32_t *counts, uint8_t *shared_by) {
    const int64_t runs = find_counters(passages, letters, length, counts);
    for (int64_t i = 0; i < runs; i++) counts[i] = passages->counts[counts[i]];
    memset(shared_by, 1, (size_t)length);
    for (int64_t start = 0; start + passages->overlapping <= runs; start++) {
        uint8_t least = UINT8_MAX;
        for (int i = 0; i < passages->overlapping && least > 1; i++)
            least = (uint8_t)GV_MIN(least, counts[start + i]);
        for (int i = 0; i < passages->overlapping + passages->run - 1 && least > 1; i++)
            shared_by[start + i] = GV_MAX(shared_by[start + i], least);
    }
}

static void hash_grams(const request *job, const uint32_t *letters, int64_t length, tally *seen,
                       uint32_t *hashes) {
    uint32_t *places = seen->hashes; /* of the letters whose grams are still too common */
    int64_t left = length;
    for (int64_t i = 0; i < length; i++) places[i] = (uint32_t)i;
    for (int size = job->shortest; left; size *= 2) {
        const int is_last = 2 * size > job->longest;
        clear(seen, left);
        for (int64_t i = 0; i < left; i++) {
            const int64_t start = (int64_t)places[i] - size / 2;
            const uint32_t hash = hash_of(letters, GV_MAX(start, 0), GV_MIN(start + size, length));
            const uint32_t earlier = (*count_of(seen, hash))++;
            hashes[places[i]] = is_last ? hash + earlier * 0x9E3779B9u : hash; /* repeats are numbered */
        }
        int64_t repeated = 0;
        for (int64_t i = 0; i < left && !is_last; i++)
            if (*count_of(seen, hashes[places[i]]) > MOST_REPEATS) places[repeated++] = places[i];
        left = repeated;
    }
}

static gv_status write_share(void *context, int index, int thread) {
    const request *job = context;
    const int64_t *bounds = job->texts->bounds, first = gv_share_start(job->texts->count, index, JOBS);
    const int64_t stop = gv_share_start(job->texts->count, index + 1, JOBS);
    tally seen = new_tally(bounds + first, stop - first);
    (void)thread;
    if (!seen.slots) return GV_NO_MEMORY;
    for (int64_t t = first; t < stop; t++) {
        const uint32_t *letters = job->texts->letters + bounds[t];
        const int64_t length = bounds[t + 1] - bounds[t];
        mark_passages(job->passages, letters, length, seen.hashes, job->shared_by + bounds[t]);
        hash_grams(job, letters, length, &seen, job->hashes + bounds[t]);
    }
    free(seen.slots);
    return GV_OK;
}

gv_status gv_write_grams(const gv_letter_texts *texts, const gv_passages *passages, int shortest, int longest,
                         int threads, uint32_t *hashes, uint8_t *shared_by) {
    request job = {texts, passages, shortest, longest, hashes, shared_by};
    return gv_parallel_for(write_share, &job, JOBS, threads);
}
