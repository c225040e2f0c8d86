#include "train/parameters.h"

#include "runtime/parallel.h"

enum { WORDS_IN_JOB = 512 };

typedef struct {
    gv_model model;
    const gv_random *starts;
    float scale, *sums;
} request;

GV_INLINE uint64_t high_product(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#else
    const uint64_t half = UINT32_MAX, middle = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & half) * (b >> 32) + (middle & half)) >> 32);
#endif
}

GV_INLINE uint64_t draw(gv_random *random) {
    const uint64_t by_low = 0x4385DF649FCCF645u, by_high = 0x2360ED051FC65DA4u, old = random->state[0];
    const uint64_t low = old * by_low + random->increment[0];
    const uint64_t high = high_product(old, by_low) + old * by_high + random->state[1] * by_low +
                          random->increment[1] + (low < random->increment[0]);
    random->state[0] = low;
    random->state[1] = high;
    return (high ^ low) >> (high >> 58) | (high ^ low) << ((64 - (high >> 58)) & 63);
}

static gv_status randomize_block(void *context, int index, int thread) {
    const request job = *(request *)context;
    gv_random random = job.starts[index];
    uint64_t unused = random.skip, bits = unused ? draw(&random) : 0;
    float *row = job.model.data + index * job.model.rows * job.model.stride;
    (void)thread;
    for (int64_t i = 0; i < job.model.rows; i++, row += job.model.stride)
        for (int k = 0; k <= job.model.dim; k++, unused = !unused) {
            bits = unused ? bits >> 32 : draw(&random);
            row[k < job.model.dim ? k : job.model.bias] =
                ((float)((uint32_t)bits >> 8) * 0x1p-24f - 0.5f) * job.scale;
        }
    return GV_OK;
}

gv_status gv_randomize(const gv_model *model, const gv_random *starts, float scale, int threads) {
    request job = {*model, starts, scale, NULL};
    return gv_parallel_for(randomize_block, &job, 2 * gv_blocks(model->layout), threads);
}

static gv_status check_block(void *context, int index, int thread) {
    const gv_model model = ((request *)context)->model;
    const int64_t size = model.rows * model.stride;
    const float *block = model.data + index * size;
    uint32_t carried = 0; /* the exponent of all ones, and no other, carries into the sign */
    (void)thread;
    for (int64_t i = 0; i < size; i++) carried |= (gv_float_bits(block[i]) & 0x7F800000) + 0x00800000;
    return carried >> 31 ? GV_BAD_DATA : GV_OK;
}

gv_status gv_check_finite(const gv_model *model, int threads) {
    request job = {*model, NULL, 0, NULL};
    return gv_parallel_for(check_block, &job, 2 * gv_blocks(model->layout), threads);
}

static gv_status add_words(void *context, int index, int thread) {
    const request job = *(request *)context;
    const gv_model model = job.model;
    const int64_t blocks = gv_blocks(model.layout), first = (int64_t)index * WORDS_IN_JOB;
    (void)thread;
    for (int64_t id = first; id < GV_MIN(first + WORDS_IN_JOB, model.layout.words); id++) {
        const float *word = model.data + (id % blocks * model.rows + id / blocks) * model.stride;
        const float *other = word + blocks * model.rows * model.stride;
        for (int k = 0; k < model.dim; k++) job.sums[id * model.dim + k] = word[k] + other[k];
    }
    return GV_OK;
}

gv_status gv_add_sides(const gv_model *model, int threads, float *sums) {
    request job = {*model, NULL, 0, sums};
    return gv_parallel_for(add_words, &job, (model->layout.words + WORDS_IN_JOB - 1) / WORDS_IN_JOB, threads);
}
