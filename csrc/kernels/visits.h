/* Chooses the cells of a tile that a pass visits, and deals them into batches. */

/* Rows are fetched this many cells ahead at most; fewer if they are long. */
enum { MAX_AHEAD = 32, FLOATS_AHEAD = 2048 };

/* The cells that a pass visits in a tile, in order, padded with weights of 0 to whole batches. */
typedef struct {
    gv_cell *cells;
    float **words, **contexts; /* their rows, with MAX_AHEAD more for the loops that fetch ahead */
    float *targets, *weights, *repeats;
    int64_t count;
} visits;

GV_INLINE float scaled_value(const gv_tile *tile, const gv_cell *cell) {
    return cell->value * (tile->word_scales[cell->word] * tile->context_scales[cell->context]);
}

/* Cells are chosen a stretch at a time, in several short loops. In one long loop, each turn would be a
   chain of dependent instructions, of which a CPU can overlap only a few. A place in it fits a byte. */
enum { STRETCH = 256 };

/* For each eight bits, how many are set, and their places as the bytes of a number. */
#define COUNT(b) ((b) * 0x08040201u >> 3 & 0x11111111) * 0x11111111u >> 28
#define PLACE(b, i) (uint64_t)((b) >> i & 1) * i << 8 * (COUNT((b) & ((1 << i) - 1)))
#define PLACES(b)                                                                                            \
    PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | PLACE(b, 6) | PLACE(b, 7)
#define FOUR(f, b) f(b), f(b + 1), f(b + 2), f(b + 3)
#define SIXTEEN(f, b) FOUR(f, b), FOUR(f, b + 4), FOUR(f, b + 8), FOUR(f, b + 12)
#define SIXTY_FOUR(f, b) SIXTEEN(f, b), SIXTEEN(f, b + 16), SIXTEEN(f, b + 32), SIXTEEN(f, b + 48)
#define EVERY_BYTE(f) {SIXTY_FOUR(f, 0), SIXTY_FOUR(f, 64), SIXTY_FOUR(f, 128), SIXTY_FOUR(f, 192)}
static const uint8_t SET_COUNTS[256] = EVERY_BYTE(COUNT);
static const uint64_t SET_PLACES[256] = EVERY_BYTE(PLACES);

/* Copies cell 8 i + k to `out` for each bit k that is set in bits[i], and returns the end of the copies. */
GV_INLINE gv_cell *copy_chosen(gv_cell *out, const gv_cell *cells, const uint8_t *bits, int64_t batches) {
    uint8_t places[STRETCH + GV_BATCH], *end = places;
    for (int64_t i = 0; i < batches; i++) {
        const uint64_t eight = SET_PLACES[bits[i]] + (uint64_t)i * 0x0808080808080808u;
        memcpy(end, &eight, sizeof eight);
        end += SET_COUNTS[bits[i]];
    }
    for (const uint8_t *place = places; place < end; place++) *out++ = cells[*place];
    return out;
}

/* A cell with share p is chosen whenever phase + pass * p passes a whole number, so its visits
   are evenly spaced. Phases step by the golden ratio, which spreads each pass's choice evenly
   over the cells of a word. */
GV_INLINE int64_t choose_cells(const gv_step *step, const gv_tile *tile, gv_cell *chosen, int scaled) {
    static const float lane_numbers[GV_BATCH] = {0, 1, 2, 3, 4, 5, 6, 7};
    const uint32_t golden = 0x9E3779B9;
    const gv_tile own = *tile;
    const lanes offsets = add(fraction(multiply(load(lane_numbers), splat(0.61803399f))), splat(step->phase));
    const lanes advance = fraction(splat(GV_BATCH * 0.61803399f));
    const lanes full_bits = bits_as_number(splat(step->full_count));
    const lanes alpha = splat(step->alpha), pass = splat((float)step->pass_number);
    uint32_t phase = (uint32_t)gv_mix(gv_mix(step->seed) + own.number);
    gv_cell *out = chosen;
    for (int64_t start = 0; start < own.count; start += STRETCH, phase += STRETCH * golden) {
        const gv_cell *cells = own.cells + start;
        const int64_t count = GV_MIN(own.count - start, STRETCH), batches = (count + GV_BATCH - 1) / GV_BATCH;
        float shares[STRETCH];
        uint8_t bits[STRETCH / GV_BATCH];
        const int64_t direct = scaled ? 0 : count / GV_BATCH * GV_BATCH;
        for (int64_t i = 0; i < direct; i += GV_BATCH) {
            GV_PREFETCH((const void *)((uintptr_t)(cells + i) + STRETCH * sizeof *cells));
            store(shares + i, rough_share(load_values(cells + i), full_bits, alpha));
        }
        if (direct < count) store(shares + (batches - 1) * GV_BATCH, splat(0));
        for (int64_t i = direct; i < count; i++)
            shares[i] = scaled ? scaled_value(&own, cells + i) : cells[i].value;
        for (int64_t i = direct; i < count; i += GV_BATCH)
            store(shares + i, rough_share(load(shares + i), full_bits, alpha));
        lanes phases = add(offsets, splat(gv_bits_float(FLOAT_ONE_BITS | phase >> 9)));
        for (int64_t i = 0; i < batches; i++, phases = add(phases, advance)) {
            const lanes share = load(shares + i * GV_BATCH);
            bits[i] = (uint8_t)less(fraction(multiply_add(share, pass, phases)), share);
        }
        bits[batches - 1] &= 0xFF >> (batches * GV_BATCH - count);
        out = copy_chosen(out, cells, bits, batches);
    }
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

static void find_rows(const gv_tile *tile, const visits *plan, int64_t stride) {
    const visits own = *plan;
    float *words = tile->words, *contexts = tile->contexts;
    for (int64_t i = 0; i < own.count + GV_BATCH + MAX_AHEAD; i++) {
        own.words[i] = words + own.cells[i].word * stride;
        own.contexts[i] = contexts + own.cells[i].context * stride;
    }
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
    for (int64_t i = 0; i < plan->count + GV_BATCH; i++)
        plan->weights[i] = scaled_value(tile, plan->cells + i);
    for (int64_t i = 0; i < plan->count; i += GV_BATCH) {
        lanes values = load(plan->weights + i);
        lanes weight =
            divide(multiply(values, splat(step->weight_scale)), rough_share(values, full_bits, alpha));
        store(plan->weights + i, minimum(weight, splat(step->max_weight)));
    }
}

enum { BYTES_PER_VISIT = 2 * sizeof(gv_cell) + 2 * sizeof(float *) + 3 * sizeof(float) };

/* `scratch` has `room` times BYTES_PER_VISIT. */
static visits plan_visits(const gv_step *step, const gv_tile *tile, gv_cell *scratch, int64_t room) {
    const int contrastive = step->objective == GV_CONTRASTIVE, sampled = step->full_count > 0;
    float **rows = (float **)(scratch + 2 * room), *floats = (float *)(rows + 2 * room);
    visits plan = {scratch + room, rows, rows + room, floats, floats + room, floats + 2 * room, tile->count};
    if (sampled)
        plan.count =
            contrastive ? choose_cells(step, tile, scratch, 1) : choose_cells(step, tile, scratch, 0);
    if (!plan.count) return plan;
    deal_cells(sampled ? scratch : tile->cells, &plan, step->method != GV_REFERENCE);
    if (!contrastive && step->method == GV_FAST) count_repeats(&plan);
    /* More cells, to fill the last batch and for the loops that fetch ahead. */
    for (int i = 0; i < GV_BATCH + MAX_AHEAD; i++) plan.cells[plan.count + i] = plan.cells[0];
    find_rows(tile, &plan, step->stride);
    if (contrastive) weigh_for_contrast(step, tile, &plan);
    else weigh_for_glove(step, &plan);
    for (int64_t i = plan.count; i % GV_BATCH; i++) plan.weights[i] = 0;
    return plan;
}

GV_INLINE void prefetch_rows(const visits *plan, int64_t visit, int length) {
    for (int k = 0; k < length; k += FLOATS_IN_LINE) {
        GV_PREFETCH(plan->words[visit] + k);
        GV_PREFETCH(plan->contexts[visit] + k);
    }
}

/* Fetches a coming row a line at a time while another is worked on, for `k` from 0 to the width.
   A burst of fetches would stall, and the first cache is too small for two batches of long rows. */
GV_INLINE void fetch_along(const float *coming, int64_t k) {
    if (!(k & (FLOATS_IN_LINE - 1))) GV_PREFETCH_FAR(coming + k);
}

/* The next tile of a strip follows this one in memory. Fetching a stretch of it with each batch lets
   its cells be scanned without a wait. */
GV_INLINE uintptr_t fetch_cells(uintptr_t next, int64_t lines) {
    for (; lines--; next += 64) GV_PREFETCH_FAR((const void *)next);
    return next;
}
