/* The kernel's loops, written once on the lane operations of the file that includes them. */
#include "kernel_math.h"

_Static_assert(GV_BATCH == GV_LANES, "each cell of a batch takes one lane");
_Static_assert(GV_ROW_MULTIPLE % GV_LANES == 0, "a row is whole lanes");

/* Rows are fetched this many cells ahead at most; fewer if long, so that they stay in the L1 cache. */
enum { MAX_AHEAD = 32, FLOATS_AHEAD = 2048 };

/* The cells that an epoch visits in a tile, in order, padded with weights of 0 to whole batches. */
typedef struct {
    gv_cell *cells;
    float *targets, *weights;
    int64_t count;
} visits;

/* A cell with share p is chosen whenever phase + epoch * p passes a whole number, so its visits
   are evenly spaced. Phases step by the golden ratio, which spreads each epoch's choice evenly
   over the cells of a word. */
static int64_t choose_cells(const gv_step *step, const gv_tile *tile, gv_cell *chosen) {
    static const float lane_numbers[GV_BATCH] = {0, 1, 2, 3, 4, 5, 6, 7};
    const uint32_t golden = 0x9E3779B9;
    const lanes offsets = fraction(multiply(load(lane_numbers), splat(0.61803399f)));
    const lanes full_bits = bits_as_number(splat(step->full_count));
    const lanes alpha = splat(step->alpha), epoch = splat((float)step->epoch);
    uint32_t phase = (uint32_t)gv_mix(gv_mix(step->seed) + tile->number);
    gv_cell *out = chosen, last[GV_BATCH] = {{0, 0, 0}};
    for (int64_t start = 0, count = tile->count; start < count;
         start += GV_BATCH, phase += GV_BATCH * golden) {
        const gv_cell *cells = tile->cells + start;
        if (count - start < GV_BATCH) cells = memcpy(last, cells, (size_t)(count - start) * sizeof *cells);
        GV_PREFETCH((const void *)((uintptr_t)cells + 2048));
        lanes share = rough_share(load_values(cells), full_bits, alpha);
        lanes phases = add(offsets, splat(gv_bits_float(FLOAT_ONE_BITS | phase >> 9)));
        out = copy_where_less(out, cells, fraction(multiply_add(share, epoch, phases)), share);
    }
    while (out > chosen && out[-1].value == 0) out--;
    return out - chosen;
}

/* Cells are sorted by word. Each lane takes an eighth of them, so that a batch seldom holds a word
   twice, yet a word's row stays in cache from one batch to the next. */
static void plan_visits(const gv_step *step, const gv_cell *cells, int64_t count, visits *plan) {
    const int64_t batches = (count + GV_BATCH - 1) / GV_BATCH;
    const int64_t short_lanes_from = count - (batches - 1) * GV_BATCH;
    const gv_cell *first = cells;
    for (int lane = 0; lane < GV_BATCH; lane++) {
        int64_t length = batches - (lane >= short_lanes_from);
        for (int64_t i = 0; i < length; i++) plan->cells[i * GV_BATCH + lane] = cells[i];
        cells += length;
    }
    /* More cells, for the loops that fetch ahead. */
    for (int64_t i = count; i < batches * GV_BATCH + MAX_AHEAD; i++) plan->cells[i] = *first;

    const lanes log_x_max = logarithm(splat(step->x_max)), alpha = splat(step->alpha);
    const lanes full_bits = bits_as_number(splat(step->full_count));
    for (int64_t i = 0; i < count; i += GV_BATCH)
        store(plan->targets + i, logarithm(load_values(plan->cells + i)));
    for (int64_t i = 0; i < count; i += GV_BATCH) {
        lanes weight =
            exponential(multiply(alpha, minimum(subtract(load(plan->targets + i), log_x_max), splat(0))));
        if (step->full_count > 0)
            weight = divide(weight, rough_share(load_values(plan->cells + i), full_bits, alpha));
        store(plan->weights + i, weight);
    }
    for (int64_t i = count; i < batches * GV_BATCH; i++) plan->weights[i] = 0;
    plan->count = count;
}

GV_INLINE lanes products(const float *word, const float *context, int width) {
    lanes even = multiply(load(word), load(context)), odd = splat(0);
    int k = GV_LANES;
    for (; k + GV_LANES < width; k += 2 * GV_LANES) {
        odd = multiply_add(load(word + k), load(context + k), odd);
        even = multiply_add(load(word + k + GV_LANES), load(context + k + GV_LANES), even);
    }
    if (k < width) odd = multiply_add(load(word + k), load(context + k), odd);
    return add(even, odd);
}

GV_INLINE void prefetch_rows(const gv_tile *tile, gv_cell cell, int64_t stride, int length) {
    for (int k = 0; k < length; k += 16) {
        GV_PREFETCH(tile->words + cell.word * stride + k);
        GV_PREFETCH(tile->contexts + cell.context * stride + k);
    }
}

/* The lanes of w.c, and of |w + c|^2, which costs less than |w|^2 and |c|^2. */
GV_INLINE void products_and_squares(const float *word, const float *context, int width, lanes *dot,
                                    lanes *squares) {
    lanes product = splat(0), square = splat(0);
    for (int k = 0; k < width; k += GV_LANES) {
        lanes w = load(word + k), c = load(context + k), sum = add(w, c);
        product = multiply_add(w, c, product);
        square = multiply_add(sum, sum, square);
    }
    *dot = product;
    *squares = square;
}

/* One side's share of a batch of fast steps: moves the extras, and writes the factors by which
   each row keeps itself and takes of the other side's row. */
GV_INLINE void step_side(const gv_step *step, float *const *rows, const lanes *extras, lanes gradient,
                         lanes weight, lanes safe_rate, float *keep, float *take) {
    lanes square = multiply(gradient, gradient), changes[GV_UNUSED];
    lanes squares = multiply_add(extras[GV_VECTOR_SQUARES], splat(step->damping), splat(1));
    lanes rate = minimum(divide(splat(step->rate), root(squares)), safe_rate);
    store(take, clamp(multiply(rate, subtract(splat(0), gradient)), step->clip));
    store(keep, multiply_add(multiply(rate, weight), splat(-step->decay), splat(1)));
    changes[GV_BIAS] =
        divide(multiply(gradient, splat(-step->bias_rate)), root(add(extras[GV_BIAS_SQUARES], square)));
    changes[GV_BIAS_SQUARES] = changes[GV_VECTOR_SQUARES] = square;
    add_to_extras(rows, step->extras, changes);
}

/* Takes the errors of eight cells at once, then moves their rows. */
GV_INLINE double run_batches(const gv_step *settings, const gv_tile *tile, const visits plan, int width,
                             int learn) {
    const gv_step step = *settings;
    const gv_tile blocks = *tile;
    const int ahead = GV_MAX(GV_MIN(FLOATS_AHEAD / width, MAX_AHEAD), GV_BATCH);
    double loss = 0;
    for (int i = 0; i < ahead; i++) prefetch_rows(&blocks, plan.cells[i], step.stride, width + GV_EXTRAS);
    for (int64_t start = 0; start < plan.count; start += GV_BATCH) {
        const gv_cell *cells = plan.cells + start;
        float *words[GV_BATCH], *contexts[GV_BATCH];
        lanes dots[GV_BATCH], squares[GV_BATCH], word_extras[GV_EXTRAS], context_extras[GV_EXTRAS];
        for (int i = 0; i < GV_BATCH; i++) {
            words[i] = blocks.words + (int64_t)cells[i].word * step.stride;
            contexts[i] = blocks.contexts + (int64_t)cells[i].context * step.stride;
            products_and_squares(words[i], contexts[i], width, dots + i, squares + i);
        }
        load_extras(words, step.extras, word_extras);
        load_extras(contexts, step.extras, context_extras);
        lanes biases = add(word_extras[GV_BIAS], context_extras[GV_BIAS]);
        lanes dot = totals(dots), error = add(dot, subtract(biases, load(plan.targets + start)));
        lanes weight = load(plan.weights + start);
        loss += total(multiply(multiply(weight, error), error));
        if (!learn) continue;

        float word_keep[GV_BATCH], word_take[GV_BATCH], context_keep[GV_BATCH], context_take[GV_BATCH];
        weight = multiply(weight, splat(step.weight_scale));
        lanes gradient = multiply(weight, error);
        /* A faster step would overshoot the cell's target, and rows could then feed each other's growth. */
        lanes norms = maximum(multiply_add(dot, splat(-2), totals(squares)), splat(1));
        lanes safe_rate = divide(splat(step.reach), maximum(multiply(weight, norms), splat(1e-9f)));
        step_side(&step, words, word_extras, gradient, weight, safe_rate, word_keep, word_take);
        step_side(&step, contexts, context_extras, gradient, weight, safe_rate, context_keep, context_take);
        for (int i = 0; i < GV_BATCH; i++) {
            float *word = words[i], *context = contexts[i];
            const lanes keep_w = splat(word_keep[i]), take_c = splat(word_take[i]);
            const lanes keep_c = splat(context_keep[i]), take_w = splat(context_take[i]);
            prefetch_rows(&blocks, cells[i + ahead], step.stride, width + GV_EXTRAS);
            for (int k = 0; k < width; k += GV_LANES) {
                lanes w = load(word + k), c = load(context + k);
                store(word + k, multiply_add(take_c, c, multiply(keep_w, w)));
                store(context + k, multiply_add(take_w, w, multiply(keep_c, c)));
            }
        }
    }
    return loss / 2;
}

/* The widths of dim 50 and 100 get loops of their own, unrolled. */
static double run_fast(const gv_step *step, const gv_tile *tile, const visits *plan) {
    if (step->width == 56) return run_batches(step, tile, *plan, 56, 1);
    if (step->width == 104) return run_batches(step, tile, *plan, 104, 1);
    return run_batches(step, tile, *plan, step->width, 1);
}

GV_INLINE void step_components(const gv_step *step, float *row, lanes current, lanes gradient) {
    lanes scaled = multiply(clamp(gradient, step->clip), splat(step->rate)),
          squares = load(row + step->width);
    store(row, subtract(current, divide(scaled, root(squares))));
    store(row + step->width, multiply_add(scaled, scaled, squares));
}

GV_INLINE void step_bias(float *extras, float gradient) {
    extras[GV_BIAS] -= gradient / sqrtf(extras[GV_BIAS_SQUARES]);
    extras[GV_BIAS_SQUARES] += gradient * gradient;
}

static double run_reference(const gv_step *settings, const gv_tile *tile, const visits *plan) {
    const gv_step step = *settings;
    double loss = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        float *word = tile->words + (int64_t)plan->cells[i].word * step.stride;
        float *context = tile->contexts + (int64_t)plan->cells[i].context * step.stride;
        prefetch_rows(tile, plan->cells[i + 4], step.stride, step.stride);
        float biases = word[step.extras + GV_BIAS] + context[step.extras + GV_BIAS];
        float error = total(products(word, context, step.width)) + (biases - plan->targets[i]);
        float gradient = plan->weights[i] * error;
        loss += gradient * error;
        for (int k = 0; k < step.width; k += GV_LANES) {
            lanes w = load(word + k), c = load(context + k);
            step_components(&step, word + k, w, multiply(splat(gradient), c));
            step_components(&step, context + k, c, multiply(splat(gradient), w));
        }
        step_bias(word + step.extras, gradient);
        step_bias(context + step.extras, gradient);
    }
    return loss / 2;
}

static gv_status run_tile(const gv_step *step, const gv_tile *tile, gv_buffer *scratch, double *loss) {
    const int64_t room = tile->count + GV_BATCH + MAX_AHEAD;
    if (gv_buffer_reserve(scratch, room * (int64_t)(2 * sizeof(gv_cell) + 2 * sizeof(float)), 0))
        return GV_NO_MEMORY;
    const gv_cell *cells = tile->cells;
    int64_t count = tile->count;
    if (step->full_count > 0) {
        count = choose_cells(step, tile, scratch->data);
        cells = scratch->data;
    }
    *loss = 0;
    if (!count) return GV_OK;
    visits plan = {(gv_cell *)scratch->data + room, NULL, NULL, 0};
    plan.targets = (float *)(plan.cells + room);
    plan.weights = plan.targets + room;
    plan_visits(step, cells, count, &plan);
    if (step->method == GV_FAST) *loss = run_fast(step, tile, &plan);
    else if (step->method == GV_REFERENCE) *loss = run_reference(step, tile, &plan);
    else *loss = run_batches(step, tile, plan, step->width, 0);
    return GV_OK;
}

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
        for (int k = 0; k < groups; k++) sums[k] = multiply_add(weight, load(row + k * GV_LANES), sums[k]);
    }
    for (int k = 0; k < groups; k++) store(sum + first + k * GV_LANES, multiply(sums[k], splat(scale)));
}

static void sum_rows(const gv_rows *rows, const int32_t *ids, int count, float scale, float *sum) {
    const int64_t dim = rows->dim;
    int64_t k = 0;
    for (; k + 8 * GV_LANES <= dim; k += 8 * GV_LANES) sum_columns(rows, k, 8, ids, count, scale, sum);
    for (; k + 4 * GV_LANES <= dim; k += 4 * GV_LANES) sum_columns(rows, k, 4, ids, count, scale, sum);
    /* The last lanes overlap the ones before, and write the same numbers again. */
    for (; k < dim && dim >= GV_LANES; k += GV_LANES)
        sum_columns(rows, GV_MIN(k, dim - GV_LANES), 1, ids, count, scale, sum);
    for (; k < dim; k++) {
        float column = 0;
        for (int i = 0; i < count; i++)
            column += (rows->weights ? rows->weights[ids[i]] : 1) * rows->data[ids[i] * rows->stride + k];
        sum[k] = column * scale;
    }
}
