#include "search.h"

#include <math.h>
#include <stdlib.h>

#include "parallel.h"

enum { JOB_CODES = 1 << 20, LENGTH_BITS = 6, LETTER_BITS = 64 - LENGTH_BITS };

typedef struct {
    gv_coded_rows rows;
    const int16_t *query;
    int32_t zero; /* what a row of zeros would sum to */
    float scale;
    int jobs;
    float *products;
} dot_request;

static gv_status dot_share(void *context, int index, int thread) {
    const dot_request job = *(dot_request *)context;
    const int64_t stop = job.rows.count * (index + 1) / job.jobs;
    (void)thread;
    for (int64_t i = job.rows.count * index / job.jobs; i < stop; i++) {
        const uint8_t *codes = job.rows.codes + i * job.rows.width;
        int32_t sum = 0;
        for (int64_t k = 0; k < job.rows.width; k++) sum += (int16_t)codes[k] * job.query[k];
        job.products[i] = (float)(sum - job.zero) * job.scale * job.rows.scales[i];
    }
    return GV_OK;
}

gv_status gv_dot_coded(const gv_coded_rows *rows, const float *query, int threads, float *products) {
    float largest = 0;
    for (int64_t k = 0; k < rows->width; k++) {
        if (!isfinite(query[k])) return GV_BAD_DATA;
        largest = GV_MAX(largest, fabsf(query[k]));
    }
    int16_t *rounded = malloc(sizeof *rounded * (size_t)(rows->width + 1));
    if (!rounded) return GV_NO_MEMORY;
    /* As fine as it can be while no sum overflows. */
    const float limit = (float)GV_MIN(INT16_MAX, INT32_MAX / 256 / (rows->width + 1));
    const int jobs = (int)(rows->count * rows->width / JOB_CODES + 1);
    dot_request job = {*rows, rounded, 0, largest / limit, jobs, products};
    for (int64_t k = 0; k < rows->width; k++) {
        rounded[k] = (int16_t)(largest ? lrintf(query[k] / largest * limit) : 0);
        job.zero += GV_ZERO_CODE * rounded[k];
    }
    const gv_status status = gv_parallel_for(dot_share, &job, jobs, threads);
    free(rounded);
    return status;
}

GV_INLINE float saturated(const gv_documents *documents, int32_t row, float count) {
    return count / (count + documents->base + documents->slope * documents->lengths[row]);
}

GV_INLINE int holds(const gv_documents *documents, int32_t row) { return row >= 0 && row < documents->count; }

gv_status gv_add_bm25(const gv_documents *documents, const gv_postings *terms, int64_t term_count,
                      float weight, float *totals, float *scores) {
    const gv_documents all = *documents;
    /* The first term takes in the others' counts as it goes, so it should be the most frequent. */
    for (int64_t t = 1; t < term_count; t++)
        for (int64_t i = 0; i < terms[t].count; i++) {
            if (!holds(&all, terms[t].rows[i])) return GV_BAD_DATA;
            totals[terms[t].rows[i]] += terms[t].share * terms[t].counts[i];
        }
    for (int64_t t = 0; t < term_count; t++) {
        const gv_postings term = terms[t];
        const float share = t ? 0 : term.share;
        for (int64_t i = 0; i < term.count; i++) {
            const int32_t row = term.rows[i];
            if (!holds(&all, row)) return GV_BAD_DATA;
            scores[row] += weight * saturated(&all, row, totals[row] + share * term.counts[i]);
            totals[row] = 0;
        }
    }
    return GV_OK;
}

/* Writes each character's bytes as one number, for the first GV_MAX_SPELT_LETTERS at most. */
static int spell(const uint8_t *text, int64_t length, uint32_t *letters) {
    int count = 0;
    for (int64_t i = 0; i < length; i++) {
        if (count && (text[i] & 0xC0) == 0x80) letters[count - 1] = letters[count - 1] << 8 | text[i];
        else if (count == GV_MAX_SPELT_LETTERS) break;
        else letters[count++] = text[i];
    }
    return count;
}

static int spell_word(const gv_words *words, int64_t id, uint32_t *letters) {
    return spell(words->text + words->bounds[id], words->bounds[id + 1] - words->bounds[id] - 1, letters);
}

/* The length in the low bits; above them, a bit for each character. */
static uint64_t outline_of(const uint32_t *letters, int count) {
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) bits |= (uint64_t)1 << letters[i] % LETTER_BITS;
    return bits << LENGTH_BITS | (uint64_t)count;
}

static uint32_t stem_of(const uint32_t *letters, int count) {
    uint64_t stem = 0;
    for (int i = 0; i < GV_MIN(count, GV_STEM_LETTERS); i++) stem = gv_mix(stem + letters[i]);
    return (uint32_t)stem;
}

void gv_outline_words(const gv_words *words, uint32_t *stems, uint64_t *outlines) {
    uint32_t letters[GV_MAX_SPELT_LETTERS];
    for (int64_t id = 0; id < words->count; id++) {
        const int count = spell_word(words, id, letters);
        stems[id] = stem_of(letters, count);
        outlines[id] = outline_of(letters, count);
    }
}

/* The optimal string alignment distance, or any number over `most` once it is sure to be. */
static int edits_between(const uint32_t *a, int a_count, const uint32_t *b, int b_count, int most) {
    int rows[3][GV_MAX_SPELT_LETTERS + 1];
    for (int j = 0; j <= b_count; j++) rows[0][j] = j;
    for (int i = 1; i <= a_count; i++) {
        int *row = rows[i % 3], least = row[0] = i;
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 1; j <= b_count; j++) {
            int best = GV_MIN(GV_MIN(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = GV_MIN(best, two_above[j - 2] + 1);
            least = GV_MIN(least, row[j] = best);
        }
        if (least > most) return least;
    }
    return rows[a_count % 3][b_count];
}

GV_INLINE uint64_t without_lowest(uint64_t bits, int count) {
    for (int i = 0; i < count; i++) bits &= bits - 1;
    return bits;
}

int64_t gv_near_words(const gv_words *words, const uint64_t *outlines, const uint8_t *word, int64_t length,
                      int most, int32_t *ids) {
    uint32_t letters[GV_MAX_SPELT_LETTERS], others[GV_MAX_SPELT_LETTERS];
    const int count = spell(word, length, letters);
    const uint64_t own = outline_of(letters, count) >> LENGTH_BITS;
    int64_t found = 0;
    for (int64_t id = 0; id < words->count && count < GV_MAX_SPELT_LETTERS; id++) {
        /* An edit takes away at most one kind of character, and brings in at most one. */
        const uint64_t other = outlines[id] >> LENGTH_BITS;
        if (without_lowest(own & ~other, most) | without_lowest(other & ~own, most)) continue;
        const int other_count = (int)(outlines[id] & ((1 << LENGTH_BITS) - 1));
        if (abs(other_count - count) > most || other_count == GV_MAX_SPELT_LETTERS) continue;
        if (edits_between(letters, count, others, spell_word(words, id, others), most) <= most)
            ids[found++] = (int32_t)id;
    }
    return found;
}

int64_t gv_word_forms(const gv_words *words, const uint32_t *stems, const uint8_t *word, int64_t length,
                      int longest_ending, float least_share, int32_t *ids, float *shares) {
    uint32_t letters[GV_MAX_SPELT_LETTERS], others[GV_MAX_SPELT_LETTERS];
    const int count = spell(word, length, letters);
    const uint32_t stem = stem_of(letters, count);
    int64_t found = 0;
    for (int64_t id = 0; id < words->count && count < GV_MAX_SPELT_LETTERS; id++) {
        if (stems[id] != stem) continue;
        const int other_count = spell_word(words, id, others), longer = GV_MAX(count, other_count);
        int shared = 0;
        while (shared < GV_MIN(count, other_count) && letters[shared] == others[shared]) shared++;
        if (longer == GV_MAX_SPELT_LETTERS) continue;
        const float share = (float)shared / (float)longer;
        if (shared < GV_STEM_LETTERS || longer - shared > longest_ending || share < least_share) continue;
        ids[found] = (int32_t)id;
        shares[found++] = share;
    }
    return found;
}
