/* The lane operations of lanes.h as plain loops, which compilers turn into SSE2 or NEON. */
#include <math.h>

#include "kernel.h"

#define GV_LANES 8
typedef struct {
    float at[GV_LANES];
} lanes;
#include "lanes.h"

#define EACH_LANE(expression)                                                                                \
    lanes result;                                                                                            \
    for (int i = 0; i < GV_LANES; i++) result.at[i] = (expression);                                          \
    return result

GV_INLINE lanes splat(float value) { EACH_LANE(value); }
GV_INLINE lanes load(const float *source) { EACH_LANE(source[i]); }
GV_INLINE lanes add(lanes a, lanes b) { EACH_LANE(a.at[i] + b.at[i]); }
GV_INLINE lanes subtract(lanes a, lanes b) { EACH_LANE(a.at[i] - b.at[i]); }
GV_INLINE lanes multiply(lanes a, lanes b) { EACH_LANE(a.at[i] * b.at[i]); }
GV_INLINE lanes divide(lanes a, lanes b) { EACH_LANE(a.at[i] / b.at[i]); }
GV_INLINE lanes multiply_add(lanes a, lanes b, lanes c) { EACH_LANE(a.at[i] * b.at[i] + c.at[i]); }
GV_INLINE lanes minimum(lanes a, lanes b) { EACH_LANE(GV_MIN(a.at[i], b.at[i])); }
GV_INLINE lanes maximum(lanes a, lanes b) { EACH_LANE(GV_MAX(a.at[i], b.at[i])); }
GV_INLINE lanes root(lanes a) { EACH_LANE(sqrtf(a.at[i])); }
GV_INLINE lanes whole_part(lanes a) { EACH_LANE((float)(int32_t)a.at[i]); }
GV_INLINE lanes bits_as_number(lanes a) { EACH_LANE((float)(int32_t)gv_float_bits(a.at[i])); }
GV_INLINE lanes number_as_bits(lanes a) { EACH_LANE(gv_bits_float((uint32_t)(int32_t)a.at[i])); }
GV_INLINE lanes keep_bits(lanes a, uint32_t mask) { EACH_LANE(gv_bits_float(gv_float_bits(a.at[i]) & mask)); }
GV_INLINE lanes set_bits(lanes a, uint32_t mask) { EACH_LANE(gv_bits_float(gv_float_bits(a.at[i]) | mask)); }
GV_INLINE lanes load_values(const gv_cell *cells) { EACH_LANE(cells[i].value); }

GV_INLINE lanes load_scales(const gv_cell *cells, const float *word_scales, const float *context_scales) {
    EACH_LANE(word_scales[cells[i].word] * context_scales[cells[i].context]);
}

GV_INLINE void store(float *target, lanes a) {
    for (int i = 0; i < GV_LANES; i++) target[i] = a.at[i];
}

GV_INLINE float total(lanes a) {
    return ((a.at[0] + a.at[4]) + (a.at[2] + a.at[6])) + ((a.at[1] + a.at[5]) + (a.at[3] + a.at[7]));
}

GV_INLINE lanes totals(const lanes *each) { EACH_LANE(total(each[i])); }

GV_INLINE void load_extras(float *const *rows, int offset, lanes *extras) {
    for (int i = 0; i < GV_LANES; i++)
        for (int k = 0; k < GV_UNUSED; k++) extras[k].at[i] = rows[i][offset + k];
}

GV_INLINE void add_to_extras(float *const *rows, int offset, const lanes *changes) {
    for (int i = 0; i < GV_LANES; i++)
        for (int k = 0; k < GV_UNUSED; k++) rows[i][offset + k] += changes[k].at[i];
}

GV_INLINE gv_cell *copy_where_less(gv_cell *out, const gv_cell *cells, lanes a, lanes b) {
    for (int i = 0; i < GV_LANES; i++) {
        *out = cells[i];
        out += a.at[i] < b.at[i];
    }
    return out;
}

#include "kernel_loops.h"

const gv_kernel gv_portable_kernel = {"portable", run_tile, sum_rows};
