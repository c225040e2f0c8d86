/* Threads select the grams of a piece each, and sort them by shard; then they count a shard each. */
#include "text/phrases/phrases.h"

#include "runtime/parallel.h"

enum { PIECE_IDS = 2048, PIECE_GRAMS = PIECE_IDS * (GV_GRAM_WORDS - 1), PIECES = 32 };

typedef struct {
    uint64_t hash;
    int32_t start, length;
} candidate;

typedef struct {
    int bounds[GV_SHARDS + 1];
    candidate grams[PIECE_GRAMS];
} piece;

/* It has either cells or a table. */
typedef struct {
    gv_selection *selection;
    uint16_t *cells;
    gv_grams *table;
    const int32_t *ids;
    int64_t starts;
    int pieces;
} request;

GV_INLINE uint64_t sieve_hash(uint64_t hash, int sieve) {
    return hash * (0xD6E8FEB86659FD93u + 0x9E3779B97F4A7C16u * (uint64_t)sieve);
}

/* Here and in `sift`, no branch depends on the text: each gram is written, then kept or written over. */
static int list_grams(const gv_selection *selection, const int32_t *ids, int first, int starts,
                      candidate *grams) {
    const uint8_t *role_of = selection->roles;
    const int64_t known = selection->known;
    uint8_t roles[PIECE_IDS + GV_GRAM_WORDS];
    int count = 0;
    ids += first;
    for (int i = 0; i < starts + GV_GRAM_WORDS; i++)
        roles[i] = (uint32_t)ids[i] < known ? role_of[ids[i]] : GV_NOWHERE;
    for (int i = 0; i < starts; i++) {
        uint64_t hash = gv_hash_pair(ids + i);
        int open = roles[i] == GV_ANYWHERE;
        for (int length = 2; length <= GV_GRAM_WORDS; length++) {
            grams[count] = (candidate){hash, first + i, length};
            count += open & (roles[i + length - 1] == GV_ANYWHERE);
            open &= roles[i + length - 1] != GV_NOWHERE;
            hash = gv_hash_next(hash, ids[i + length]);
        }
    }
    return count;
}

static int sift(const gv_selection *selection, int sieve, candidate *grams, int count) {
    const int bits = selection->bits;
    const uint8_t *passes = selection->sieves + ((int64_t)sieve << (bits - 3));
    int kept = 0;
    for (int i = 0; i < count; i++)
        GV_PREFETCH(passes + (sieve_hash(grams[i].hash, sieve) >> (64 - bits)) / 8);
    for (int i = 0; i < count; i++) {
        const uint64_t cell = sieve_hash(grams[i].hash, sieve) >> (64 - bits);
        grams[kept] = grams[i];
        kept += passes[cell / 8] >> cell % 8 & 1;
    }
    return kept;
}

static gv_status select_piece(void *context, int index, int thread) {
    const request *job = context;
    const gv_selection *selection = job->selection;
    piece *sorted = (piece *)selection->scratch.data + index;
    candidate *grams = ((piece *)selection->scratch.data)[PIECES + thread].grams;
    const int first = index * PIECE_IDS;
    int count = list_grams(selection, job->ids, first, (int)GV_MIN(job->starts - first, PIECE_IDS), grams);
    for (int sieve = 0; sieve < selection->sieve_count; sieve++) count = sift(selection, sieve, grams, count);
    int next[GV_SHARDS + 1] = {0};
    for (int i = 0; i < count; i++) {
        if (job->cells) grams[i].hash = sieve_hash(grams[i].hash, selection->sieve_count);
        next[gv_shard_of(grams[i].hash) + 1]++;
    }
    for (int i = 0; i < GV_SHARDS; i++) next[i + 1] += next[i];
    memcpy(sorted->bounds, next, sizeof next);
    for (int i = 0; i < count; i++) sorted->grams[next[gv_shard_of(grams[i].hash)]++] = grams[i];
    return GV_OK;
}

static gv_status sketch_shard(void *context, int index, int thread) {
    const request *job = context;
    const piece *pieces = job->selection->scratch.data;
    const int shift = 64 - job->selection->bits;
    uint16_t *cells = job->cells;
    (void)thread;
    for (const piece *one = pieces; one < pieces + job->pieces; one++) {
        const candidate *first = one->grams + one->bounds[index], *end = one->grams + one->bounds[index + 1];
        for (const candidate *gram = first; gram < end; gram++) GV_PREFETCH(cells + (gram->hash >> shift));
        for (const candidate *gram = first; gram < end; gram++)
            cells[gram->hash >> shift] += cells[gram->hash >> shift] < UINT16_MAX;
    }
    return GV_OK;
}

static gv_status count_shard(void *context, int index, int thread) {
    const request *job = context;
    const piece *pieces = job->selection->scratch.data;
    gv_gram_shard shard = job->table->shards[index];
    gv_status status = GV_OK;
    (void)thread;
    for (const piece *one = pieces; one < pieces + job->pieces; one++) {
        const candidate *first = one->grams + one->bounds[index], *end = one->grams + one->bounds[index + 1];
        if ((status = gv_shard_reserve(&shard, end - first))) break;
        for (const candidate *gram = first; gram < end; gram++) {
            const gv_gram *home = gv_shard_home(&shard, gram->hash);
            GV_PREFETCH(home);
            GV_PREFETCH(&home[home + 1 < (gv_gram *)shard.slots.data + shard.capacity].value);
        }
        for (const candidate *gram = first; gram < end; gram++) {
            const gv_gram words = gv_gram_at(job->ids + gram->start, gram->length);
            gv_shard_add(&shard, &words, gram->hash);
        }
    }
    job->table->shards[index] = shard;
    return status;
}

static gv_status count_selected(request job, const int32_t *ids, int64_t count, int threads,
                                gv_job count_one) {
    threads = GV_MIN(threads, GV_SHARDS);
    gv_status status =
        gv_buffer_reserve(&job.selection->scratch, (PIECES + threads) * (int64_t)sizeof(piece), 0);
    for (int64_t done = 0; done < count - GV_REACH && !status; done += PIECES * PIECE_IDS) {
        job.ids = ids + done;
        job.starts = count - GV_REACH - done;
        job.pieces = (int)GV_MIN((job.starts - 1) / PIECE_IDS + 1, PIECES);
        status = gv_parallel_for(select_piece, &job, job.pieces, threads);
        if (!status) status = gv_parallel_for(count_one, &job, GV_SHARDS, threads);
    }
    return status;
}

gv_status gv_sketch_grams(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                          uint16_t *cells) {
    return count_selected((request){.selection = selection, .cells = cells}, ids, count, threads,
                          sketch_shard);
}

gv_status gv_count_grams(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                         gv_grams *table) {
    return count_selected((request){.selection = selection, .table = table}, ids, count, threads,
                          count_shard);
}
