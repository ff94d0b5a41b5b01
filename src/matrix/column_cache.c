#include "matrix/column_cache.h"

#include "core/numbers.h"
#include "matrix/dense.h"

static const double LEAST_BYTES = 10e6;
/* Of X's size in double. Only a wide X is sure to have most of its columns idle. */
static const double WIDE_SHARE = 0.05;
static const double GENEROUS_SHARE = 0.14;
static const double OTHER_SHARE = 0.9;
static const double MOST_OTHER_BYTES = 1e9;
enum { FETCHES_KEPT = 2 };

static bool create(pc_column_cache *cache, const pc_design *design)
{
    pauca_context *ctx = design->ctx;
    double bytes = 8 * (double)design->n * (double)design->p;
    double budget = max_real(LEAST_BYTES, WIDE_SHARE * bytes);
    if (design->X->is_operator)
        budget = MOST_OTHER_BYTES;
    else if (design->p <= 2 * design->n)
        budget = max_real(budget, min_real(OTHER_SHARE * bytes, MOST_OTHER_BYTES));
    cache->column_bytes = design->step * pc_type_size(design->X->dense.type);
    cache->usual_capacity = min_int(design->p, (int64_t)(budget / (double)cache->column_bytes));
    budget = max_real(budget, max_real(GENEROUS_SHARE * bytes, 2.4 * LEAST_BYTES));
    int64_t capacity = min_int(design->p, (int64_t)(budget / (double)cache->column_bytes));
    cache->capacity = capacity;
    if (!NEW(ctx, cache->values, capacity * cache->column_bytes) ||
        !NEW(ctx, cache->column_of, capacity) || !NEW(ctx, cache->last_fetch, capacity) ||
        !NEW(ctx, cache->missing, capacity) || !NEW(ctx, cache->targets, capacity) ||
        !NEW(ctx, cache->entry_of, design->p))
        return false;
    for (int64_t j = 0; j < design->p; j++)
        cache->entry_of[j] = -1;
    return true;
}

/* An unused entry, else a stale one from *cursor on, else -1. */
static int64_t free_entry(pc_column_cache *cache, int64_t *cursor)
{
    if (cache->used < (cache->generous ? cache->capacity : cache->usual_capacity))
        return cache->used++;
    for (; *cursor < cache->used; ++*cursor) {
        if (cache->last_fetch[*cursor] + FETCHES_KEPT < cache->fetches) {
            cache->entry_of[cache->column_of[*cursor]] = -1;
            return *cursor;
        }
    }
    return -1;
}

bool pc_cache_fetch(pc_column_cache *cache, const pc_design *design, const int64_t *columns,
                    int64_t count)
{
    /* A first request for nearly every column is for one pass, to form their Gram matrix. */
    if (!cache->entry_of &&
        (count == 0 || (4 * count > 3 * design->p && design->n > 4096 && !design->X->is_operator)))
        return true;
    if (!cache->entry_of && !create(cache, design))
        return false;
    cache->fetches++;
    for (int64_t k = 0; k < count; k++)
        if (cache->entry_of[columns[k]] >= 0)
            cache->last_fetch[cache->entry_of[columns[k]]] = cache->fetches;
    pc_gather what = {0, design->n, 0, cache->missing, cache->targets};
    for (int64_t k = 0, cursor = 0; k < count; k++) {
        if (cache->entry_of[columns[k]] >= 0)
            continue;
        int64_t entry = free_entry(cache, &cursor);
        if (entry < 0)
            break;
        cache->entry_of[columns[k]] = entry;
        cache->column_of[entry] = columns[k];
        cache->last_fetch[entry] = cache->fetches;
        cache->missing[what.count] = columns[k];
        cache->targets[what.count++] = cache->values + entry * cache->column_bytes;
    }
    return pc_dense_gather_parallel(design, &what);
}

void pc_cache_free(pc_column_cache *cache)
{
    free(cache->values);
    free(cache->entry_of);
    free(cache->column_of);
    free(cache->last_fetch);
    free(cache->missing);
    free(cache->targets);
}
