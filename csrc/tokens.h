/* Turns text into a stream of token ids. */
#ifndef GV_TOKENS_H
#define GV_TOKENS_H

#include "letters.h"
#include "table.h"

#define GV_BREAK (-1) /* the id that stands between documents */
#define GV_MAX_TOKEN_BYTES 10000
#define GV_PIECES 64

/* One thread's share of a text. */
typedef struct {
    const uint8_t *text;
    int64_t length, id_count, unknown_count, too_long;
    gv_buffer lowered, ids, unknown;
} gv_piece;

/* All zeros is a tokenizer that has seen nothing. */
typedef struct {
    gv_table table;
    gv_piece pieces[GV_PIECES];
    int64_t too_long; /* tokens dropped for their length */
} gv_tokenizer;

void gv_tokenizer_free(gv_tokenizer *tokenizer);

/* Writes at most `length` ids, and their number. With `learn`, new tokens join the table and
   all are counted; without it they are left out. The text must end between tokens. */
gv_status gv_tokenize(gv_tokenizer *tokenizer, const uint8_t *text, int64_t length, gv_rule rule,
                      const gv_letters *letters, int learn, int threads, int32_t *ids, int64_t *id_count);

/* Writes new_ids[id] for each id, leaving out GV_UNKNOWN and repeated breaks.
   Returns how many it wrote, or -1 for an id of `known` or more. */
int64_t gv_renumber(const int32_t *ids, int64_t count, const int32_t *new_ids, int64_t known, int32_t *out);

#endif
