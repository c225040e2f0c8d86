#include "sentences.h"

#include <stdlib.h>

#include "parallel.h"

enum { MAX_JOBS = 64, JOB_TOKENS = 1024, ROWS_IN_FLOAT = 256 };

static int jobs_for(int64_t tokens) { return (int)GV_MIN(tokens / JOB_TOKENS + 1, MAX_JOBS); }

typedef struct {
    const gv_table *table;
    const gv_letters *letters;
    int32_t *next_id;
    int64_t unknown;
    uint8_t *lowered; /* from malloc, since most jobs need only a few bytes */
    int64_t room;
} reader;

static gv_status lower(reader *state, gv_span text, int words_only, gv_span *result) {
    if (GV_LOWER_BYTES(text.length) > state->room) {
        free(state->lowered);
        state->room = 2 * GV_LOWER_BYTES(text.length);
        state->lowered = malloc((size_t)state->room);
        if (!state->lowered) return GV_NO_MEMORY;
    }
    *result = (gv_span){state->lowered,
                        gv_lower(state->letters, text.text, text.length, words_only, state->lowered)};
    return GV_OK;
}

static gv_status read_text(reader *state, gv_span text, const uint8_t *end, gv_rule rule, int forgiving);

static gv_status read_unknown(reader *state, gv_span token) {
    gv_span lowered;
    int32_t id;
    if (lower(state, token, 0, &lowered)) return GV_NO_MEMORY;
    gv_table_find(state->table, &lowered, 1, lowered.text + lowered.length, &id);
    if (id < 0) return read_text(state, token, NULL, GV_WORDS, 0);
    *state->next_id++ = id;
    return GV_OK;
}

static gv_status read_text(reader *state, gv_span text, const uint8_t *end, gv_rule rule, int forgiving) {
    gv_span spans[GV_MAX_SPANS];
    int32_t ids[GV_MAX_SPANS];
    if (rule == GV_WORDS) {
        if (lower(state, text, 1, &text)) return GV_NO_MEMORY;
        end = text.text + text.length;
        forgiving = 0;
    }
    gv_splitter splitter = gv_split_start(text.text, text.length, rule);
    for (int count; (count = gv_split_next(&splitter, spans));) {
        gv_table_find(state->table, spans, count, end, ids);
        for (int i = 0; i < count; i++) {
            if (ids[i] >= 0) *state->next_id++ = ids[i];
            else if (!forgiving) state->unknown += spans[i].length > 0;
            else if (spans[i].length && read_unknown(state, spans[i])) return GV_NO_MEMORY;
        }
    }
    return GV_OK;
}

typedef struct {
    reader blank;
    const gv_sentences *sentences;
    int jobs;
    int32_t *ids;
    int64_t *lengths, unknown[MAX_JOBS], written[MAX_JOBS];
} look_up_request;

/* Each job writes its ids from the offset of its text on; they are closed up afterwards. */
static gv_status look_up_share(void *context, int index, int thread) {
    look_up_request *job = context;
    const gv_sentences all = *job->sentences;
    const int64_t first = all.count * index / job->jobs, stop = all.count * (index + 1) / job->jobs;
    reader state = job->blank;
    gv_status status = GV_OK;
    (void)thread;
    state.next_id = job->ids + all.bounds[first];
    for (int64_t i = first; i < stop && !status; i++) {
        const int32_t *before = state.next_id;
        gv_span sentence = {all.text + all.bounds[i], all.bounds[i + 1] - all.bounds[i] - 1};
        status = read_text(&state, sentence, all.text + all.bounds[all.count], all.rule, all.forgiving);
        job->lengths[i] = state.next_id - before;
    }
    job->unknown[index] = state.unknown;
    job->written[index] = state.next_id - (job->ids + all.bounds[first]);
    free(state.lowered);
    return status;
}

gv_status gv_look_up(const gv_table *table, const gv_letters *letters, const gv_sentences *sentences,
                     int threads, int32_t *ids, int64_t *id_bounds, int64_t *unknown) {
    const int jobs = jobs_for(sentences->bounds[sentences->count] / 6);
    look_up_request job = {{table, letters, NULL, 0, NULL, 0}, sentences, jobs, ids, id_bounds + 1, {0}, {0}};
    gv_status status = gv_parallel_for(look_up_share, &job, jobs, threads);
    if (status) return status;
    int64_t done = *unknown = id_bounds[0] = 0;
    for (int i = 0; i < jobs; i++) {
        memmove(ids + done, ids + sentences->bounds[sentences->count * i / jobs],
                sizeof *ids * (size_t)job.written[i]);
        done += job.written[i];
        *unknown += job.unknown[i];
    }
    for (int64_t i = 0; i < sentences->count; i++) id_bounds[i + 1] += id_bounds[i];
    return GV_OK;
}

typedef struct {
    const gv_kernel *kernel;
    gv_rows rows;
    const int32_t *ids;
    const int64_t *bounds;
    int64_t count;
    int jobs;
    float *means;
} average_request;

/* A float32 sum stalls in a long sentence, so stretches of it are added in double. */
static gv_status average_many(const average_request *job, const int32_t *ids, int64_t count, float *mean) {
    double *total = calloc((size_t)job->rows.dim, sizeof *total);
    if (!total) return GV_NO_MEMORY;
    for (int64_t done = 0; done < count; done += ROWS_IN_FLOAT) {
        job->kernel->sum_rows(&job->rows, ids + done, (int)GV_MIN(count - done, ROWS_IN_FLOAT), 1, mean);
        for (int64_t k = 0; k < job->rows.dim; k++) total[k] += mean[k];
    }
    for (int64_t k = 0; k < job->rows.dim; k++) mean[k] = (float)(total[k] / (double)count);
    free(total);
    return GV_OK;
}

static gv_status average_share(void *context, int index, int thread) {
    const average_request job = *(average_request *)context;
    (void)thread;
    for (int64_t i = job.count * index / job.jobs; i < job.count * (index + 1) / job.jobs; i++) {
        const int64_t length = job.bounds[i + 1] - job.bounds[i];
        const int32_t *ids = job.ids + job.bounds[i];
        float *mean = job.means + i * job.rows.dim;
        if (length <= ROWS_IN_FLOAT)
            job.kernel->sum_rows(&job.rows, ids, (int)length, 1.0f / (float)GV_MAX(length, 1), mean);
        else if (average_many(&job, ids, length, mean)) return GV_NO_MEMORY;
    }
    return GV_OK;
}

gv_status gv_average(const gv_kernel *kernel, const gv_rows *rows, const int32_t *ids,
                     const int64_t *id_bounds, int64_t count, int threads, float *means) {
    const int jobs = jobs_for(id_bounds[count]);
    average_request job = {kernel, *rows, ids, id_bounds, count, jobs, means};
    return gv_parallel_for(average_share, &job, jobs, threads);
}
