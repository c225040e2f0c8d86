/* Status codes, and the few things that compilers spell differently. */
#ifndef GV_COMMON_H
#define GV_COMMON_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "glovec needs a little-endian CPU"
#endif

typedef enum {
    GV_OK = 0,
    GV_NO_MEMORY,
    GV_NO_ROOM, /* an output buffer is too small */
    GV_BAD_DATA /* an id or a value is out of range */
} gv_status;

#if defined(__x86_64__) || defined(_M_X64)
#define GV_X86_64 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define GV_ARM_64 1
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define GV_INLINE static __forceinline
#define GV_KEEP_LOOP
#ifdef GV_X86_64
#define GV_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define GV_PREFETCH_FAR(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#else
#define GV_PREFETCH(address) __prefetch(address)
#define GV_PREFETCH_FAR(address) __prefetch(address)
#endif
GV_INLINE int gv_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
#else
#define GV_INLINE static inline __attribute__((always_inline))
/* Stands before a short loop that GCC would unroll, and so lose the chance to vectorise. */
#define GV_KEEP_LOOP _Pragma("GCC unroll 1")
#define GV_PREFETCH(address) __builtin_prefetch(address)
#define GV_PREFETCH_FAR(address) __builtin_prefetch(address, 0, 2) /* to the second cache, not the first */
GV_INLINE int gv_lowest_bit(uint64_t bits) { return __builtin_ctzll(bits); }
#endif

#define GV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GV_MAX(a, b) ((a) > (b) ? (a) : (b))

GV_INLINE uint64_t gv_load64(const void *source) {
    uint64_t value;
    memcpy(&value, source, sizeof value);
    return value;
}

GV_INLINE uint32_t gv_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

GV_INLINE float gv_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A bijection that spreads every input bit over the high half of the result, and back. */
GV_INLINE uint64_t gv_mix(uint64_t value) {
    value = (value ^ (value >> 32)) * 0x9E3779B97F4A7C15u;
    return value ^ (value >> 29);
}

#endif
