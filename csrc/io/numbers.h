/* Rows of float32 to and from text, whatever the locale. The formats' rules are in Python. */
#ifndef GV_NUMBERS_H
#define GV_NUMBERS_H

#include "runtime/common.h"

/* The most bytes that a number and the space before it take. */
#define GV_NUMBER_BYTES 16

/* Line i is text[bounds[i]] up to text[bounds[i + 1]]. Where it is one field and then exactly `dim`
   finite numbers, set apart by spaces or tabs, writes row i and the length of that first field.
   For any other line the length is -1. */
gv_status gv_parse_rows(const uint8_t *text, const int64_t *bounds, int64_t lines, int64_t dim, int threads,
                        float *rows, int64_t *label_lengths);

/* Writes each row as a line: its label, then its numbers, each after a space. Labels lie in
   `labels` as lines do above, each with one last byte that is left out. `digits` is the most
   significant digits, 1 to 9, and fewer are used where they read back as the same float. `out` has
   room for the labels and GV_NUMBER_BYTES for each number, and GV_NUMBER_BYTES more for each row.
   A number that is not finite is GV_BAD_DATA. */
gv_status gv_format_rows(const uint8_t *labels, const int64_t *bounds, const float *rows, int64_t count,
                         int64_t dim, int digits, int threads, uint8_t *out, int64_t *length);

#endif
