/* Reads a sentence as the ids of a table's words, finding the forms in which the table knows them. */
#ifndef GV_WORD_FORMS_H
#define GV_WORD_FORMS_H

#include "text/letters.h"
#include "text/table.h"

/* One thread's state. The caller sets the first five fields, zeroes the rest, and frees `scratch`. */
typedef struct {
    const gv_table *table;
    const gv_letters *letters;
    const uint8_t *end; /* memory up to here may be read */
    int32_t *next_id;
    uint8_t *next_unknown; /* unless NULL, an unknown word is packed here and has the id GV_UNKNOWN */
    int64_t unknown;
    uint8_t *scratch; /* from malloc, since most jobs need only a few bytes */
    int64_t room;
} gv_reader;

/* Writes at most one id, and two bytes of unknown words, for each byte of the sentence and its end.

   With `forgiving`, a token that is unknown as written is read from the left, each time as the
   longest form that is known: first with the most words in it, then with its symbols, then in its
   own case, and then with the most punctuation around it. Punctuation that is left over is dropped.
   An emoji is a word of its own wherever it stands. */
gv_status gv_read_sentence(gv_reader *reader, gv_span sentence, gv_rule rule, int forgiving);

#endif
