/* Allocation that ends the program with an error when memory is exhausted. Release with free. */
#ifndef PAUCA_CLI_MEMORY_H
#define PAUCA_CLI_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

/* count zeroed items. */
__attribute__((returns_nonnull)) void *allocate(int64_t count, size_t size);

/* As realloc. */
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t bytes);

/* A copy that ends in NUL. */
__attribute__((returns_nonnull)) char *copy_text(span text);

static inline span span_of_copy(span text)
{
    const char *copy = copy_text(text);
    return (span){copy, copy + span_length(text)};
}

#endif
