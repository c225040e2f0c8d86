/* A concordance lists the uses of each word, a line for each, with the words around it. */
#ifndef GV_CONCORDANCE_H
#define GV_CONCORDANCE_H

#include "runtime/common.h"

#define GV_SPAN 5 /* the neighbours on each side of a use */

typedef struct {
    int32_t document;
    int32_t neighbours[2 * GV_SPAN]; /* in the text's order; negative beyond the document's ends */
} gv_line;

/* One word's part in a pass over a corpus. */
typedef struct {
    double share;      /* of its documents, which a hash of their numbers picks */
    int64_t next_line; /* where its next use goes */
    int32_t document;  /* the last that it was in */
    int32_t uses_left; /* that may still come from there */
} gv_cursor;

typedef struct {
    gv_cursor *cursors; /* of the words from `first_word` on */
    int32_t first_word, words;
    int32_t most_uses; /* of a word from one document */
    int32_t document;  /* the present one's number, which starts above any cursor's */
    gv_line *lines;    /* or NULL, to move the cursors and write nothing */
    int64_t line_count;
} gv_concordance;

/* Lists the uses among `count` ids. The first and last GV_SPAN of them serve only as neighbours. */
gv_status gv_list_uses(gv_concordance *concordance, const int32_t *ids, int64_t count);

#endif
