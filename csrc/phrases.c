#include "phrases.h"

#include "parallel.h"

enum { PIECE_IDS = 2048, PIECE_GRAMS = PIECE_IDS * (GV_GRAM_WORDS - 1), PIECES = 32, AHEAD = 12 };

GV_INLINE uint64_t hash_pair(const int32_t *words) { return gv_mix(gv_load64(words)); }
GV_INLINE uint64_t hash_next(uint64_t hash, int32_t word) { return gv_mix(hash + (uint32_t)word); }

GV_INLINE uint64_t hash_words(const int32_t *words, int length) {
    uint64_t hash = hash_pair(words);
    for (int i = 2; i < length; i++) hash = hash_next(hash, words[i]);
    return hash;
}

GV_INLINE int length_of(const gv_gram *gram) { return 2 + (gram->words[2] >= 0) + (gram->words[3] >= 0); }

GV_INLINE gv_gram gram_at(const int32_t *ids, int length) {
    return (gv_gram){{ids[0], ids[1], length > 2 ? ids[2] : -1, length > 3 ? ids[3] : -1}, 1};
}

GV_INLINE gv_gram *home_of(const gv_grams *table, uint64_t hash) {
    return (gv_gram *)table->slots.data + ((hash >> 32) * (uint64_t)table->capacity >> 32);
}

/* The gram's slot, or the free one where it belongs. */
GV_INLINE gv_gram *slot_of(const gv_grams *table, const gv_gram *gram, uint64_t hash) {
    gv_gram *first = table->slots.data, *slot = home_of(table, hash);
    while (slot->value && memcmp(slot->words, gram->words, sizeof gram->words))
        if (++slot == first + table->capacity) slot = first;
    return slot;
}

GV_INLINE void add(gv_grams *table, const gv_gram *gram, uint64_t hash) {
    gv_gram *slot = slot_of(table, gram, hash);
    table->size += !slot->value;
    memcpy(slot->words, gram->words, sizeof gram->words);
    slot->value += gram->value;
}

static void add_all(gv_grams *table, const gv_gram *grams, int64_t count) {
    for (const gv_gram *gram = grams; count--; gram++)
        if (gram->value) add(table, gram, hash_words(gram->words, length_of(gram)));
}

static gv_status make_room(gv_grams *table, int64_t more) {
    if (4 * (table->size + more) < 3 * table->capacity) return GV_OK;
    gv_grams grown = {{NULL, 0}, 5 * (table->size + more) / 2 + 8, 0};
    if (grown.capacity > UINT32_MAX) return GV_NO_ROOM;
    if (gv_buffer_reserve(&grown.slots, grown.capacity * (int64_t)sizeof(gv_gram), 0)) return GV_NO_MEMORY;
    add_all(&grown, table->slots.data, table->capacity);
    gv_buffer_free(&table->slots);
    *table = grown;
    return GV_OK;
}

gv_status gv_grams_add(gv_grams *table, const gv_gram *grams, int64_t count) {
    gv_status status = make_room(table, count);
    if (!status) add_all(table, grams, count);
    return status;
}

void gv_grams_find(const gv_grams *table, gv_gram *grams, int64_t count) {
    for (gv_gram *gram = grams; count--; gram++)
        gram->value = table->size ? slot_of(table, gram, hash_words(gram->words, length_of(gram)))->value : 0;
}

void gv_count_company(const int32_t *ids, int64_t count, int64_t *near, int64_t *far) {
    enum { LAST = GV_CLASSES - 1 };
    for (int64_t i = 0; i < count - GV_REACH; i++) {
        if ((ids[i] | ids[i + 1]) < 0) continue;
        const int row = GV_MIN(ids[i], LAST) * GV_CLASSES;
        near[row + GV_MIN(ids[i + 1], LAST)]++;
        if (ids[i + 2] < 0) continue;
        for (int distance = 3; distance <= GV_REACH && ids[i + distance] >= 0; distance++)
            far[row + GV_MIN(ids[i + distance], LAST)]++;
    }
}

typedef struct {
    uint64_t hash;
    int32_t start, length;
} candidate;

typedef struct {
    const int32_t *ids;
    int count;
    candidate found[PIECE_GRAMS];
} piece;

typedef struct {
    const gv_selection *selection;
    const int32_t *ids;
    int64_t starts;
} request;

GV_INLINE uint64_t cell_of(uint64_t hash, int sieve, int bits) {
    return hash * (0xD6E8FEB86659FD93u + 0x9E3779B97F4A7C16u * (uint64_t)sieve) >> (64 - bits);
}

/* No branch depends on the text: each gram is written, and then kept or written over. */
static gv_status select_grams(void *context, int index, int thread) {
    const request *job = context;
    const gv_selection selection = *job->selection;
    const int32_t *ids = job->ids + index * PIECE_IDS;
    const int starts = (int)GV_MIN(job->starts - index * PIECE_IDS, PIECE_IDS);
    piece *result = (piece *)selection.scratch.data + index;
    candidate *found = result->found;
    uint8_t roles[PIECE_IDS + GV_GRAM_WORDS];
    int count = 0;
    (void)thread;
    for (int i = 0; i < starts + GV_GRAM_WORDS; i++)
        roles[i] = (uint32_t)ids[i] < selection.known ? selection.roles[ids[i]] : GV_NOWHERE;
    for (int i = 0; i < starts; i++) {
        uint64_t hash = hash_pair(ids + i);
        int open = roles[i] == GV_ANYWHERE;
        for (int length = 2; length <= GV_GRAM_WORDS; length++) {
            found[count] = (candidate){hash, i, length};
            count += open & (roles[i + length - 1] == GV_ANYWHERE);
            open &= roles[i + length - 1] != GV_NOWHERE;
            hash = hash_next(hash, ids[i + length]);
        }
    }
    for (int sieve = 0; sieve < selection.sieve_count; sieve++) {
        const uint8_t *passes = selection.sieves + ((int64_t)sieve << (selection.bits - 3));
        const int before = count;
        count = 0;
        for (int i = 0; i < before; i++) {
            const uint64_t cell = cell_of(found[i].hash, sieve, selection.bits);
            found[count] = found[i];
            count += passes[cell / 8] >> cell % 8 & 1;
        }
    }
    result->ids = ids;
    result->count = count;
    return GV_OK;
}

typedef gv_status (*consumer)(const gv_selection *selection, const piece *grams, void *target);

/* Threads select the grams of some pieces; then one thread counts them. */
static gv_status for_each_piece(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                                consumer consume, void *target) {
    gv_status status = gv_buffer_reserve(&selection->scratch, PIECES * (int64_t)sizeof(piece), 0);
    for (int64_t done = 0; done < count - GV_REACH && !status; done += PIECES * PIECE_IDS) {
        request job = {selection, ids + done, count - GV_REACH - done};
        const int pieces = (int)GV_MIN((job.starts - 1) / PIECE_IDS + 1, PIECES);
        status = gv_parallel_for(select_grams, &job, pieces, threads);
        for (int i = 0; i < pieces && !status; i++)
            status = consume(selection, (const piece *)selection->scratch.data + i, target);
    }
    return status;
}

static gv_status sketch_piece(const gv_selection *selection, const piece *grams, void *target) {
    const int sieve = selection->sieve_count, bits = selection->bits, count = grams->count;
    uint16_t *cells = target;
    for (int i = 0; i < count; i++) {
        GV_PREFETCH(cells + cell_of(grams->found[GV_MIN(i + 4 * AHEAD, count - 1)].hash, sieve, bits));
        uint16_t *cell = cells + cell_of(grams->found[i].hash, sieve, bits);
        *cell += *cell < UINT16_MAX;
    }
    return GV_OK;
}

static gv_status count_piece(const gv_selection *selection, const piece *grams, void *target) {
    gv_grams *table = target;
    gv_status status = make_room(table, grams->count);
    (void)selection;
    for (int i = 0; i < grams->count && !status; i++) {
        GV_PREFETCH(home_of(table, grams->found[GV_MIN(i + AHEAD, grams->count - 1)].hash));
        const gv_gram gram = gram_at(grams->ids + grams->found[i].start, grams->found[i].length);
        add(table, &gram, grams->found[i].hash);
    }
    return status;
}

gv_status gv_sketch_grams(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                          uint16_t *cells) {
    return for_each_piece(selection, ids, count, threads, sketch_piece, cells);
}

gv_status gv_count_grams(gv_selection *selection, const int32_t *ids, int64_t count, int threads,
                         gv_grams *table) {
    return for_each_piece(selection, ids, count, threads, count_piece, table);
}

GV_INLINE uint8_t *lengths_at(const gv_joiner *joiner, const int32_t *words) {
    return (uint8_t *)joiner->lengths.data + (hash_pair(words) >> (64 - joiner->bits));
}

gv_status gv_joiner_start(gv_joiner *joiner, const gv_gram *phrases, int64_t count) {
    for (joiner->bits = 8; (int64_t)1 << joiner->bits < 16 * count;) joiner->bits++;
    if (gv_buffer_reserve(&joiner->lengths, (int64_t)1 << joiner->bits, 0)) return GV_NO_MEMORY;
    for (int64_t i = 0; i < count; i++)
        *lengths_at(joiner, phrases[i].words) |= (uint8_t)(1 << length_of(phrases + i));
    return gv_grams_add(&joiner->phrases, phrases, count);
}

void gv_joiner_free(gv_joiner *joiner) {
    gv_buffer_free(&joiner->phrases.slots);
    gv_buffer_free(&joiner->lengths);
}

/* The length of the longest phrase at the start of two or more ids, whose id it writes; or else 1. */
GV_INLINE int match(const gv_joiner *joiner, const int32_t *ids, int64_t count, int32_t *id) {
    const int lengths = *lengths_at(joiner, ids);
    if (!lengths) return 1;
    for (int length = (int)GV_MIN(count, GV_GRAM_WORDS); length > 1; length--) {
        if (!(lengths >> length & 1) || ids[length - 1] < 0) continue;
        const gv_gram gram = gram_at(ids, length);
        const int64_t value = slot_of(&joiner->phrases, &gram, hash_words(ids, length))->value;
        if (value) {
            *id = (int32_t)(value - 1);
            return length;
        }
    }
    return 1;
}

int64_t gv_join(const gv_joiner *joiner, const int32_t *ids, int64_t count, int64_t stop, int32_t *out,
                int64_t *read) {
    const gv_joiner local = *joiner;
    int64_t at = 0, written = 0;
    for (; at < stop; written++) {
        out[written] = ids[at];
        at += at + 1 < count ? match(&local, ids + at, count - at, out + written) : 1;
    }
    *read = at;
    return written;
}
