#include "core/memory.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/numbers.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, HUGE_FROM = 3 << 19 };
/* The rest is for the system, and for the pages of mapped files. */
static const double MOST_OF_MEMORY = 0.75;

/* A whole number of cache lines, or 0 if that overflows. */
static size_t padded_bytes(int64_t count, size_t size)
{
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return 0;
    return (bytes / CACHE_LINE + 1) * CACHE_LINE;
}

static void *checked(pauca_context *ctx, void *array, int64_t count, size_t size)
{
    if (!array)
        pc_fail(ctx, PAUCA_OUT_OF_MEMORY, "out of memory: could not allocate %.1f MB",
                1e-6 * (double)count * (double)size);
    return array;
}

void *pc_allocate(pauca_context *ctx, int64_t count, size_t size)
{
    size_t bytes = padded_bytes(count, size);
#ifdef MADV_HUGEPAGE
    /* Faulting a large array in by small pages takes longer than most passes over it. */
    if (bytes >= HUGE_FROM && !ctx->frugal) {
        bytes = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
        void *array = aligned_alloc(HUGE_PAGE, bytes);
        if (array)
            (void)madvise(array, bytes, MADV_HUGEPAGE);
        return checked(ctx, array, count, size);
    }
#endif
    return checked(ctx, bytes ? aligned_alloc(CACHE_LINE, bytes) : NULL, count, size);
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
    void *grown = checked(ctx, bytes ? realloc(old, bytes) : NULL, count, size);
    if (grown)
        memcpy(array, &grown, sizeof grown);
    return grown != NULL;
}

/* The machine's memory, or a container's share of it. */
static double memory_limit(void)
{
    double limit = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    char text[32] = "";
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "r");
    if (file) {
        double share = fgets(text, sizeof text, file) ? strtod(text, NULL) : 0;
        limit = share > 0 ? min_real(limit, share) : limit;
        (void)fclose(file);
    }
    return limit;
}

static bool can_map(double bytes)
{
    void *trial =
        mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, (size_t)bytes) == 0;
}

double pc_spare_memory(double wanted)
{
    enum { HALVINGS = 7 };
    if (wanted < 8e6)
        return wanted;
    double high = wanted < 1e8 ? wanted : min_real(wanted, MOST_OF_MEMORY * memory_limit());
    /* Asking is the one way that covers every limit on the process, less all that it has used. */
    if (can_map(high))
        return high;
    while (high > 1e6 && !can_map(high / 2))
        high /= 2;
    double low = high / 2;
    for (int k = 0; k < HALVINGS; k++) {
        double middle = (low + high) / 2;
        *(can_map(middle) ? &low : &high) = middle;
    }
    return low;
}

bool pc_check_memory(pauca_context *ctx, double bytes, const char *what, const char *remedy)
{
    return bytes < 1e8 || bytes <= memory_limit() ||
           pc_fail(ctx, PAUCA_OUT_OF_MEMORY, "%s needs %.3g GB of memory, but there is %.3g GB: %s",
                   what, 1e-9 * bytes, 1e-9 * memory_limit(), remedy);
}

void *pc_reserve(pauca_context *ctx, pc_buffer *buffer, int64_t count, size_t size)
{
    size_t bytes = padded_bytes(count, size);
    if (bytes == 0 || bytes > buffer->bytes) {
        free(buffer->data);
        int64_t room = count + (ctx->frugal ? 0 : count / 2);
        buffer->data = pc_allocate(ctx, room, size);
        buffer->bytes = buffer->data ? padded_bytes(room, size) : 0;
    }
    return buffer->data;
}
