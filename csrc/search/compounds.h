/* Finds the runs of words that punctuation joins, such as Wi-Fi, 2.1.4 and C++. */
#ifndef GV_COMPOUNDS_H
#define GV_COMPOUNDS_H

#include "text/letters.h"

/* A longer run, such as an address on the web, is not one that anybody would type in another way. */
#define GV_MAX_COMPOUND_BYTES 40

/* The text ends in '\n'. Writes each compound and a space, keeps each '\n', and returns the length, which is
   at most twice the text's. A compound is words with one of - . / _ ' & : between each two, which is written
   only between digits, or ends in a letter and one or two of + and #. */
int64_t gv_compounds(const gv_letters *letters, const uint8_t *text, int64_t length, uint8_t *out);

#endif
