#include "core/memory.h"

#include <sys/mman.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_FROM = 4 << 20 };

/* A whole number of cache lines, or 0 if that overflows. */
static size_t padded_bytes(int64_t count, size_t size)
{
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return 0;
    return (bytes / CACHE_LINE + 1) * CACHE_LINE;
}

static void *finish(pauca_context *ctx, char *array, int64_t count, size_t size)
{
    if (!array) {
        pc_fail(ctx, PAUCA_OUT_OF_MEMORY, "out of memory: could not allocate %.1f MB",
                1e-6 * (double)count * (double)size);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    /* Faulting a large array in by small pages takes longer than most passes over it. */
    size_t bytes = (size_t)count * size;
    size_t into_page = (uintptr_t)array % PAGE;
    if (bytes >= HUGE_FROM)
        (void)madvise(array - into_page, bytes + into_page, MADV_HUGEPAGE);
#endif
    return array;
}

void *pc_allocate(pauca_context *ctx, int64_t count, size_t size)
{
    size_t bytes = padded_bytes(count, size);
    return finish(ctx, bytes ? aligned_alloc(CACHE_LINE, bytes) : NULL, count, size);
}

void *pc_allocate_zeros(pauca_context *ctx, int64_t count, size_t size)
{
    void *array = pc_allocate(ctx, count, size);
    return array ? memset(array, 0, (size_t)count * size) : NULL;
}

bool pc_resize(pauca_context *ctx, void *array, int64_t count, size_t size)
{
    void *old = NULL;
    memcpy(&old, array, sizeof old);
    size_t bytes = padded_bytes(count, size);
    void *grown = finish(ctx, bytes ? realloc(old, bytes) : NULL, count, size);
    if (grown)
        memcpy(array, &grown, sizeof grown);
    return grown != NULL;
}

void *pc_reserve(pauca_context *ctx, pc_buffer *buffer, int64_t count, size_t size)
{
    size_t bytes = padded_bytes(count, size);
    if (bytes == 0 || bytes > buffer->bytes) {
        free(buffer->data);
        buffer->data = pc_allocate(ctx, count + count / 2, size);
        buffer->bytes = buffer->data ? padded_bytes(count + count / 2, size) : 0;
    }
    return buffer->data;
}
