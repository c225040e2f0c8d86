#include "search/search_terms.h"

#include <stdlib.h>

enum { LENGTH_BITS = 6, LETTER_BITS = 64 - LENGTH_BITS };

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

static int spell_term(const gv_terms *terms, int32_t id, uint32_t *letters) {
    return spell(terms->text + terms->bounds[id], terms->bounds[id + 1] - terms->bounds[id] - 1, letters);
}

/* The length in the low bits; above them, a bit for each character. */
static uint64_t outline_of(const uint32_t *letters, int count) {
    uint64_t bits = 0;
    for (int i = 0; i < count; i++) bits |= (uint64_t)1 << letters[i] % LETTER_BITS;
    return bits << LENGTH_BITS | (uint64_t)count;
}

GV_INLINE int length_in(uint64_t outline) { return (int)(outline & ((1 << LENGTH_BITS) - 1)); }

static int stem_of(const uint32_t *letters, int count) {
    uint64_t hash = 0;
    for (int i = 0; i < GV_MIN(count, GV_STEM_LETTERS); i++) hash = gv_mix(hash + letters[i]);
    return (int)(hash % GV_STEMS);
}

void gv_outline_terms(const gv_terms *terms) {
    uint32_t letters[GV_MAX_SPELT_LETTERS];
    int32_t *ends = memset(terms->stem_bounds, 0, sizeof *ends * (GV_STEMS + 1));
    for (int32_t id = 0; id < terms->count; id++) {
        const int count = spell_term(terms, id, letters);
        terms->outlines[id] = outline_of(letters, count);
        ends[stem_of(letters, count)]++;
    }
    for (int stem = 0; stem < GV_STEMS; stem++) ends[stem + 1] += ends[stem];
    for (int32_t id = terms->count - 1; id >= 0; id--)
        terms->by_stem[--ends[stem_of(letters, spell_term(terms, id, letters))]] = id;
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

GV_INLINE int has_more_bits(uint64_t bits, int most) {
    for (int i = 0; i < most; i++) bits &= bits - 1;
    return bits != 0;
}

GV_INLINE int64_t near_terms(const gv_terms all, const uint32_t *letters, int count, int most, int32_t *ids) {
    uint32_t others[GV_MAX_SPELT_LETTERS];
    const uint64_t own = outline_of(letters, count) >> LENGTH_BITS;
    int64_t found = 0;
    for (int32_t id = 0; id < all.count; id++) {
        /* An edit takes away at most one kind of character, and brings in at most one. */
        const uint64_t other = all.outlines[id] >> LENGTH_BITS;
        if (has_more_bits(own & ~other, most) | has_more_bits(other & ~own, most)) continue;
        const int other_count = length_in(all.outlines[id]);
        if (abs(other_count - count) > most || other_count == GV_MAX_SPELT_LETTERS) continue;
        if (edits_between(letters, count, others, spell_term(&all, id, others), most) <= most)
            ids[found++] = id;
    }
    return found;
}

int64_t gv_near_terms(const gv_terms *terms, const uint8_t *word, int64_t length, int most, int32_t *ids) {
    uint32_t letters[GV_MAX_SPELT_LETTERS];
    const int count = spell(word, length, letters);
    if (count == GV_MAX_SPELT_LETTERS) return 0;
    /* The usual case gets a loop of its own, with no loop inside. */
    return most == 1 ? near_terms(*terms, letters, count, 1, ids)
                     : near_terms(*terms, letters, count, most, ids);
}

int64_t gv_forms_of_word(const gv_terms *terms, const uint8_t *word, int64_t length, int longest_ending,
                         float least_share, int32_t *ids, float *shares) {
    uint32_t letters[GV_MAX_SPELT_LETTERS], others[GV_MAX_SPELT_LETTERS];
    const int count = spell(word, length, letters), stem = stem_of(letters, count);
    const int least_shared = GV_MAX(count - longest_ending, (int)(least_share * (float)count));
    const uint64_t needed = outline_of(letters, GV_MIN(least_shared, count)) >> LENGTH_BITS;
    int64_t found = 0;
    for (int32_t place = terms->stem_bounds[stem]; place < terms->stem_bounds[stem + 1]; place++) {
        const int32_t id = terms->by_stem[place];
        const int longer = GV_MAX(count, length_in(terms->outlines[id]));
        if (needed & ~(terms->outlines[id] >> LENGTH_BITS) || longer == GV_MAX_SPELT_LETTERS) continue;
        if ((float)count / (float)longer < least_share) continue;
        const int other_count = spell_term(terms, id, others);
        int shared = 0;
        while (shared < GV_MIN(count, other_count) && letters[shared] == others[shared]) shared++;
        const float share = (float)shared / (float)longer;
        if (shared < GV_STEM_LETTERS || longer - shared > longest_ending || share < least_share) continue;
        ids[found] = id;
        shares[found++] = share;
    }
    return found;
}
