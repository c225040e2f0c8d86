/* Weighted sums of rows. */

/* Sums `groups` lanes of columns over all the rows, in registers. */
GV_INLINE void sum_columns(const gv_rows *rows, int64_t first, int groups, const int32_t *ids, int count,
                           float scale, float *sum) {
    lanes sums[8];
    for (int k = 0; k < groups; k++) sums[k] = splat(0);
    for (int i = 0; i < count; i++) {
        const float *row = rows->data + ids[i] * rows->stride + first;
        for (int k = 0; k < groups; k += 2) /* the next call's columns */
            GV_PREFETCH((const void *)((uintptr_t)row + (size_t)(groups + k) * sizeof(lanes)));
        const lanes weight = splat(rows->weights ? rows->weights[ids[i]] : 1);
        for (int k = 0; k < groups; k++) sums[k] = multiply_add(weight, load(row + k * GV_BATCH), sums[k]);
    }
    for (int k = 0; k < groups; k++) store(sum + first + k * GV_BATCH, multiply(sums[k], splat(scale)));
}

static void sum_rows(const gv_rows *rows, const int32_t *ids, int count, float scale, float *sum) {
    const int64_t dim = rows->dim;
    int64_t k = 0;
    for (; k + 8 * GV_BATCH <= dim; k += 8 * GV_BATCH) sum_columns(rows, k, 8, ids, count, scale, sum);
    for (; k + 4 * GV_BATCH <= dim; k += 4 * GV_BATCH) sum_columns(rows, k, 4, ids, count, scale, sum);
    /* The last lanes overlap the ones before, and write the same numbers again. */
    for (; k < dim && dim >= GV_BATCH; k += GV_BATCH)
        sum_columns(rows, GV_MIN(k, dim - GV_BATCH), 1, ids, count, scale, sum);
    for (; k < dim; k++) {
        float column = 0;
        for (int i = 0; i < count; i++)
            column += (rows->weights ? rows->weights[ids[i]] : 1) * rows->data[ids[i] * rows->stride + k];
        sum[k] = column * scale;
    }
}
