/* Stanford's step, a cell at a time. */

GV_INLINE lanes products(const float *word, const float *context, int width) {
    lanes even = multiply(load(word), load(context)), odd = splat(0);
    int k = GV_BATCH;
    for (; k + GV_BATCH < width; k += 2 * GV_BATCH) {
        odd = multiply_add(load(word + k), load(context + k), odd);
        even = multiply_add(load(word + k + GV_BATCH), load(context + k + GV_BATCH), even);
    }
    if (k < width) odd = multiply_add(load(word + k), load(context + k), odd);
    return add(even, odd);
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

static double run_reference(const gv_step *settings, const visits *plan) {
    const gv_step step = *settings;
    double loss = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        float *word = plan->words[i], *context = plan->contexts[i];
        prefetch_rows(plan, i + 4, step.stride);
        float biases = word[step.extras + GV_BIAS] + context[step.extras + GV_BIAS];
        float error = total(products(word, context, step.width)) + (biases - plan->targets[i]);
        float gradient = plan->weights[i] * error;
        loss += gradient * error;
        for (int k = 0; k < step.width; k += GV_BATCH) {
            lanes w = load(word + k), c = load(context + k);
            step_components(&step, word + k, w, multiply(splat(gradient), c));
            step_components(&step, context + k, c, multiply(splat(gradient), w));
        }
        step_bias(word + step.extras, gradient);
        step_bias(context + step.extras, gradient);
    }
    return loss / 2;
}
