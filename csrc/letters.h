/* Lower-cases UTF-8 text by a character table that Python builds from its Unicode database. */
#ifndef GV_LETTERS_H
#define GV_LETTERS_H

#include "common.h"

/* An entry of the table is a character's lower-case code point, with these flags. */
#define GV_IN_WORD 0x40000000
#define GV_CASED 0x20000000

typedef struct {
    const uint32_t *entries;
    int64_t count; /* at least 128; later characters stand for themselves, outside words */
} gv_letters;

/* Lower case takes at most 3 bytes for every 2. */
#define GV_LOWER_BYTES(length) ((length) + (length) / 2 + 4)

/* Writes the text in lower case and returns its length. With `words_only`, each character
   outside words becomes a space, except CR and LF. */
int64_t gv_lower(const gv_letters *letters, const uint8_t *text, int64_t length, int words_only,
                 uint8_t *out);

#endif
