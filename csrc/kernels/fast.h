/* The fast solver's step on GloVe's objective. docs/architecture.md has its formulas. */

/* Several cells are taken together, since each sum would otherwise wait on its own last term. */
enum { TOGETHER = 2 };

/* For each cell, the lanes of w.c, and of |w + c|^2, which costs less than |w|^2 and |c|^2. */
GV_INLINE void products_and_squares(float *const *words, float *const *contexts, int width, wide *dots,
                                    wide *squares) {
    wide product[TOGETHER], square[TOGETHER];
    for (int i = 0; i < TOGETHER; i++) product[i] = square[i] = wide_splat(0);
    GV_ALONG_ROW(width, {
        for (int i = 0; i < TOGETHER; i++) {
            wide w = wide_load(words[i] + k, n), c = wide_load(contexts[i] + k, n), sum = wide_add(w, c);
            product[i] = wide_multiply_add(w, c, product[i]);
            square[i] = wide_multiply_add(sum, sum, square[i]);
        }
    });
    for (int i = 0; i < TOGETHER; i++) dots[i] = product[i], squares[i] = square[i];
}

/* One side's share of a batch of fast steps: moves the extras, and writes the factors by which
   each row keeps itself and takes of the other side's row. */
GV_INLINE void step_side(const gv_step *step, float *const *rows, const lanes *extras, lanes gradient,
                         lanes weight, lanes safe_rate, lanes safe_bias_rate, float *keep, float *take) {
    lanes square = multiply(gradient, gradient), changes[GV_UNUSED];
    lanes squares = multiply_add(extras[GV_VECTOR_SQUARES], splat(step->damping), splat(1));
    lanes rate = minimum(divide(splat(step->rate), root(squares)), safe_rate);
    store(take, clamp(multiply(rate, subtract(splat(0), gradient)), step->clip));
    store(keep, multiply_add(multiply(rate, weight), splat(-step->decay), splat(1)));
    lanes bias_rate = divide(splat(step->bias_rate), root(add(extras[GV_BIAS_SQUARES], square)));
    changes[GV_BIAS] = multiply(subtract(splat(0), gradient), minimum(bias_rate, safe_bias_rate));
    changes[GV_BIAS_SQUARES] = changes[GV_VECTOR_SQUARES] = square;
    add_to_extras(rows, step->extras, changes);
}

/* Takes the errors of eight cells at once, then moves their rows. */
GV_INLINE double run_batches(const gv_step *settings, const gv_tile *tile, const visits plan, int width,
                             int learn) {
    const gv_step step = *settings;
    const int ahead = GV_MAX(GV_MIN(FLOATS_AHEAD / width, MAX_AHEAD), GV_BATCH);
    uintptr_t next_cells = (uintptr_t)(tile->cells + tile->count);
    const int64_t lines = GV_MIN(tile->count / plan.count, 16);
    double loss = 0;
    for (int i = 0; i < ahead; i++) prefetch_rows(&plan, i, width + GV_EXTRAS);
    for (int64_t start = 0; start < plan.count; start += GV_BATCH) {
        next_cells = fetch_cells(next_cells, lines);
        float *const *words = plan.words + start, *const *contexts = plan.contexts + start;
        wide dots[GV_BATCH], squares[GV_BATCH];
        lanes word_extras[GV_EXTRAS], context_extras[GV_EXTRAS];
        for (int i = 0; i < GV_BATCH; i += TOGETHER)
            products_and_squares(words + i, contexts + i, width, dots + i, squares + i);
        load_extras(words, step.extras, word_extras);
        load_extras(contexts, step.extras, context_extras);
        lanes biases = add(word_extras[GV_BIAS], context_extras[GV_BIAS]);
        lanes dot = wide_totals(dots), error = add(dot, subtract(biases, load(plan.targets + start)));
        lanes weight = load(plan.weights + start);
        loss += total(multiply(multiply(weight, error), error));
        if (!learn) continue;

        float word_keep[GV_BATCH], word_take[GV_BATCH], context_keep[GV_BATCH], context_take[GV_BATCH];
        weight = multiply(weight, splat(step.weight_scale));
        lanes gradient = multiply(weight, error);
        /* A faster step would overshoot the cell's target, and rows could then feed each other's growth.
           A row that stands in the batch several times takes as many steps on errors taken at once. */
        lanes load_on_row = maximum(multiply(weight, load(plan.repeats + start)), splat(1e-9f));
        lanes norms = maximum(multiply_add(dot, splat(-2), wide_totals(squares)), splat(1));
        lanes safe_rate = divide(splat(step.reach), multiply(load_on_row, norms));
        lanes safe_bias_rate = divide(splat(step.bias_reach), load_on_row);
        step_side(&step, words, word_extras, gradient, weight, safe_rate, safe_bias_rate, word_keep,
                  word_take);
        step_side(&step, contexts, context_extras, gradient, weight, safe_rate, safe_bias_rate, context_keep,
                  context_take);
        for (int i = 0; i < GV_BATCH; i++) {
            float *word = words[i], *context = contexts[i];
            const wide keep_w = wide_splat(word_keep[i]), take_c = wide_splat(word_take[i]);
            const wide keep_c = wide_splat(context_keep[i]), take_w = wide_splat(context_take[i]);
            const float *next_word = words[i + ahead], *next_context = contexts[i + ahead];
            GV_ALONG_ROW(width, {
                fetch_along(next_word, k);
                fetch_along(next_context, k);
                wide w = wide_load(word + k, n), c = wide_load(context + k, n);
                wide_store(word + k, n, wide_multiply_add(take_c, c, wide_multiply(keep_w, w)));
                wide_store(context + k, n, wide_multiply_add(take_w, w, wide_multiply(keep_c, c)));
            });
            fetch_along(next_word, width);
            fetch_along(next_context, width);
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
