/* Spares a decoder the plain ASCII of a text, in which it could find no fault. */
#ifndef GV_ASCII_H
#define GV_ASCII_H

#include "runtime/common.h"

/* Copies the text with some stretches of ASCII cut down to a space, and returns the new length.
   Every NUL, LF and fault in the UTF-8 is still there, in the same order. */
int64_t gv_thin_ascii(const uint8_t *text, int64_t length, uint8_t *out);

#endif
