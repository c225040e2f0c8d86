/* A matrix product that, unlike a BLAS library's, has the same bits on any number of threads. */
#ifndef GV_PRODUCT_H
#define GV_PRODUCT_H

#include "kernels/kernel.h"

/* Writes left (count x inner) times right (inner x width). */
gv_status gv_multiply(const gv_kernel *kernel, const float *left, const float *right, int64_t count,
                      int inner, int64_t width, int threads, float *product);

#endif
