/* Contiguous copies of the columns that a solver keeps returning to, where X is row-major or is
 * larger than memory. */
#ifndef PAUCA_MATRIX_COLUMN_CACHE_H
#define PAUCA_MATRIX_COLUMN_CACHE_H

#include "matrix/design.h"

/* Starts as zeros. */
typedef struct {
    bool generous; /* set by a solver that has memory to spare, having no large Gram matrix */
    const double *scores;   /* NULL, or by column: the higher, the likelier to be wanted soon */
    const int64_t *slot_of; /* NULL, or by column: 0 or more for one that is in constant use */
    int64_t usual_capacity, capacity, used, column_bytes;
    int64_t fetches;
    char *values;
    int64_t *entry_of;  /* by column of X, or -1 */
    int64_t *column_of; /* by entry */
    int64_t *last_fetch;
    int64_t *missing;
    void **targets;
    pc_buffer ranking;
} pc_column_cache;

/* Copies in as many of the columns as fit, in place of ones not fetched lately. */
bool pc_cache_fetch(pc_column_cache *cache, const pc_design *design, const int64_t *columns,
                    int64_t count);

/* NULL if the column is absent. Valid until the next fetch. */
static inline const void *pc_cache_find(const pc_column_cache *cache, int64_t j)
{
    if (!cache || !cache->entry_of || cache->entry_of[j] < 0)
        return NULL;
    return cache->values + cache->entry_of[j] * cache->column_bytes;
}

void pc_cache_free(pc_column_cache *cache);

#endif
