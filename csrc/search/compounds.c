#include "search/compounds.h"

GV_INLINE int is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }

GV_INLINE int is_link(uint32_t code) { return code && code < 0x80 && strchr("-./_'&:", (int)code); }

static int starts_word(const gv_letters *letters, const uint8_t *text, const uint8_t *end) {
    return text < end && gv_read_entry(letters, &text, end) & GV_IN_WORD;
}

/* The length of a C++'s or a C#'s signs at `text`, or 0. */
static int signs_at(const uint8_t *text, const uint8_t *end) {
    int count = 0;
    while (count < 3 && text + count < end && (text[count] == '+' || text[count] == '#')) count++;
    return count < 3 && !is_digit(text[-1]) ? count : 0;
}

int64_t gv_compounds(const gv_letters *letters, const uint8_t *text, int64_t length, uint8_t *out) {
    const uint8_t *end = text + length, *start = out, *word = text;
    uint8_t *run = out; /* the words before this one that are linked to it lie from here to `out` */
    while (text < end) {
        const uint8_t *gap = text;
        const uint32_t entry = gv_read_entry(letters, &text, end), code = entry & GV_CODE_POINT;
        if (entry & (GV_IN_WORD | GV_INVISIBLE)) continue;
        if (gap > word && (code != ' ' || out > run)) {
            const int goes_on = is_link(code) && starts_word(letters, text, end);
            int signs = signs_at(gap, end);
            if (signs && starts_word(letters, gap + signs, end) && !is_digit(gap[signs])) signs = 0; /* a+b */
            if (goes_on || signs || out > run) {
                memcpy(out, word, (size_t)(gap - word + signs));
                out += gap - word + signs;
                if (goes_on && is_digit(gap[-1]) && is_digit(*text)) *out++ = (uint8_t)code;
            }
            if (!goes_on && out > run) {
                if (out - run > GV_MAX_COMPOUND_BYTES) out = run;
                *out++ = ' ';
                run = out;
            }
        }
        if (code == '\n') {
            *out++ = '\n';
            run = out;
        }
        word = text;
    }
    return run - start;
}
