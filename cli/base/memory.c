#include "base/memory.h"

#include <sys/mman.h>
#include <unistd.h>
#ifdef MADV_HUGEPAGE
#include <malloc.h>
#endif

#include "base/messages.h"

static void *checked(void *block, double bytes)
{
    if (!block)
        exit(data_error("out of memory: could not get %.1f MB more", bytes / 1e6));
    return block;
}

/* Page faults are a large part of the time to fill a matrix. This is only advice. */
static void prefer_huge_pages(char *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    /* Advice on a part would split the mapping, and realloc could then only grow it by copying. */
    const size_t huge_page = (size_t)2 << 20;
    size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    if (bytes >= 2 * huge_page)
        madvise(block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

void *allocate(int64_t count, size_t size)
{
    void *block =
        checked(calloc(count > 0 ? (size_t)count : 1, size), (double)count * (double)size);
    prefer_huge_pages(block, (size_t)count * size);
    return block;
}

void *reallocate(void *block, size_t bytes)
{
    return checked(realloc(block, bytes), (double)bytes);
}

char *copy_text(span text)
{
    char *copy = allocate((int64_t)span_length(text) + 1, 1);
    return memcpy(copy, text.begin, span_length(text));
}
