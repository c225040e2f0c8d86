/* Chooses the cells of a tile that a pass visits, and deals them into batches. */

/* Rows are fetched this many cells ahead at most; fewer if they are long. */
enum { MAX_AHEAD = 32, FLOATS_AHEAD = 2048, FLOATS_IN_LINE = 16 };

/* The cells that a pass visits in a tile, in order, padded with weights of 0 to whole batches. */
typedef struct {
    gv_cell *cells;
    float *targets, *weights, *repeats;
    int64_t count;
} visits;

GV_INLINE lanes scaled_values(const gv_tile *tile, const gv_cell *cells) {
    return multiply(load_values(cells), load_scales(cells, tile->word_scales, tile->context_scales));
}

/* A cell with share p is chosen whenever phase + pass * p passes a whole number, so its visits
   are evenly spaced. Phases step by the golden ratio, which spreads each pass's choice evenly
   over the cells of a word. */
GV_INLINE int64_t choose_cells(const gv_step *step, const gv_tile *tile, gv_cell *chosen, int scaled) {
    static const float lane_numbers[GV_BATCH] = {0, 1, 2, 3, 4, 5, 6, 7};
    const uint32_t golden = 0x9E3779B9;
    const gv_tile own = *tile;
    const lanes offsets = fraction(multiply(load(lane_numbers), splat(0.61803399f)));
    const lanes full_bits = bits_as_number(splat(step->full_count));
    const lanes alpha = splat(step->alpha), pass = splat((float)step->pass_number);
    uint32_t phase = (uint32_t)gv_mix(gv_mix(step->seed) + own.number);
    gv_cell *out = chosen, last[GV_BATCH] = {{0, 0, 0}};
    for (int64_t start = 0; start < own.count; start += GV_BATCH, phase += GV_BATCH * golden) {
        const gv_cell *cells = own.cells + start;
        if (own.count - start < GV_BATCH)
            cells = memcpy(last, cells, (size_t)(own.count - start) * sizeof *cells);
        GV_PREFETCH((const void *)((uintptr_t)cells + 2048));
        lanes share = rough_share(scaled ? scaled_values(&own, cells) : load_values(cells), full_bits, alpha);
        lanes phases = add(offsets, splat(gv_bits_float(FLOAT_ONE_BITS | phase >> 9)));
        out = copy_where_less(out, cells, fraction(multiply_add(share, pass, phases)), share);
    }
    while (out > chosen && out[-1].value == 0) out--;
    return out - chosen;
}

/* Cells are sorted by word. Each lane takes an eighth of them, so that a batch seldom holds a word
   twice, yet a word's row stays in cache from one batch to the next. With `stagger`, each starts one cell
   later than the last, or in a full tile all would be at the same context. */
static void deal_cells(const gv_cell *cells, visits *plan, int stagger) {
    const int64_t count = plan->count, batches = (count + GV_BATCH - 1) / GV_BATCH;
    const int64_t short_lanes_from = count - (batches - 1) * GV_BATCH;
    for (int lane = 0; lane < GV_BATCH; lane++) {
        const int64_t length = batches - (lane >= short_lanes_from),
                      skipped = stagger && length ? lane % length : 0;
        gv_cell *place = plan->cells + lane;
        for (int64_t i = skipped; i < length; i++, place += GV_BATCH) *place = cells[i];
        for (int64_t i = 0; i < skipped; i++, place += GV_BATCH) *place = cells[i];
        cells += length;
    }
}

static void count_repeats(const visits *plan) {
    for (int64_t i = plan->count; i % GV_BATCH; i++) plan->cells[i] = (gv_cell){UINT16_MAX, UINT16_MAX, 0};
    for (int64_t i = 0; i < plan->count; i += GV_BATCH)
        store(plan->repeats + i, most_repeats(plan->cells + i));
}

static void weigh_for_glove(const gv_step *step, const visits *plan) {
    const lanes log_x_max = logarithm(splat(step->x_max)), alpha = splat(step->alpha);
    const lanes full_bits = bits_as_number(splat(step->full_count));
    for (int64_t i = 0; i < plan->count; i += GV_BATCH)
        store(plan->targets + i, logarithm(load_values(plan->cells + i)));
    for (int64_t i = 0; i < plan->count; i += GV_BATCH) {
        lanes weight =
            exponential(multiply(alpha, minimum(subtract(load(plan->targets + i), log_x_max), splat(0))));
        if (step->full_count > 0)
            weight = divide(weight, rough_share(load_values(plan->cells + i), full_bits, alpha));
        store(plan->weights + i, weight);
    }
}

static void weigh_for_contrast(const gv_step *step, const gv_tile *tile, const visits *plan) {
    const lanes full_bits = bits_as_number(splat(step->full_count)), alpha = splat(step->alpha);
    for (int64_t i = 0; i < plan->count; i += GV_BATCH) {
        lanes values = scaled_values(tile, plan->cells + i);
        lanes weight =
            divide(multiply(values, splat(step->weight_scale)), rough_share(values, full_bits, alpha));
        store(plan->weights + i, minimum(weight, splat(step->max_weight)));
    }
}

/* `scratch` has room for twice `room` cells, and then three times `room` floats. */
static visits plan_visits(const gv_step *step, const gv_tile *tile, gv_cell *scratch, int64_t room) {
    const int contrastive = step->objective == GV_CONTRASTIVE, sampled = step->full_count > 0;
    float *floats = (float *)(scratch + 2 * room);
    visits plan = {scratch + room, floats, floats + room, floats + 2 * room, tile->count};
    if (sampled)
        plan.count =
            contrastive ? choose_cells(step, tile, scratch, 1) : choose_cells(step, tile, scratch, 0);
    if (!plan.count) return plan;
    deal_cells(sampled ? scratch : tile->cells, &plan, step->method != GV_REFERENCE);
    if (!contrastive && step->method == GV_FAST) count_repeats(&plan);
    /* More cells, to fill the last batch and for the loops that fetch ahead. */
    for (int i = 0; i < GV_BATCH + MAX_AHEAD; i++) plan.cells[plan.count + i] = plan.cells[0];
    if (contrastive) weigh_for_contrast(step, tile, &plan);
    else weigh_for_glove(step, &plan);
    for (int64_t i = plan.count; i % GV_BATCH; i++) plan.weights[i] = 0;
    return plan;
}

GV_INLINE void prefetch_rows(const gv_tile *tile, gv_cell cell, int64_t stride, int length) {
    for (int k = 0; k < length; k += FLOATS_IN_LINE) {
        GV_PREFETCH(tile->words + cell.word * stride + k);
        GV_PREFETCH(tile->contexts + cell.context * stride + k);
    }
}

/* Fetches a coming row a line at a time while another is worked on, for `k` from 0 to the width.
   A burst of fetches would stall, and the first cache is too small for two batches of long rows. */
GV_INLINE void fetch_along(const float *coming, int k) {
    if (k % FLOATS_IN_LINE == 0) GV_PREFETCH_FAR(coming + k);
}

/* The next tile of a strip follows this one in memory. Fetching a stretch of it with each batch lets
   its cells be scanned without a wait. */
GV_INLINE uintptr_t fetch_cells(uintptr_t next, int64_t lines) {
    for (; lines--; next += 64) GV_PREFETCH_FAR((const void *)next);
    return next;
}
