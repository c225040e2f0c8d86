/* Threads look tokens up in a table that stands still; then one thread adds the few new ones. */
#include "tokens.h"

#include "parallel.h"

enum { MIN_PIECE_BYTES = 1 << 15 };

typedef struct {
    gv_tokenizer *tokenizer;
    const gv_letters *letters;
    gv_rule rule;
    int learn;
} request;

static gv_status look_up_piece(void *context, int index, int thread) {
    const request *job = context;
    gv_piece *piece = job->tokenizer->pieces + index;
    const uint8_t *text = piece->text;
    int64_t length = piece->length, id_count = 0, unknown_count = 0;
    (void)thread;
    if (job->rule == GV_WORDS) {
        if (gv_buffer_reserve(&piece->lowered, GV_LOWER_BYTES(length), 0)) return GV_NO_MEMORY;
        length = gv_lower(job->letters, text, length, 1, piece->lowered.data);
        text = piece->lowered.data;
    }
    if (gv_buffer_reserve(&piece->ids, 4 * length, 0)) return GV_NO_MEMORY;
    int32_t *ids = piece->ids.data, found[GV_MAX_SPANS];
    gv_span spans[GV_MAX_SPANS];
    gv_splitter splitter = gv_split_start(text, length, job->rule);
    piece->too_long = 0;
    for (int count; (count = gv_split_next(&splitter, spans));) {
        int64_t kept_bytes = unknown_count * (int64_t)sizeof(gv_span);
        if (gv_buffer_reserve(&piece->unknown, kept_bytes + (int64_t)sizeof spans, kept_bytes))
            return GV_NO_MEMORY;
        gv_table_find(&job->tokenizer->table, spans, count, text + length, found);
        for (int i = 0; i < count; i++) {
            if (found[i] >= 0) {
                ids[id_count++] = found[i];
            } else if (!spans[i].length) {
                ids[id_count++] = GV_BREAK;
            } else if (spans[i].length > GV_MAX_TOKEN_BYTES) {
                piece->too_long++;
            } else if (job->learn) {
                ((gv_span *)piece->unknown.data)[unknown_count++] = spans[i];
                ids[id_count++] = GV_UNKNOWN;
            }
        }
    }
    piece->id_count = id_count;
    piece->unknown_count = unknown_count;
    return GV_OK;
}

static gv_status learn_piece(gv_table *table, const gv_piece *piece) {
    if (!piece->id_count) return GV_OK;
    int32_t *ids = piece->ids.data;
    const gv_span *unknown = piece->unknown.data, *end = unknown + piece->unknown_count;
    for (int64_t i = 0, count = piece->id_count; i < count; i++) {
        if (ids[i] < 0) {
            if (ids[i] == GV_BREAK) continue;
            if (end - unknown > 8) gv_table_prefetch(table, unknown[8]);
            gv_status status = gv_table_add(table, *unknown++, ids + i);
            if (status) return status;
        }
        ((int64_t *)table->counts.data)[ids[i]]++;
    }
    return GV_OK;
}

gv_status gv_tokenize(gv_tokenizer *tokenizer, const uint8_t *text, int64_t length, gv_rule rule,
                      const gv_letters *letters, int learn, int threads, int32_t *ids, int64_t *id_count) {
    int piece_count = (int)GV_MIN(GV_MIN(4 * threads, GV_PIECES), length / MIN_PIECE_BYTES + 1);
    int64_t start = 0;
    for (int i = 0; i < piece_count; i++) {
        int64_t stop = gv_split_boundary(text, length, GV_MAX(start, length * (i + 1) / piece_count), rule);
        tokenizer->pieces[i].text = text + start;
        tokenizer->pieces[i].length = stop - start;
        start = stop;
    }
    request job = {tokenizer, letters, rule, learn};
    gv_status status = gv_parallel_for(look_up_piece, &job, piece_count, threads);
    *id_count = 0;
    for (int i = 0; i < piece_count && !status; i++) {
        const gv_piece *piece = tokenizer->pieces + i;
        if (learn) status = learn_piece(&tokenizer->table, piece);
        memcpy(ids + *id_count, piece->ids.data, 4 * (size_t)piece->id_count);
        *id_count += piece->id_count;
        tokenizer->too_long += piece->too_long;
    }
    return status;
}

void gv_tokenizer_free(gv_tokenizer *tokenizer) {
    gv_table_free(&tokenizer->table);
    for (int i = 0; i < GV_PIECES; i++) {
        gv_buffer_free(&tokenizer->pieces[i].lowered);
        gv_buffer_free(&tokenizer->pieces[i].ids);
        gv_buffer_free(&tokenizer->pieces[i].unknown);
    }
}

int64_t gv_renumber(const int32_t *ids, int64_t count, const int32_t *new_ids, int64_t known, int32_t *out) {
    int64_t written = 0;
    for (int64_t i = 0; i < count; i++) {
        if (ids[i] >= known) return -1;
        if (ids[i] >= 0) {
            int32_t id = new_ids[ids[i]];
            out[written] = id;
            written += id >= 0;
        } else if (!written || out[written - 1] != GV_BREAK) {
            out[written++] = GV_BREAK;
        }
    }
    return written;
}
