#include "vectors/subwords.h"

enum { NARROWEST = 3, WIDEST = 6 };
enum { WORD_START = 0x110000, WORD_END }; /* past the last code point */

static int width_of(uint32_t code) {
    if (code < 0x3040 || code >= WORD_START) return 1;
    if (code < 0x3100) return 2;                      /* kana */
    if (code >= 0x3400 && code < 0xA4D0) return 3;    /* ideographs, and Yi */
    if (code >= 0xAC00 && code < 0xFB00) return 3;    /* Hangul, and more ideographs */
    return code >= 0x1F300 && code < 0x40000 ? 3 : 1; /* emoji, and rare ideographs */
}

static int add_distinct(uint64_t *keys, int count, uint64_t key) {
    for (int i = 0; i < count; i++)
        if (keys[i] == key) return count;
    keys[count] = key;
    return count + 1;
}

static int ngram_keys(const uint32_t *word, int length, uint64_t *keys) {
    uint32_t marked[GV_MAX_SPELLING + 2] = {WORD_START};
    int count = 0;
    memcpy(marked + 1, word, sizeof *word * (size_t)length);
    marked[length + 1] = WORD_END;
    for (int start = 0; start <= length; start++) {
        uint64_t key = 0;
        for (int i = start, width = 0; i < length + 2 && (width += width_of(marked[i])) <= WIDEST; i++) {
            key = gv_mix(gv_mix(key + marked[i] + 1));
            if (width >= NARROWEST) count = add_distinct(keys, count, key);
        }
    }
    return count;
}

void gv_ngram_keys(const uint32_t *codes, const int64_t *bounds, int64_t count, uint64_t *keys,
                   int64_t *key_bounds) {
    key_bounds[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        const int length = (int)GV_MIN(bounds[i + 1] - bounds[i], GV_MAX_SPELLING);
        key_bounds[i + 1] = key_bounds[i] + ngram_keys(codes + bounds[i], length, keys + key_bounds[i]);
    }
}

GV_INLINE int continues_character(uint8_t byte) { return (byte & 0xC0) == 0x80; }

void gv_fasttext_buckets(const uint8_t *text, const int64_t *bounds, int64_t count, int shortest, int longest,
                         int32_t buckets, int32_t *ids, int64_t *id_bounds) {
    int64_t found = id_bounds[0] = 0;
    for (int64_t word = 0; word < count; word++) {
        const int64_t first = bounds[word], end = bounds[word + 1];
        for (int64_t start = first; start < end; start++) {
            if (continues_character(text[start])) continue;
            uint32_t hash = 2166136261u; /* FNV-1a, but of signed bytes */
            for (int64_t next = start, length = 1; next < end && length <= longest; length++) {
                do hash = (hash ^ (uint32_t)(int8_t)text[next++]) * 16777619u;
                while (next < end && continues_character(text[next]));
                if (length < shortest || (length == 1 && (start == first || next == end))) continue;
                if (ids) ids[found] = (int32_t)(hash % (uint32_t)buckets);
                found++;
            }
        }
        id_bounds[word + 1] = found;
    }
}
