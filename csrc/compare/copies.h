/* Keeps repeated passages, such as reposts, quotations and signatures, from counting more than once. */
#ifndef GV_COPIES_H
#define GV_COPIES_H

#include "compare/concordance.h"

/* Two uses of a word are copies if their first GV_SPAN neighbours are the same, or their last.
   Of the copies, it keeps those of the document whose uses have the least hash, once in each corpus.
   That choice is blind to the corpus and to the order of documents, so it favours neither corpus.

   The first counts[0] lines are of the first corpus, and the next counts[1] of the second. The kept
   lines move to the front, in their order, and the counts become theirs. */
gv_status gv_drop_copies(gv_line *lines, int64_t counts[2]);

/* Where the document of line `start` ends, at `stop` at the latest. */
GV_INLINE int64_t gv_document_end(const gv_line *lines, int64_t start, int64_t stop) {
    int64_t end = start + 1;
    while (end < stop && lines[end].document == lines[start].document) end++;
    return end;
}

#endif
