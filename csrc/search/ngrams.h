/* Counts a query's character n-grams in a few documents. */
#ifndef GV_SEARCH_NGRAMS_H
#define GV_SEARCH_NGRAMS_H

#include "runtime/common.h"

#define GV_MAX_GRAM_SIZE 4

/* `text` is UTF-8: a line for the query, and then one for each document. Spaces are skipped, so an
   n-gram may span two words. `counts` must be zeros. It has a line of `columns` for each document,
   where a column stands for each distinct n-gram of the query, in order. `lengths` gets the
   documents' numbers of characters. */
gv_status gv_count_query_ngrams(const uint8_t *text, int64_t length, int size, int64_t documents,
                                int64_t columns, int32_t *counts, int32_t *lengths);

#endif
