/* Arrays whose failure to allocate becomes the call's error. Release them with free. */
#ifndef PAUCA_CORE_MEMORY_H
#define PAUCA_CORE_MEMORY_H

#include <stdlib.h>
#include <string.h>

#include "core/context.h"

/* Aligned to a cache line. Returns NULL on failure only, also for a count of 0. */
void *pc_allocate(pauca_context *ctx, int64_t count, size_t size);
void *pc_allocate_zeros(pauca_context *ctx, int64_t count, size_t size);

/* `array` points to the pointer, which is unchanged on failure. Alignment may be lost. */
bool pc_resize(pauca_context *ctx, void *array, int64_t count, size_t size);

/* Each is true on success. */
#define NEW(ctx, array, count) (((array) = pc_allocate(ctx, count, sizeof *(array))) != NULL)
#define NEW_ZEROS(ctx, array, count)                                                               \
    (((array) = pc_allocate_zeros(ctx, count, sizeof *(array))) != NULL)
#define RESIZE(ctx, array, count) pc_resize(ctx, &(array), count, sizeof *(array))

#define COPY(to, from, count) memcpy(to, from, (size_t)(count) * sizeof *(to))
#define CLEAR(array, count) memset(array, 0, (size_t)(count) * sizeof *(array))

/* Refuses work that needs more memory than the process can have. Allocation alone would not, where
 * the system overcommits. `what` is the subject of the message, and `remedy` ends it. */
bool pc_check_memory(pauca_context *ctx, double bytes, const char *what, const char *remedy);

/* As many of the wanted bytes as the process could still allocate, and keep in memory. */
double pc_spare_memory(double wanted);

/* Working space that grows on demand and keeps nothing from one use to the next. */
typedef struct {
    void *data;
    size_t bytes;
} pc_buffer;

void *pc_reserve(pauca_context *ctx, pc_buffer *buffer, int64_t count, size_t size);

#endif
