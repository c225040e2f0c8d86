#include "text/letters.h"

enum { DOT_ABOVE = 0x307, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2 };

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

static uint32_t next_entry(const gv_letters *letters, const uint8_t *text, const uint8_t *end) {
    return text < end ? gv_read_entry(letters, &text, end) : 0;
}

uint32_t gv_flags_beyond_ascii(const gv_letters *letters, const uint8_t *text, int64_t length) {
    uint32_t flags = 0;
    for (const uint8_t *end = text + length; text < end;) {
        /* The last load overlaps the one before, which saves stepping through the tail. */
        const uint8_t *eight = length < 8 ? NULL : end - text < 8 ? end - 8 : text;
        if (eight && !(gv_load64(eight) & 0x8080808080808080u)) text = eight + 8;
        else if (*text < 0x80) text++;
        else flags |= gv_read_entry(letters, &text, end);
    }
    return flags;
}

int64_t gv_normalize(const gv_letters *letters, const uint8_t *text, int64_t length, gv_style style,
                     uint8_t *out) {
    const gv_letters table = *letters;
    const uint8_t *end = text + length, *start = out;
    uint32_t previous = 0;
    while (text < end) {
        uint32_t code = gv_read_character(&text, end), entry = gv_entry_of(&table, code);
        /* The characters whose fate depends on their neighbours. */
        if (entry & GV_INVISIBLE) {
            if (!(entry & GV_JOINER && previous & next_entry(letters, text, end) & GV_IN_WORD)) continue;
            entry |= GV_IN_WORD;
        } else if (entry & GV_MARK) {
            if (code == DOT_ABOVE && (previous & GV_CODE_POINT) == 'i') continue;
            if (!(previous & GV_IN_WORD)) entry &= ~(uint32_t)GV_IN_WORD;
        } else if (code == CAPITAL_SIGMA && previous & ~next_entry(letters, text, end) & GV_CASED) {
            entry = (entry & ~(uint32_t)GV_CODE_POINT) | FINAL_SIGMA;
        }
        uint32_t kept =
            (style != GV_WORDS_ONLY) | ((entry & GV_IN_WORD) != 0) | (code == '\n') | (code == '\r');
        uint32_t plain = style == GV_KEEP_CASE && entry & GV_CAPITAL ? code : entry & GV_CODE_POINT;
        out = write_character(out, plain * kept + ' ' * !kept);
        previous = entry;
    }
    return out - start;
}
