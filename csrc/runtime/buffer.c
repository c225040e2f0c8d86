#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "runtime/buffer.h"

#include "runtime/parallel.h"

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

typedef struct {
    uint8_t *target;
    const uint8_t *source;
    int64_t bytes, offset; /* of the target within its huge page */
} copy;

enum { HUGE_PAGE_BYTES = 1 << 21 };

static gv_status copy_page(void *context, int index, int thread) {
    const copy *job = context;
    const int64_t page = (int64_t)index * HUGE_PAGE_BYTES - job->offset;
    const int64_t start = GV_MAX(page, 0), stop = GV_MIN(page + HUGE_PAGE_BYTES, job->bytes);
    (void)thread;
    if (start < stop) memcpy(job->target + start, job->source + start, (size_t)(stop - start));
    return GV_OK;
}

void gv_copy(void *target, const void *source, int64_t bytes, int threads) {
    copy job = {target, source, bytes, (int64_t)((uintptr_t)target % HUGE_PAGE_BYTES)};
    gv_parallel_for(copy_page, &job, (int)((job.offset + bytes) / HUGE_PAGE_BYTES + 1), threads);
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
