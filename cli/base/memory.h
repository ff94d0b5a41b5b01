/* Allocation that ends the program with an error when memory is exhausted. Release with free. */
#ifndef PAUCA_CLI_MEMORY_H
#define PAUCA_CLI_MEMORY_H

#include <stdint.h>
#include <stdlib.h>

/* count zeroed items. */
__attribute__((returns_nonnull)) void *allocate(int64_t count, size_t size);

/* As realloc. */
__attribute__((returns_nonnull)) void *reallocate(void *block, size_t bytes);

#endif
