/* Loops over a whole model. Its rows lie by side (words, then contexts), by block, and by row. */
#ifndef GV_PARAMETERS_H
#define GV_PARAMETERS_H

#include "matrix/tiles.h"

typedef struct {
    gv_layout layout;
    float *data;
    int64_t rows, stride; /* rows in a block, and floats in a row */
    int dim, bias;        /* a row's vector is its first `dim` floats; `bias` is the bias's place */
} gv_model;

/* A state of the generator PCG64, in halves: the low one first. */
typedef struct {
    uint64_t state[2], increment[2];
    uint64_t skip; /* 1 to leave out the first of the two floats that a step gives */
} gv_random;

/* Draws each row's vector and then its bias, evenly from -scale / 2 to scale / 2. They are the numbers
   that NumPy would draw. `starts` has a generator for each block of each side. */
gv_status gv_randomize(const gv_model *model, const gv_random *starts, float scale, int threads);

/* GV_BAD_DATA if any float is NaN or infinite. */
gv_status gv_check_finite(const gv_model *model, int threads);

/* Writes each word's two vectors, added, in the order of the words. */
gv_status gv_add_sides(const gv_model *model, int threads, float *sums);

#endif
