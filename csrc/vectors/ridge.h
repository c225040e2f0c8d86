/* Sparse ridge regression: fits a row to each feature, so that an example's features add up to its target.
   For subwords these are the n-grams of a word, and in distilling the words of a text. */
#ifndef GV_RIDGE_H
#define GV_RIDGE_H

#include "kernels/kernel.h"

/* Each job solves this many columns. It holds as many floats for each feature and each example. */
#define GV_FIT_COLUMNS 16

/* Example i has the distinct features from ids[bounds[i]] up to ids[bounds[i + 1]]. Its prediction is
   the sum of their rows times their `values`, whose squares add up to 1; NULL stands for equal ones.
   Its target is scales[i] * targets[i] - centre. The sum to minimise has each example's squared
   error over ridges[i], and each row's squared distance from where it starts. */
typedef struct gv_ridge_problem {
    const int32_t *ids;
    const int64_t *bounds;
    const float *values, *targets, *scales, *centre, *ridges;
    int64_t examples, features, dim;
    const int32_t *order; /* the example of each visit */
    int64_t visits;
} gv_ridge_problem;

/* Updates some columns of the features' rows, which `rows` holds as a matrix of that width. The method
   is coordinate descent on the dual problem, in which no column depends on another. */
gv_status gv_fit_ridge(const gv_kernel *kernel, const gv_ridge_problem *problem, int64_t first_column,
                       int64_t column_count, int threads, float *rows);

#endif
