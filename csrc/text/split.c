#include "text/split.h"

#ifdef GV_X86_64
#include <emmintrin.h>
#endif

enum { STRIDE = 64 };

gv_splitter gv_split_start(const uint8_t *text, int64_t length, gv_rule rule) {
    gv_splitter lines = {text, text + length, text, {' ', '\t'}, {'\n', '\r'}};
    gv_splitter packed = {
        text, text + length, text, {GV_TOKEN_END, GV_TOKEN_END}, {GV_DOCUMENT_END, GV_DOCUMENT_END}};
    return rule == GV_PACKED ? packed : lines;
}

GV_INLINE int ends_document(const gv_splitter *splitter, uint8_t byte) {
    return (byte == splitter->ends[0]) | (byte == splitter->ends[1]);
}

GV_INLINE int ends_token(const gv_splitter *splitter, uint8_t byte) {
    return (byte == splitter->gaps[0]) | (byte == splitter->gaps[1]) | ends_document(splitter, byte);
}

/* Bit i is set where byte i of the next STRIDE bytes ends a token. */
GV_INLINE uint64_t find_delimiters(const gv_splitter *splitter, const uint8_t *text) {
    uint64_t bits = 0;
#ifdef GV_X86_64
    for (int i = 0; i < STRIDE; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(text + i)), hits = _mm_setzero_si128();
        for (int k = 0; k < 2; k++) {
            hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)splitter->gaps[k])));
            hits = _mm_or_si128(hits, _mm_cmpeq_epi8(bytes, _mm_set1_epi8((char)splitter->ends[k])));
        }
        bits |= (uint64_t)_mm_movemask_epi8(hits) << i;
    }
#else
    uint8_t hits[STRIDE];
    for (int i = 0; i < STRIDE; i++) hits[i] = (uint8_t)ends_token(splitter, text[i]);
    /* The product gathers the low bits of eight bytes into the top byte. */
    for (int i = 0; i < STRIDE; i += 8) bits |= (gv_load64(hits + i) * 0x0102040810204080u >> 56) << i;
#endif
    return bits;
}

int gv_split_next(gv_splitter *splitter, gv_span *spans) {
    gv_splitter state = *splitter;
    int count = 0;
    while (state.next < state.end && count + STRIDE + 2 < GV_MAX_SPANS) {
        int64_t length = GV_MIN(state.end - state.next, STRIDE);
        uint64_t bits;
        if (length == STRIDE) {
            bits = find_delimiters(&state, state.next);
        } else {
            uint8_t padded[STRIDE] = {0};
            memcpy(padded, state.next, (size_t)length);
            bits = find_delimiters(&state, padded);
        }
        for (; bits; bits &= bits - 1) {
            const uint8_t *delimiter = state.next + gv_lowest_bit(bits);
            spans[count] = (gv_span){state.token, delimiter - state.token};
            count += delimiter > state.token;
            if (ends_document(&state, *delimiter)) spans[count++] = (gv_span){delimiter, 0};
            state.token = delimiter + 1;
        }
        state.next += length;
    }
    if (state.next == state.end && state.token < state.end) {
        spans[count++] = (gv_span){state.token, state.end - state.token};
        state.token = state.end;
    }
    *splitter = state;
    return count;
}

int64_t gv_split_boundary(const uint8_t *text, int64_t length, int64_t offset, gv_rule rule) {
    gv_splitter splitter = gv_split_start(text, length, rule);
    while (offset > 0 && offset < length && !ends_token(&splitter, text[offset - 1])) offset++;
    return offset;
}
