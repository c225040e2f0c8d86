#include "text/similar_words.h"

#include <stdlib.h>

#include "text/letters.h"

typedef struct {
    int length;
    uint32_t at[GV_MAX_LETTERS];
} characters;

static void decode(const uint8_t *text, int64_t bytes, characters *word) {
    const uint8_t *end = text + bytes;
    for (word->length = 0; text < end && word->length < GV_MAX_LETTERS;)
        word->at[word->length++] = gv_read_character(&text, end);
}

static void decode_listed(const gv_word_list *list, int32_t id, characters *word) {
    decode(list->text + list->bounds[id], list->bounds[id + 1] - list->bounds[id] - 1, word);
}

static uint64_t letter_set(const characters *word, int length) {
    uint64_t bits = 0;
    for (int i = 0; i < length; i++) bits |= (uint64_t)1 << word->at[i] % 64;
    return bits;
}

/* The group of the words of `length` characters that have the same stem, head or tail as `word`. A
   character lies between a head and a tail, so that one edit leaves one of them as it was. */
static int group_of(const characters *word, int grouping, int length) {
    const int size = grouping == GV_BY_STEM ? GV_MIN(length, GV_STEM_LETTERS) : (length - 1) / 2;
    const uint32_t *part = word->at + (grouping == GV_BY_TAIL ? word->length - size : 0);
    uint64_t hash = grouping == GV_BY_STEM ? 0 : gv_mix((uint64_t)length);
    for (int i = 0; i < size; i++) hash = gv_mix(hash + part[i]);
    return grouping * GV_GROUPS + (int)(hash % GV_GROUPS);
}

void gv_group_words(const gv_word_list *list) {
    characters word;
    int32_t *ends = list->group_bounds;
    for (int32_t id = 0; id < list->count; id++) {
        decode_listed(list, id, &word);
        list->lengths[id] = (uint8_t)word.length;
        list->letter_sets[id] = letter_set(&word, word.length);
        for (int by = 0; by < GV_GROUPINGS; by++) ends[group_of(&word, by, word.length)]++;
    }
    for (int group = 0; group < GV_GROUPINGS * GV_GROUPS; group++) ends[group + 1] += ends[group];
    for (int32_t id = list->count - 1; id >= 0; id--) {
        decode_listed(list, id, &word);
        for (int by = 0; by < GV_GROUPINGS; by++)
            list->grouped[--ends[group_of(&word, by, word.length)]] = id;
    }
}

GV_INLINE const int32_t *end_of(const gv_word_list *list, const int32_t *group) {
    return list->grouped + group[0] + GV_MIN(group[1] - group[0], list->most_compared);
}

/* The optimal string alignment distance, or any number over `most` once it is sure to be. */
static int edits_between(const characters *a, const characters *b, int most) {
    int rows[3][GV_MAX_LETTERS + 1];
    for (int j = 0; j <= b->length; j++) rows[0][j] = j;
    for (int i = 1; i <= a->length; i++) {
        int *row = rows[i % 3], least = row[0] = i;
        const int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 1; j <= b->length; j++) {
            int best =
                GV_MIN(GV_MIN(above[j], row[j - 1]) + 1, above[j - 1] + (a->at[i - 1] != b->at[j - 1]));
            if (i > 1 && j > 1 && a->at[i - 1] == b->at[j - 2] && a->at[i - 2] == b->at[j - 1])
                best = GV_MIN(best, two_above[j - 2] + 1);
            least = GV_MIN(least, row[j] = best);
        }
        if (least > most) return least;
    }
    return rows[a->length % 3][b->length];
}

static int common_start(const characters *a, const characters *b) {
    int count = 0;
    while (count < GV_MIN(a->length, b->length) && a->at[count] == b->at[count]) count++;
    return count;
}

/* For words that are one edit apart at most. In a run of equal characters, the edit has several places. */
static float likelihood_of(const characters *typed, const characters *meant, float stray) {
    const int shorter = GV_MIN(typed->length, meant->length);
    int end = 0;
    while (end < shorter && typed->at[typed->length - 1 - end] == meant->at[meant->length - 1 - end]) end++;
    const float places = (float)(common_start(typed, meant) + end + 1 - shorter);
    if (typed->length != meant->length)
        return shorter == typed->length ? places : places - 1 + stray * places;
    return places < 0 ? 1 : places == 0 ? stray : 1 + stray * (float)shorter; /* swapped, wrong or equal */
}

/* Each edit takes away at most one kind of character, and brings in at most one. */
GV_INLINE int may_be_near(uint64_t a, uint64_t b, int edits) {
    uint64_t lost = a & ~b, gained = b & ~a;
    for (int i = 0; i < edits; i++) lost &= lost - 1, gained &= gained - 1;
    return !(lost | gained);
}

static int64_t one_edit_away(const gv_word_list *list, const characters *typed, float stray, int32_t *ids,
                             float *likelihoods) {
    characters other;
    const uint64_t own = letter_set(typed, typed->length);
    int64_t found = 0;
    for (int length = typed->length - 1; length <= typed->length + 1 && length < GV_MAX_LETTERS; length++) {
        const int head = group_of(typed, GV_BY_HEAD, GV_MAX(length, 0));
        for (int by = GV_BY_HEAD; by <= GV_BY_TAIL; by++) {
            const int32_t *group = list->group_bounds + group_of(typed, by, GV_MAX(length, 0));
            for (const int32_t *id = list->grouped + group[0]; id < end_of(list, group); id++) {
                if (!may_be_near(own, list->letter_sets[*id], 1) || list->lengths[*id] != length) continue;
                decode_listed(list, *id, &other);
                const int was_met = by == GV_BY_TAIL && group_of(&other, GV_BY_HEAD, length) == head;
                if (was_met || edits_between(typed, &other, 1) > 1) continue;
                likelihoods[found] = likelihood_of(typed, &other, stray);
                ids[found++] = *id;
            }
        }
    }
    return found;
}

int64_t gv_near_words(const gv_word_list *list, const uint8_t *word, int64_t length, int edits, float stray,
                      int32_t *ids, float *likelihoods) {
    characters typed, other;
    decode(word, length, &typed);
    if (typed.length == GV_MAX_LETTERS) return 0;
    if (edits == 1) return one_edit_away(list, &typed, stray, ids, likelihoods);
    const uint64_t own = letter_set(&typed, typed.length);
    int64_t found = 0;
    for (int32_t id = 0; id < list->count; id++) {
        if (!may_be_near(own, list->letter_sets[id], edits) || list->lengths[id] == GV_MAX_LETTERS) continue;
        if (abs(list->lengths[id] - typed.length) > edits) continue;
        decode_listed(list, id, &other);
        if (edits_between(&typed, &other, edits) > edits) continue;
        likelihoods[found] = own & ~list->letter_sets[id] ? stray : 1;
        ids[found++] = id;
    }
    return found;
}

int64_t gv_word_forms(const gv_word_list *list, const uint8_t *word, int64_t length, int shortest_stem,
                      int longest_ending, int32_t most, int32_t *ids, int32_t *stems) {
    characters given, other;
    decode(word, length, &given);
    shortest_stem = GV_MAX(GV_MAX(shortest_stem, GV_STEM_LETTERS), given.length - longest_ending);
    const uint64_t needed = letter_set(&given, GV_MIN(shortest_stem, given.length));
    const int32_t *group = list->group_bounds + group_of(&given, GV_BY_STEM, given.length);
    int32_t taken[GV_MAX_LETTERS] = {0};
    int64_t found = 0;
    for (const int32_t *id = list->grouped + group[0]; id < end_of(list, group); id++) {
        const int longer = GV_MAX(given.length, list->lengths[*id]);
        if (needed & ~list->letter_sets[*id] || longer == GV_MAX_LETTERS) continue;
        decode_listed(list, *id, &other);
        const int stem = common_start(&given, &other);
        /* A word that is equal counts however short it is. */
        const int least = GV_MIN(GV_MAX(shortest_stem, longer - longest_ending), longer);
        if (stem < least || taken[stem] >= most) continue;
        for (int shared = least; shared <= stem; shared++) taken[shared]++;
        stems[found] = stem;
        ids[found++] = *id;
    }
    return found;
}
