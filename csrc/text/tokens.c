/* Threads look tokens up in a table that stands still; then one thread adds the few new ones. */
#include "text/tokens.h"

#include "runtime/parallel.h"
#include "text/sentence_ends.h"

enum {
    MIN_PIECE_BYTES = 1 << 15,
    MIN_SHARE_IDS = 1 << 14,
    MAX_SHARES = 256,
    LEARNT_AT_ONCE = 64,
    COUNTED_AT_ONCE = 256
};

typedef struct {
    gv_span word;
    int64_t place; /* among its piece's ids */
} new_token;

typedef struct {
    gv_tokenizer *tokenizer;
    const gv_letters *letters;
    gv_rule rule;
    int marks_ends;
    gv_unknowns unknowns;
    int32_t *ids;
} request;

static gv_status note_new_token(gv_piece *piece, new_token token) {
    const int64_t used = piece->unknown_count * (int64_t)sizeof token;
    if (gv_buffer_reserve(&piece->unknown, GV_MAX(used + (int64_t)sizeof token, piece->length), used))
        return GV_NO_MEMORY;
    ((new_token *)piece->unknown.data)[piece->unknown_count++] = token;
    return GV_OK;
}

/* Counts the tokens that the table has. Threads seldom meet at a late word, so those are counted in place. */
static gv_status count_piece(const gv_table *table, const gv_piece *piece, gv_buffer *early_counts) {
    if (gv_buffer_reserve(early_counts, 8 * (GV_EARLY_WORDS + 1), 0)) return GV_NO_MEMORY;
    const int32_t *ids = piece->ids.data;
    int64_t *counts = early_counts->data;
    for (int64_t done = 0; done < piece->id_count; done += COUNTED_AT_ONCE) {
        int32_t late[COUNTED_AT_ONCE], late_count = 0;
        for (int64_t i = done, stop = GV_MIN(done + COUNTED_AT_ONCE, piece->id_count); i < stop; i++) {
            counts[GV_MIN((uint32_t)ids[i], GV_EARLY_WORDS)]++;
            late[late_count] = ids[i];
            late_count += ids[i] >= GV_EARLY_WORDS;
        }
        int64_t *shared = table->counts.data;
        for (int i = 0; i < late_count; i++) GV_PREFETCH(shared + late[i]);
        for (int i = 0; i < late_count; i++) gv_claim(shared + late[i], 1);
    }
    return GV_OK;
}

/* Replaces the piece's text by its words, with blanks between them. */
static gv_status spell_piece(const request *job, gv_piece *piece) {
    const int64_t room = GV_EMOJI_BYTES(piece->length) + job->marks_ends * GV_END_MARKS_BYTES(piece->length);
    if (gv_buffer_reserve(&piece->lowered, room, 0)) return GV_NO_MEMORY;
    const gv_style style = job->rule == GV_RAW ? GV_WORDS_AND_EMOJI : GV_WORDS_ONLY;
    const uint8_t *next = piece->text, *stop = next + piece->length, *end;
    uint8_t *out = piece->lowered.data;
    while (job->marks_ends && (end = gv_sentence_end(job->letters, piece->text, next, stop))) {
        out += gv_normalize(job->letters, next, end - next, style, out);
        memcpy(out, GV_END_MARK, GV_END_MARK_BYTES);
        out += GV_END_MARK_BYTES;
        next = end;
    }
    out += gv_normalize(job->letters, next, stop - next, style, out);
    piece->text = piece->lowered.data;
    piece->length = out - piece->text;
    return GV_OK;
}

static gv_status look_up_piece(void *context, int index, int thread) {
    const request *job = context;
    const gv_table *table = &job->tokenizer->table;
    gv_piece *piece = job->tokenizer->pieces + index;
    piece->id_count = piece->unknown_count = piece->too_long = 0;
    if (job->rule >= GV_WORDS && spell_piece(job, piece)) return GV_NO_MEMORY;
    if (gv_buffer_reserve(&piece->ids, 4 * piece->length, 0)) return GV_NO_MEMORY;
    int32_t *ids = piece->ids.data, found[GV_MAX_SPANS];
    int64_t id_count = 0;
    gv_span spans[GV_MAX_SPANS];
    gv_splitter splitter = gv_split_start(piece->text, piece->length, job->rule);
    for (int count; (count = gv_split_next(&splitter, spans));) {
        gv_table_find(table, spans, count, piece->text + piece->length, found);
        for (int i = 0; i < count; i++) {
            if (found[i] >= 0) {
                ids[id_count++] = found[i];
            } else if (!spans[i].length) {
                ids[id_count++] = GV_BREAK;
            } else if (spans[i].length > GV_MAX_TOKEN_BYTES) {
                piece->too_long++;
            } else if (job->unknowns == GV_KEEP_PLACE) {
                ids[id_count++] = table->size;
            } else if (job->unknowns == GV_LEARN) {
                if (note_new_token(piece, (new_token){spans[i], id_count})) return GV_NO_MEMORY;
                ids[id_count++] = GV_UNKNOWN;
            }
        }
    }
    piece->id_count = id_count;
    return job->unknowns == GV_LEARN ? count_piece(table, piece, job->tokenizer->early_counts + thread)
                                     : GV_OK;
}

/* Another core wrote the piece, so each step is taken for many tokens, whose fetches then overlap. */
static gv_status learn_piece(gv_table *table, const gv_piece *piece) {
    const new_token *tokens = piece->unknown.data;
    const uint8_t *end = piece->text + piece->length;
    int32_t *ids = piece->ids.data;
    for (int64_t first = 0; first < piece->unknown_count; first += LEARNT_AT_ONCE) {
        const int64_t stop = GV_MIN(first + LEARNT_AT_ONCE, piece->unknown_count);
        for (int64_t i = first; i < stop; i++) GV_PREFETCH(tokens[i].word.text);
        for (int64_t i = first; i < stop; i++) gv_table_prefetch(table, tokens[i].word, end);
        for (int64_t i = first; i < stop; i++) GV_PREFETCH(ids + tokens[i].place);
        for (int64_t i = first; i < stop; i++) {
            int32_t id;
            const gv_status status = gv_table_add(table, tokens[i].word, end, &id);
            if (status) return status;
            ids[tokens[i].place] = id;
            ((int64_t *)table->counts.data)[id]++;
        }
    }
    return GV_OK;
}

static gv_status deliver_piece(void *context, int index, int thread) {
    const request *job = context;
    const gv_piece *piece = job->tokenizer->pieces + index;
    (void)thread;
    if (piece->id_count) memcpy(job->ids + piece->first_id, piece->ids.data, 4 * (size_t)piece->id_count);
    return GV_OK;
}

/* Appends the ids of a stretch of text to the `id_count` that there are. */
static gv_status tokenize_stretch(request job, const uint8_t *text, int64_t length, int threads,
                                  int64_t *id_count) {
    gv_tokenizer *tokenizer = job.tokenizer;
    const int piece_count = (int)GV_MIN(GV_MIN(4 * threads, GV_PIECES), length / MIN_PIECE_BYTES + 1);
    int64_t start = 0;
    for (int i = 0; i < piece_count; i++) {
        const int64_t wanted = GV_MAX(start, gv_share_start(length, i + 1, piece_count));
        const int64_t stop = gv_split_boundary(text, length, wanted, job.rule);
        tokenizer->pieces[i].text = text + start;
        tokenizer->pieces[i].length = stop - start;
        start = stop;
    }
    threads = GV_MIN(threads, GV_PIECES);
    gv_status status = gv_parallel_for(look_up_piece, &job, piece_count, threads);
    for (gv_piece *piece = tokenizer->pieces; piece < tokenizer->pieces + piece_count && !status; piece++) {
        status = learn_piece(&tokenizer->table, piece);
        piece->first_id = *id_count;
        *id_count += piece->id_count;
        tokenizer->too_long += piece->too_long;
    }
    return status ? status : gv_parallel_for(deliver_piece, &job, piece_count, threads);
}

gv_status gv_tokenize(gv_tokenizer *tokenizer, const uint8_t *text, int64_t length, gv_rule rule,
                      const gv_letters *letters, int marks_ends, gv_unknowns unknowns, int threads,
                      int32_t *ids, int64_t *id_count) {
    const request job = {tokenizer, letters, rule, marks_ends, unknowns, ids};
    /* New words are added on one thread, so an empty table first learns the common ones from a little. */
    const int is_first = unknowns == GV_LEARN && !tokenizer->table.size && length > MIN_PIECE_BYTES;
    const int64_t head = is_first ? gv_split_boundary(text, length, length / 8, rule) : 0;
    *id_count = 0;
    const gv_status status = head ? tokenize_stretch(job, text, head, threads, id_count) : GV_OK;
    return status ? status : tokenize_stretch(job, text + head, length - head, threads, id_count);
}

void gv_tokenizer_counts(const gv_tokenizer *tokenizer, int64_t *counts) {
    const int32_t size = tokenizer->table.size;
    if (size) memcpy(counts, tokenizer->table.counts.data, 8 * (size_t)size);
    for (int thread = 0; thread < GV_PIECES; thread++) {
        const int64_t *early = tokenizer->early_counts[thread].data;
        for (int32_t id = 0; early && id < GV_MIN(size, GV_EARLY_WORDS); id++) counts[id] += early[id];
    }
}

int64_t gv_tokenizer_memory(const gv_tokenizer *tokenizer) {
    int64_t bytes = gv_table_memory(&tokenizer->table);
    for (int thread = 0; thread < GV_PIECES; thread++)
        bytes += GV_MIN(tokenizer->early_counts[thread].bytes, 8 * (int64_t)tokenizer->table.size);
    return bytes;
}

void gv_tokenizer_free(gv_tokenizer *tokenizer) {
    gv_table_free(&tokenizer->table);
    for (int i = 0; i < GV_PIECES; i++) {
        gv_buffer_free(&tokenizer->pieces[i].lowered);
        gv_buffer_free(&tokenizer->pieces[i].ids);
        gv_buffer_free(&tokenizer->pieces[i].unknown);
        gv_buffer_free(tokenizer->early_counts + i);
    }
}

typedef struct {
    const int32_t *ids, *new_ids;
    int64_t count, known;
    int shares;
    int32_t *out;
    int64_t bounds[MAX_SHARES + 1]; /* in `out` */
} renumbering;

/* Without `out` it only counts. Stops at `most`, since it writes each id before it knows if it stays. */
GV_INLINE int64_t renumber_share(const renumbering *job, int index, int32_t *out, int64_t most) {
    const int32_t *ids = job->ids, *new_ids = job->new_ids;
    const int64_t known = job->known, stop = gv_share_start(job->count, index + 1, job->shares);
    int64_t written = 0, after_break = -1;
    for (int64_t i = gv_share_start(job->count, index, job->shares); i < stop && written < most; i++) {
        if (ids[i] >= known) return -1;
        const int32_t id = ids[i] < 0 ? GV_BREAK : new_ids[ids[i]];
        if (out) out[written] = id;
        if (ids[i] >= 0) written += id >= 0;
        else if (written != after_break) after_break = ++written;
    }
    return written;
}

static gv_status measure_share(void *context, int index, int thread) {
    renumbering *job = context;
    (void)thread;
    job->bounds[index + 1] = renumber_share(job, index, NULL, INT64_MAX);
    return job->bounds[index + 1] < 0 ? GV_BAD_DATA : GV_OK;
}

static gv_status write_share(void *context, int index, int thread) {
    const renumbering *job = context;
    (void)thread;
    renumber_share(job, index, job->out + job->bounds[index], job->bounds[index + 1] - job->bounds[index]);
    return GV_OK;
}

int64_t gv_renumber(const int32_t *ids, int64_t count, const int32_t *new_ids, int64_t known, int threads,
                    int32_t *out) {
    const int shares = threads == 1 ? 1 : (int)GV_MIN(count / MIN_SHARE_IDS + 1, MAX_SHARES);
    renumbering job = {ids, new_ids, count, known, shares, out, {0}};
    if (shares == 1) return renumber_share(&job, 0, out, count);
    if (gv_parallel_for(measure_share, &job, shares, threads)) return -1;
    for (int i = 0; i < shares; i++) job.bounds[i + 1] += job.bounds[i];
    gv_parallel_for(write_share, &job, shares, threads);
    return job.bounds[shares];
}
