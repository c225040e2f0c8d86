/* The per-token loops of sentence embedding: split and look up, then accumulate. */
#ifndef GV_SENTENCES_H
#define GV_SENTENCES_H

#include "kernel.h"
#include "letters.h"
#include "table.h"

/* Sentence i is text[bounds[i]] up to text[bounds[i + 1]], less one last byte. */
typedef struct {
    const uint8_t *text;
    const int64_t *bounds;
    int64_t count;
    gv_rule rule;
    int forgiving; /* an unknown token is tried in lower case, and then as words */
} gv_sentences;

/* Writes the ids of the known tokens, at most one for each byte of text, and count + 1 bounds of
   the sentences among them. Also writes how many tokens were unknown. */
gv_status gv_look_up(const gv_table *table, const gv_letters *letters, const gv_sentences *sentences,
                     int threads, int32_t *ids, int64_t *id_bounds, int64_t *unknown);

/* Writes for each sentence the mean of its weighted rows, or zeros. */
gv_status gv_average(const gv_kernel *kernel, const gv_rows *rows, const int32_t *ids,
                     const int64_t *id_bounds, int64_t count, int threads, float *means);

#endif
