/* The core alone, from text to sentence vectors, against naive versions. It is for the platforms
   on which .ci/cross cannot run Python. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "matrix/count.h"
#include "io/numbers.h"
#include "matrix/positions.h"
#include "sentences/sentences.h"
#include "text/tokens.h"
#include "train/train.h"

enum {
    WORDS = 37,
    TOKENS = 30000,
    WINDOW = 5,
    SHIFT = 1,
    BLOCKS = 2,
    ROWS = 19,
    DIM = 24,
    STRIDE = 64,
    THREADS = 3
};

static const gv_layout LAYOUT = {WORDS, SHIFT, 0};
static int passed, failed;
static char text[TOKENS * 20];
static int32_t expected_ids[TOKENS], ids[sizeof text];
static double naive[WORDS][WORDS];
static gv_cell cells[WORDS * WORDS];
static int64_t bounds[BLOCKS][BLOCKS + 1];
static gv_strip strips[BLOCKS];
static gv_tokenizer tokenizer;

static void check(int condition, const char *what) {
    if (!condition) printf("FAILED: %s\n", what);
    passed += condition;
    failed += !condition;
}

static uint32_t draw(void) {
    static uint64_t state;
    return (uint32_t)(gv_mix(gv_mix(++state)) >> 16);
}

static void check_tokens(void) {
    int64_t length = 0, count = 0;
    for (int i = 0; i < TOKENS; i++) {
        int word = i < WORDS ? i : draw() % 20 ? (int)(draw() % WORDS * (draw() % WORDS) / WORDS) : GV_BREAK;
        expected_ids[i] = word;
        length +=
            word < 0 ? sprintf(text + length, "\n") : sprintf(text + length, "%0*d ", word % 13 + 1, word);
    }
    gv_status status = gv_tokenize(&tokenizer, (uint8_t *)text, length, GV_WHITESPACE, NULL, 0, GV_LEARN,
                                   THREADS, ids + 1, &count);
    check(!status && count == TOKENS && !memcmp(ids + 1, expected_ids, sizeof expected_ids), "token ids");
    ids[0] = ids[TOKENS + 1] = GV_BREAK;
}

static void list_positions(const uint32_t *occurrences, uint32_t *starts, uint32_t *positions) {
    uint32_t cursors[WORDS];
    for (uint32_t block = 0, start = 0; block < BLOCKS; block++)
        for (uint32_t word = block; word < WORDS; start += occurrences[word], word += BLOCKS)
            cursors[word] = starts[word] = start;
    gv_list_positions(LAYOUT, ids + 1, TOKENS, 1, 0, BLOCKS, cursors, positions);
}

static void check_counts(void) {
    static uint32_t occurrences[WORDS], starts[WORDS], positions[TOKENS];
    static gv_count_scratch scratch[THREADS];
    static gv_record records[WORDS * (WORDS + 1)];
    static int64_t histograms[2][BLOCKS * GV_BINS];
    uint64_t weights[WINDOW];
    gv_tile_hashes hashes[2][BLOCKS * BLOCKS];
    int64_t extents[2 * BLOCKS], exported[BLOCKS * BLOCKS] = {0}, count = 0, nonzero = 0;
    for (int d = 1; d <= WINDOW; d++) weights[d - 1] = (uint64_t)(GV_ONE / d);
    for (int i = 1; i <= TOKENS; i++)
        for (int d = 1; d <= WINDOW && ids[i] >= 0 && ids[i + d] >= 0; d++) {
            naive[ids[i]][ids[i + d]] += 1.0 / d;
            naive[ids[i + d]][ids[i]] += 1.0 / d;
        }
    gv_count_words(LAYOUT, ids + 1, TOKENS, 1, occurrences);
    list_positions(occurrences, starts, positions);
    gv_shard shard = {ids + 1, positions, starts, occurrences, weights, WINDOW, 1};
    gv_count_output output = {LAYOUT,        0, BLOCKS,  THREADS,   scratch,   cells,
                              WORDS * WORDS, 0, extents, bounds[0], hashes[0], histograms[0]};
    check(!gv_count(&shard, &output), "counting");
    for (int block = 0; block < BLOCKS; block++)
        strips[block] = (gv_strip){cells + extents[2 * block], bounds[block], block};
    check(!gv_survey(LAYOUT, strips, BLOCKS, THREADS, hashes[1], histograms[1]) &&
              !memcmp(hashes[0], hashes[1], sizeof *hashes) &&
              !memcmp(histograms[0], histograms[1], sizeof *histograms),
          "the survey");
    int32_t word = 0;
    int right = !gv_export(LAYOUT, strips, exported, &word, records, WORDS * (WORDS + 1), &count);
    for (int64_t i = 0; i < count; i++)
        right &= fabs(records[i].value / naive[records[i].word - 1][records[i].context - 1] - 1) < 1e-6;
    for (int i = 0; i < WORDS * WORDS; i++) nonzero += naive[i / WORDS][i % WORDS] > 0;
    check(right && count == nonzero, "counts");

    static gv_cell half[WORDS * WORDS];
    int64_t half_bounds[BLOCKS][BLOCKS + 1];
    list_positions(occurrences, starts, positions);
    output.layout.mirrored = 1, output.data = half, output.used = 0, output.bounds = half_bounds[0];
    /* Of two blocks, strip 1 gives up its first tile, which mirrors the second tile of strip 0. */
    check(!gv_count(&shard, &output) && half_bounds[1][1] == 0 && hashes[0][1].own == hashes[1][1].own &&
              hashes[0][1].mirror == hashes[1][2].own && hashes[0][3].own == hashes[1][3].own &&
              output.used == count - bounds[1][1],
          "mirrored counts");
    for (int i = 0; i < THREADS; i++) gv_count_scratch_free(scratch + i);
}

static float rows[2][BLOCKS][ROWS][STRIDE];

static double naive_loss(void) {
    double loss = 0;
    for (int i = 0; i < WORDS; i++)
        for (int j = 0; j < WORDS; j++) {
            const float *w = rows[0][i % BLOCKS][i / BLOCKS], *c = rows[1][j % BLOCKS][j / BLOCKS];
            if (naive[i][j] == 0) continue;
            double error = w[2 * DIM + GV_BIAS] + c[2 * DIM + GV_BIAS] - log(naive[i][j]);
            for (int k = 0; k < DIM; k++) error += w[k] * c[k];
            loss += fmin(1, pow(naive[i][j] / 100, 0.75)) * error * error / 2;
        }
    return loss;
}

static double run_epoch(const gv_kernel *kernel, const gv_step *step) {
    gv_buffer scratch[THREADS] = {{NULL, 0}};
    /* A chain for each tile. Those of the second phase wait for both of the first. */
    enum { TILES = BLOCKS * BLOCKS };
    const int64_t chain_bounds[TILES + 1] = {0, 1, 2, 3, 4}, waits_for[TILES] = {0, 0, 2, 2};
    double total = 0, losses[TILES];
    float scales[ROWS];
    gv_tile tiles[TILES];
    for (int i = 0; i < ROWS; i++) scales[i] = 0.5f + (float)i / (2 * ROWS);
    for (int i = 0; i < TILES; i++) {
        const int s = i % BLOCKS, t = (s + i / BLOCKS) % BLOCKS;
        tiles[i] = (gv_tile){strips[s].cells + bounds[s][t],
                             bounds[s][t + 1] - bounds[s][t],
                             rows[0][t][0],
                             rows[1][s][0],
                             scales,
                             scales,
                             (uint32_t)(s * BLOCKS + t)};
    }
    const gv_chains chains = {tiles, chain_bounds, waits_for, TILES};
    if (gv_run_chains(kernel, step, chains, THREADS, scratch, losses)) return NAN;
    for (int i = 0; i < TILES; i++) total += losses[i];
    for (int i = 0; i < THREADS; i++) gv_buffer_free(scratch + i);
    return total;
}

static gv_step plain_step(gv_objective objective, gv_method method) {
    for (int i = 0; i < 2 * BLOCKS * ROWS; i++)
        for (int k = 0; k < STRIDE; k++)
            rows[i % 2][i / 2 % BLOCKS][i / 2 / BLOCKS][k] =
                k < DIM ? (float)(draw() % 100) / 1000 - 0.05f : k != 2 * DIM + GV_BIAS;
    return (gv_step){objective,
                     method,
                     DIM,
                     2 * DIM,
                     STRIDE,
                     .alpha = 0.75f,
                     .seed = 7,
                     .weight_scale = 2,
                     .x_max = 100,
                     .offset = -2,
                     .max_weight = 10,
                     .rate = 0.05f,
                     .clip = 1,
                     .bias_rate = 1,
                     .damping = 0.002f,
                     .decay = 0.005f,
                     .reach = 1,
                     .bias_reach = 1};
}

/* Every kernel must take nearly the steps of the portable one, which the tests in Python check. */
static void check_against_portable(const gv_kernel *kernel, gv_objective objective) {
    static float start[2][BLOCKS][ROWS][STRIDE], expected[2][BLOCKS][ROWS][STRIDE];
    gv_step step = plain_step(objective, GV_FAST);
    step.full_count = 100;
    step.weight_scale = objective == GV_CONTRASTIVE ? 0.01f : 1;
    memcpy(start, rows, sizeof rows);
    const double loss = run_epoch(&gv_portable_kernel, &step);
    memcpy(expected, rows, sizeof rows);
    memcpy(rows, start, sizeof rows);
    int right =
        loss > 0 && fabs(run_epoch(kernel, &step) / loss - 1) < 1e-4 && memcmp(rows, start, sizeof rows);
    for (int i = 0; i < 2 * BLOCKS * ROWS; i++)
        for (int k = 0; k < DIM; k++)
            right &= fabs(rows[i % 2][i / 2 % BLOCKS][i / 2 / BLOCKS][k] -
                          expected[i % 2][i / 2 % BLOCKS][i / 2 / BLOCKS][k]) < 1e-3;
    check(right, "the portable kernel's step");
}

static void check_training(const gv_kernel *kernel, gv_method method) {
    gv_step step = plain_step(GV_GLOVE, method);
    step.full_count = method == GV_FAST ? 20 : 0;
    const double before = naive_loss();
    for (; step.pass_number < 30; step.pass_number++) run_epoch(kernel, &step);
    check(naive_loss() < before / 50, "a falling loss");
    step.method = GV_MEASURE;
    step.full_count = 0;
    check(fabs(run_epoch(kernel, &step) / naive_loss() - 1) < 1e-4, "the loss");
}

static void check_sentences(const gv_kernel *kernel) {
    const gv_span sentence = {(const uint8_t *)"0 nope 01", 9};
    const gv_lexicon lexicon = {&tokenizer.table, NULL, GV_WHITESPACE, GV_STRICT};
    float table[2][109], mean[109], weights[] = {1, 3};
    int32_t found[10];
    int64_t id_bounds[2] = {0}, unknown;
    gv_found result = {.ids = found, .lengths = id_bounds + 1, .unknown = &unknown};
    for (int k = 0; k < 2 * 109; k++) table[k / 109][k % 109] = (float)k;
    int right = !gv_look_up(&lexicon, &sentence, 1, THREADS, &result) && unknown == 1;
    right &= !gv_average(kernel, &(gv_rows){table[0], weights, 109, 109}, NULL, found, id_bounds, 1, 0,
                         THREADS, mean);
    for (int k = 0; k < 109; k++) right &= mean[k] == (table[0][k] + 3 * table[1][k]) / 2;
    check(right, "a sentence's mean");
}

static void check_numbers(void) {
    int right = 1;
    for (int i = 0; i < 100000; i++) {
        float value = gv_bits_float(draw() % 0x7F800000), read;
        int64_t label[] = {0, 2}, line[] = {0, 0}, label_length;
        uint8_t out[64] = {0};
        right &= !gv_format_rows((const uint8_t *)"a ", label, &value, 1, 1, 9, 1, out, line + 1);
        right &= !gv_parse_rows(out, line, 1, 1, 1, &read, &label_length);
        right &= read == value && (float)strtod((char *)out + 1, NULL) == value;
    }
    check(right, "numbers in text");
}

int main(void) {
    check_tokens();
    check_counts();
    check_numbers();
    for (int i = 0; gv_usable_kernel(i); i++) {
        printf("kernel %s\n", gv_usable_kernel(i)->name);
        check_training(gv_usable_kernel(i), GV_FAST);
        check_training(gv_usable_kernel(i), GV_REFERENCE);
        check_against_portable(gv_usable_kernel(i), GV_GLOVE);
        check_against_portable(gv_usable_kernel(i), GV_CONTRASTIVE);
        check_sentences(gv_usable_kernel(i));
    }
    gv_tokenizer_free(&tokenizer);
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
