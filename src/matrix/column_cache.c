#include "matrix/column_cache.h"

#include <math.h>

#include "core/numbers.h"
#include "core/ranking.h"
#include "matrix/dense.h"

static const double LEAST_BYTES = 10e6;
/* Of X's size in double. Only a wide X is sure to have most of its columns idle. */
static const double WIDE_SHARE = 0.05;
static const double GENEROUS_SHARE = 0.14;
static const double OTHER_SHARE = 0.9;
static const double MOST_OTHER_BYTES = 1e9;
enum { FETCHES_KEPT = 2 };

static bool create(pc_column_cache *cache, const pc_design *design, int64_t least)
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
    int64_t capacity =
        min_int(design->p, max_int(least, (int64_t)(budget / (double)cache->column_bytes)));
    if (design->X->budget.tight)
        capacity = cache->usual_capacity =
            min_int(design->p, (int64_t)(design->X->budget.cache / (double)cache->column_bytes));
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

/* Descent reads its columns hundreds of times, so gathering even a few would dominate. */
static bool outgrow(pc_column_cache *cache, const pc_design *design, int64_t count)
{
    if (!cache->generous || !cache->slot_of || count <= cache->capacity || design->X->budget.tight)
        return true;
    int64_t wanted = min_int(count + count / 2, design->p);
    double bytes = (double)wanted * (double)cache->column_bytes;
    if (bytes > MOST_OTHER_BYTES || pc_spare_memory(2 * bytes) < 2 * bytes)
        return true;
    pc_cache_free(cache);
    *cache = (pc_column_cache){true, cache->scores, cache->slot_of};
    return create(cache, design, wanted);
}

/* Columns that are being given entries, and have yet to be copied. */
typedef struct {
    pc_column_cache *cache;
    bool tight;
    int64_t count, cursor;
    double keep_above; /* the score that saves a stale entry */
} intake;

static bool is_stale(const intake *in, int64_t entry)
{
    const pc_column_cache *cache = in->cache;
    if (!in->tight)
        return cache->last_fetch[entry] + FETCHES_KEPT < cache->fetches;
    return cache->last_fetch[entry] < cache->fetches &&
           !(cache->slot_of && cache->slot_of[cache->column_of[entry]] >= 0);
}

/* An unused entry, else a stale one from the cursor on, else -1. */
static int64_t free_entry(intake *in)
{
    pc_column_cache *cache = in->cache;
    if (cache->used < (cache->generous ? cache->capacity : cache->usual_capacity))
        return cache->used++;
    for (; in->cursor < cache->used; in->cursor++) {
        int64_t j = cache->column_of[in->cursor];
        if (is_stale(in, in->cursor) &&
            !(in->keep_above < INFINITY && cache->scores[j] > in->keep_above)) {
            cache->entry_of[j] = -1;
            return in->cursor;
        }
    }
    return -1;
}

/* False if there is no room. */
static bool take_in(intake *in, int64_t j)
{
    pc_column_cache *cache = in->cache;
    if (cache->entry_of[j] >= 0)
        return true;
    int64_t entry = free_entry(in);
    if (entry < 0)
        return false;
    cache->entry_of[j] = entry;
    cache->column_of[entry] = j;
    cache->last_fetch[entry] = cache->fetches;
    cache->missing[in->count++] = j;
    return true;
}

static bool take_in_all(intake *in, const int64_t *columns, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (!take_in(in, columns[k]))
            return false;
    return true;
}

/* The score above which columns would fill most of the cache. */
static bool find_likely(pc_column_cache *cache, const pc_design *design, double *level)
{
    pc_ranked *ranked = pc_reserve(design->ctx, &cache->ranking, design->p, sizeof *ranked);
    if (!ranked)
        return false;
    for (int64_t j = 0; j < design->p; j++)
        ranked[j] = (pc_ranked){cache->scores[j], j};
    int64_t likely = max_int(cache->capacity == design->p ? design->p : 3 * cache->capacity / 4, 1);
    pc_select_best(ranked, design->p, likely);
    *level = likely == design->p ? -1 : ranked[likely - 1].score;
    return true;
}

/* The likely columns on the pages that must be read anyway cost no more reading. */
static void take_in_neighbours(intake *in, const pc_design *design)
{
    const pc_column_cache *cache = in->cache;
    int64_t width = pc_page_columns(&design->X->dense);
    int64_t needed = in->count;
    pc_sort_indices(cache->missing, needed);
    for (int64_t k = 0, j = 0; k < needed; k++) {
        int64_t first = cache->missing[k] / width * width;
        for (j = max_int(j, first); j < min_int(first + width, design->p); j++)
            if (cache->scores[j] > in->keep_above && !take_in(in, j))
                return;
    }
}

bool pc_cache_fetch(pc_column_cache *cache, const pc_design *design, const int64_t *columns,
                    int64_t count)
{
    /* A first request for nearly every column is for one pass, to form their Gram matrix. */
    if (!cache->entry_of &&
        (count == 0 || (4 * count > 3 * design->p && design->n > 4096 && !design->X->is_operator)))
        return true;
    if ((!cache->entry_of && !create(cache, design, 0)) || !outgrow(cache, design, count))
        return false;
    cache->fetches++;
    int64_t found = 0;
    for (int64_t k = 0; k < count; k++) {
        if (cache->entry_of[columns[k]] >= 0) {
            cache->last_fetch[cache->entry_of[columns[k]]] = cache->fetches;
            found++;
        }
    }
    intake in = {cache, design->X->budget.tight, 0, 0, INFINITY};
    bool looks_ahead = design->X->budget.tight && design->X->dense.row_major && cache->scores;
    if (looks_ahead && found < count) {
        if (!find_likely(cache, design, &in.keep_above))
            return false;
        if (take_in_all(&in, columns, count))
            take_in_neighbours(&in, design);
        in.cursor = 0;
        in.keep_above = INFINITY;
    }
    take_in_all(&in, columns, count);
    if (looks_ahead)
        pc_sort_indices(cache->missing, in.count);
    for (int64_t k = 0; k < in.count; k++)
        cache->targets[k] =
            cache->values + cache->entry_of[cache->missing[k]] * cache->column_bytes;
    return pc_dense_gather_parallel(
        design, &(pc_gather){0, design->n, in.count, cache->missing, cache->targets});
}

bool pc_cache_copy(pc_column_cache *cache, const pc_design *design, int64_t count, int64_t *columns,
                   void **to)
{
    const pc_source *X = design->X;
    if (cache && X->budget.tight && X->dense.row_major &&
        !pc_cache_fetch(cache, design, columns, count))
        return false;
    int64_t left = 0;
    for (int64_t k = 0; k < count; k++) {
        const void *from =
            X->dense.row_major ? pc_cache_find(cache, columns[k]) : pc_stored_column(X, columns[k]);
        if (from) {
            memcpy(to[k], from, (size_t)(design->n * pc_type_size(X->dense.type)));
        } else {
            columns[left] = columns[k];
            to[left++] = to[k];
        }
    }
    pc_tally_reads(design, design->n, X->dense.row_major ? 0 : count);
    return pc_dense_gather_parallel(design, &(pc_gather){0, design->n, left, columns, to});
}

void pc_cache_free(pc_column_cache *cache)
{
    free(cache->values);
    free(cache->entry_of);
    free(cache->column_of);
    free(cache->last_fetch);
    free(cache->missing);
    free(cache->targets);
    free(cache->ranking.data);
}
