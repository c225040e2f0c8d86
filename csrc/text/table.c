#include "text/table.h"

enum { SLOT_TEXT = 11 };

typedef struct {
    uint64_t head, hash;
    uint32_t tail;
} key;

GV_INLINE key key_of(gv_span word, const uint8_t *end) {
    /* Read from the right place, these keep a word's own bytes with no branch on its length. */
    static const uint8_t masks[SLOT_TEXT + 16] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *mask = masks + SLOT_TEXT - GV_MIN(word.length, SLOT_TEXT), *text = word.text;
    uint8_t padded[16];
    if (end - text < 16) text = memcpy(memset(padded, 0, 16), text, (size_t)GV_MIN(word.length, SLOT_TEXT));
    const uint64_t head = gv_load64(text) & gv_load64(mask);
    const uint32_t tail =
        (uint32_t)(gv_load64(text + 8) & gv_load64(mask + 8)) | (uint32_t)GV_MIN(word.length, 255) << 24;
    uint64_t hash = gv_mix(head) + tail;
    for (int64_t done = SLOT_TEXT; done < word.length; done += 8)
        hash = gv_mix(hash) ^ gv_load64(word.text + GV_MIN(done, word.length - 8));
    return (key){head, gv_mix(hash), tail};
}

GV_INLINE gv_span word_of(const gv_table *table, int32_t id) {
    const int64_t *starts = table->starts.data;
    return (gv_span){(const uint8_t *)table->text.data + starts[id], starts[id + 1] - starts[id] - 1};
}

GV_INLINE key stored_key(const gv_table *table, int32_t id) {
    return key_of(word_of(table, id), (const uint8_t *)table->text.data + gv_table_text_bytes(table));
}

GV_INLINE int are_equal(gv_span one, gv_span other) {
    return one.length == other.length && !memcmp(one.text, other.text, (size_t)one.length);
}

/* The word's slot, or the free one where it belongs. */
GV_INLINE gv_slot *probe(const gv_table *table, gv_span word, key sought) {
    for (uint64_t index = sought.hash;; index++) {
        gv_slot *slot = (gv_slot *)table->slots.data + (index & table->mask);
        if (slot->head == sought.head && slot->tail == sought.tail &&
            (word.length <= SLOT_TEXT || are_equal(word_of(table, slot->id), word)))
            return slot;
        if (!slot->tail) return slot;
    }
}

/* Doubles the slots, and again until there are two for each of so many words. */
static gv_status grow_slots(gv_table *table, int64_t words) {
    uint64_t count = GV_MAX(2 * (table->mask + 1), 64);
    while (count < 2 * (uint64_t)words) count *= 2;
    gv_buffer grown = {NULL, 0};
    if (gv_buffer_reserve(&grown, (int64_t)(count * sizeof(gv_slot)), 0)) return GV_NO_MEMORY;
    /* They are zeros already, but a page that is first read and then written faults twice. */
    memset(grown.data, 0, (size_t)grown.bytes);
    gv_buffer_free(&table->slots);
    table->slots = grown;
    table->mask = count - 1;
    /* In order of arrival, so that frequent words get their first choice of slot. */
    for (int32_t id = 0; id < table->size; id++) {
        if (id + 16 < table->size)
            GV_PREFETCH((gv_slot *)grown.data + (stored_key(table, id + 16).hash & table->mask));
        gv_span word = word_of(table, id);
        key found = stored_key(table, id);
        *probe(table, word, found) = (gv_slot){found.head, found.tail, id};
    }
    return GV_OK;
}

/* For so many more words and bytes of their text, in all but the slots. */
GV_INLINE gv_status make_room(gv_table *table, int64_t words, int64_t bytes) {
    const int64_t size = table->size, used = gv_table_text_bytes(table);
    if (gv_buffer_reserve(&table->text, used + bytes, used) ||
        gv_buffer_reserve(&table->starts, 8 * (size + words + 1), size ? 8 * (size + 1) : 0))
        return GV_NO_MEMORY;
    return gv_buffer_reserve(&table->counts, 8 * (size + words), 8 * size);
}

void gv_table_free(gv_table *table) {
    gv_buffer_free(&table->slots);
    gv_buffer_free(&table->text);
    gv_buffer_free(&table->starts);
    gv_buffer_free(&table->counts);
    table->mask = 0;
    table->size = 0;
}

int64_t gv_table_text_bytes(const gv_table *table) {
    return table->size ? ((const int64_t *)table->starts.data)[table->size] : 0;
}

int64_t gv_table_memory(const gv_table *table) {
    return table->slots.bytes + gv_table_text_bytes(table) + 16 * (int64_t)table->size;
}

void gv_table_find(const gv_table *table, const gv_span *spans, int count, const uint8_t *end, int32_t *ids) {
    key keys[GV_MAX_SPANS];
    if (!table->size) {
        for (int i = 0; i < count; i++) ids[i] = GV_UNKNOWN;
        return;
    }
    for (int i = 0; i < count; i++) {
        keys[i] = key_of(spans[i], end);
        GV_PREFETCH((gv_slot *)table->slots.data + (keys[i].hash & table->mask));
    }
    for (int i = 0; i < count; i++) {
        const gv_slot *slot = probe(table, spans[i], keys[i]);
        ids[i] = slot->tail ? slot->id : GV_UNKNOWN;
    }
}

void gv_table_prefetch(const gv_table *table, gv_span word, const uint8_t *end) {
    if (!table->size) return;
    const uint64_t hash = key_of(word, end).hash;
    GV_PREFETCH((gv_slot *)table->slots.data + (hash & table->mask));
    GV_PREFETCH((gv_slot *)table->slots.data + ((hash + 3) & table->mask)); /* a new word probes further */
}

gv_status gv_table_add(gv_table *table, gv_span word, const uint8_t *end, int32_t *id) {
    int64_t size = table->size, used = gv_table_text_bytes(table);
    if (size == INT32_MAX - 16 || word.length > INT32_MAX) return GV_NO_ROOM;
    if (2 * (uint64_t)size >= table->mask && grow_slots(table, size)) return GV_NO_MEMORY;
    key sought = key_of(word, end);
    gv_slot *slot = probe(table, word, sought);
    if (!slot->tail) {
        if (make_room(table, 1, word.length + 1)) return GV_NO_MEMORY;
        uint8_t *text = (uint8_t *)table->text.data + used;
        memcpy(text, word.text, (size_t)word.length);
        text[word.length] = GV_TOKEN_END;
        ((int64_t *)table->starts.data)[size + 1] = used + word.length + 1;
        *slot = (gv_slot){sought.head, sought.tail, table->size++};
    }
    *id = slot->id;
    return GV_OK;
}

gv_status gv_table_add_packed(gv_table *table, const uint8_t *text, int64_t length, const int64_t *counts,
                              int64_t count) {
    gv_splitter splitter = gv_split_start(text, length, GV_PACKED);
    gv_span spans[GV_MAX_SPANS];
    int32_t ids[GV_MAX_SPANS];
    if (!table->mask && (grow_slots(table, count) || make_room(table, count, length))) return GV_NO_MEMORY;
    for (int found; (found = gv_split_next(&splitter, spans));) {
        gv_table_find(table, spans, found, text + length, ids);
        for (int i = 0; i < found; i++) {
            if (!spans[i].length || !count--) return GV_BAD_DATA;
            gv_status status = ids[i] < 0 ? gv_table_add(table, spans[i], text + length, ids + i) : GV_OK;
            if (status) return status;
            ((int64_t *)table->counts.data)[ids[i]] += *counts++;
        }
    }
    return count ? GV_BAD_DATA : GV_OK;
}

void gv_table_hashes(const gv_table *table, uint16_t *hashes) {
    for (int32_t id = 0; id < table->size; id++) hashes[id] = (uint16_t)(stored_key(table, id).hash >> 48);
}

int64_t gv_table_pack(const gv_table *table, const int32_t *ids, int64_t count, uint8_t *out) {
    int64_t length = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i + 16 < count) GV_PREFETCH((const int64_t *)table->starts.data + ids[i + 16]);
        if (i + 8 < count && out) GV_PREFETCH(word_of(table, ids[i + 8]).text);
        gv_span word = word_of(table, ids[i]);
        if (out) memcpy(out + length, word.text, (size_t)word.length + 1);
        length += word.length + 1;
    }
    return length;
}
