/* Scratch memory that grows, and goes back to the operating system when freed. */
#ifndef GV_BUFFER_H
#define GV_BUFFER_H

#include "runtime/common.h"

/* All zeros is an empty buffer. */
typedef struct {
    void *data;
    int64_t bytes;
} gv_buffer;

/* Makes room for `bytes`, keeping the first `keep` of them. After growth the rest is zero. */
gv_status gv_buffer_reserve(gv_buffer *buffer, int64_t bytes, int64_t keep);
void gv_buffer_free(gv_buffer *buffer);

/* memcpy for large arrays. The threads also share the system's work of giving `target` new pages. */
void gv_copy(void *target, const void *source, int64_t bytes, int threads);

/* Says that private memory will not be read again, so that the system can take its pages back. */
void gv_discard(void *data, int64_t bytes);

/* Hands back what the process has freed with free(), where the C library would keep it. */
void gv_trim_heap(void);

#endif
