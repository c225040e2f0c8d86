#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "buffer.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif
#if defined(__linux__)
#include <sys/mman.h>
#define DISCARD MADV_DONTNEED
#elif defined(__APPLE__)
#include <sys/mman.h>
#define DISCARD MADV_FREE
#endif

/* glibc keeps freed blocks of up to 32 MB, which would count against the memory budget.
   Sanitizers only see what comes from malloc. */
#if defined(__linux__) && !defined(GV_SANITIZE)
static void *acquire(size_t bytes) {
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) return NULL;
    madvise(data, bytes, MADV_HUGEPAGE);
    return data;
}

static void release(gv_buffer *buffer) { munmap(buffer->data, (size_t)buffer->bytes); }
#else
static void *acquire(size_t bytes) { return calloc(bytes, 1); }
static void release(gv_buffer *buffer) { free(buffer->data); }
#endif

gv_status gv_buffer_reserve(gv_buffer *buffer, int64_t bytes, int64_t keep) {
    if (buffer->data && bytes <= buffer->bytes) return GV_OK;
    bytes = GV_MAX(GV_MAX(bytes, 2 * buffer->bytes), 64);
    void *data = acquire((size_t)bytes);
    if (!data) return GV_NO_MEMORY;
    if (keep) memcpy(data, buffer->data, (size_t)keep);
    gv_buffer_free(buffer);
    *buffer = (gv_buffer){data, bytes};
    return GV_OK;
}

void gv_buffer_free(gv_buffer *buffer) {
    if (buffer->data) release(buffer);
    *buffer = (gv_buffer){NULL, 0};
}

void gv_discard(void *data, int64_t bytes) {
#ifdef DISCARD
    const uintptr_t page = 1 << 16; /* a multiple of any system's */
    const uintptr_t start = ((uintptr_t)data + page - 1) / page * page;
    const uintptr_t stop = ((uintptr_t)data + (uintptr_t)bytes) / page * page;
    if (start < stop) madvise((void *)start, stop - start, DISCARD);
#else
    (void)data, (void)bytes;
#endif
}

void gv_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
