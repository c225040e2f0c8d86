#include "letters.h"

enum {
    CODE_POINT = 0x1FFFFF,
    CAPITAL_DOTTED_I = 0x130,
    DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2
};

/* Python has checked the text; a broken character only has to stay inside it. */
GV_INLINE uint32_t read_character(const uint8_t **text, const uint8_t *end) {
    uint32_t code = *(*text)++;
    if (code < 0x80) return code;
    int rest = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
    if (code < 0xC0 || end - *text < rest) return ' ';
    code &= 0x3Fu >> rest;
    while (rest--) code = code << 6 | (*(*text)++ & 0x3Fu);
    return code;
}

GV_INLINE uint8_t *write_character(uint8_t *out, uint32_t code) {
    if (code < 0x80) {
        *out++ = (uint8_t)code;
        return out;
    }
    int rest = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : 1;
    *out++ = (uint8_t)(0xFF80u >> rest | code >> 6 * rest);
    while (rest--) *out++ = (uint8_t)(0x80 | (code >> 6 * rest & 0x3F));
    return out;
}

GV_INLINE uint32_t entry_of(const gv_letters *letters, uint32_t code) {
    return code < letters->count ? letters->entries[code] : code;
}

static int cased_follows(const gv_letters *letters, const uint8_t *text, const uint8_t *end) {
    return text < end && entry_of(letters, read_character(&text, end)) & GV_CASED;
}

int64_t gv_lower(const gv_letters *letters, const uint8_t *text, int64_t length, int words_only,
                 uint8_t *out) {
    const gv_letters table = *letters;
    const uint8_t *end = text + length, *start = out;
    uint32_t previous = 0;
    while (text < end) {
        uint32_t code = read_character(&text, end), entry = entry_of(&table, code);
        int kept = !words_only | ((entry & GV_IN_WORD) != 0) | (code == '\n') | (code == '\r');
        uint32_t lower = (entry & CODE_POINT) * (uint32_t)kept + ' ' * (uint32_t)!kept;
        /* The two characters whose lower case is not one fixed character. */
        if (code == CAPITAL_DOTTED_I) {
            *out++ = 'i';
            lower = DOT_ABOVE;
        } else if (code == CAPITAL_SIGMA && previous & GV_CASED && !cased_follows(&table, text, end)) {
            lower = FINAL_SIGMA;
        }
        out = write_character(out, lower);
        previous = entry;
    }
    return out - start;
}
