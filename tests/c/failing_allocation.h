/* Fails the allocation that comes when `allocations_left` is 0. For a test of one file, linked with
 * --wrap=aligned_alloc,--wrap=realloc. */
#ifndef PAUCA_TESTS_FAILING_ALLOCATION_H
#define PAUCA_TESTS_FAILING_ALLOCATION_H

#include <stdatomic.h>
#include <stddef.h>

static atomic_long allocations_left = -1;

/* NOLINTBEGIN: the linker chooses these names */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__real_realloc(void *old, size_t size);

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_aligned_alloc(alignment, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_realloc(old, size);
}
/* NOLINTEND */

#endif
