#include "matrix/column_pool.h"

#include "core/numbers.h"
#include "core/ranking.h"
#include "matrix/dense.h"
#include "matrix/shards.h"

static const double USUAL_BYTES = 32e6;

void pc_pool_free(pc_column_pool *pool)
{
    pc_source_close(&pool->matrix);
    free(pool->place_of);
    free(pool->column_of);
    free(pool->starts);
    free(pool->dense);
}

/* Empties the pool, and leaves it so much room that refetching adds at most half the traffic. */
static bool start_afresh(pc_column_pool *pool, const pc_design *design, int64_t wanted)
{
    pauca_context *ctx = design->ctx;
    const pc_shards *shards = design->X->shards;
    pc_source *held = &pool->matrix;
    for (int64_t k = 0; k < held->p; k++)
        pool->place_of[pool->column_of[k]] = 0;
    int64_t stride = design->part->step;
    int64_t dense_bytes = stride * pc_type_size(shards->type);
    double bytes =
        shards->sparse ? 12 * shards->stored / (double)shards->p + 100 : (double)dense_bytes;
    double usual = design->X->budget.tight ? 0 : USUAL_BYTES;
    pool->capacity = min_int(shards->p, max_int(3 * wanted, (int64_t)(usual / bytes)));
    held->n = shards->n;
    held->p = 0;
    held->is_sparse = shards->sparse;
    if (!RESIZE(ctx, pool->column_of, pool->capacity))
        return false;
    if (shards->sparse) {
        if (!RESIZE(ctx, held->sparse.starts, pool->capacity + 1))
            return false;
        held->sparse.starts[0] = 0;
        return true;
    }
    free(pool->dense);
    bool ok = NEW(ctx, pool->dense, pool->capacity * dense_bytes);
    held->dense = (pc_block){shards->type, false, pool->dense, shards->n, 0, stride};
    return ok;
}

/* Gives places to the missing columns, in rising order, so that each rank's lie together. */
static void place_missing(pc_column_pool *pool, const pc_subset *subset)
{
    pauca_context *ctx = subset->design->ctx;
    int64_t first = pool->matrix.p;
    int64_t *missing = pool->column_of + first;
    int64_t count = 0;
    for (int64_t k = 0; k < subset->count; k++)
        if (!pool->place_of[subset->columns[k]])
            missing[count++] = subset->columns[k];
    pc_sort_indices(missing, count);
    NOTE(ctx, missing, count);
    const int64_t *owned = subset->design->X->shards->starts;
    pool->starts[0] = first;
    for (int64_t rank = 0, k = 0; rank < ctx->ranks.link.count; rank++) {
        for (; k < count && missing[k] < owned[rank + 1]; k++)
            pool->place_of[missing[k]] = first + k + 1;
        pool->starts[rank + 1] = first + k;
    }
    pool->matrix.p += count;
}

static bool copy_dense(const pc_column_pool *pool, const pc_subset *subset, int64_t first,
                       int64_t count)
{
    const pc_design *part = subset->design->part;
    const pc_block *held = &pool->matrix.dense;
    int64_t size = pc_type_size(held->type);
    int64_t *columns = NULL;
    void **targets = NULL;
    bool ok = NEW(part->ctx, columns, count) && NEW(part->ctx, targets, count);
    for (int64_t k = 0; ok && k < count; k++) {
        columns[k] = pool->column_of[first + k] - part->X->first_col;
        targets[k] = pool->dense + (first + k) * held->stride * size;
        CLEAR((char *)targets[k] + part->n * size, (held->stride - part->n) * size);
    }
    if (ok && count > 0 && part->X->dense.type == held->type)
        ok = pc_cache_copy(subset->cache, part, count, columns, targets);
    for (int64_t k = 0; ok && part->X->dense.type != held->type && k < count; k++)
        part->storage->read(part, columns[k], targets[k]);
    free(columns);
    free(targets);
    return ok;
}

static bool fetch_dense(pc_column_pool *pool, const pc_subset *subset, int64_t first, int64_t end)
{
    pc_block *held = &pool->matrix.dense;
    held->cols = pool->matrix.p;
    return copy_dense(pool, subset, first, end - first) &&
           pc_ranks_gather(subset->design->ctx, pool->dense, pool->starts,
                           (size_t)(held->stride * pc_type_size(held->type)));
}

static bool fetch_sparse(pc_column_pool *pool, const pc_design *part, int64_t first, int64_t end)
{
    pauca_context *ctx = part->ctx;
    const pc_csc *X = &part->X->sparse.csc;
    pc_compressed *held = &pool->matrix.sparse;
    for (int64_t k = first; k < end; k++) {
        int64_t j = pool->column_of[k] - part->X->first_col;
        held->starts[k + 1] = X->starts[j + 1] - X->starts[j];
    }
    if (!pc_ranks_gather(ctx, held->starts + 1, pool->starts, sizeof *held->starts))
        return false;
    for (int64_t k = pool->starts[0]; k < pool->matrix.p; k++)
        held->starts[k + 1] += held->starts[k];
    int64_t entries = held->starts[pool->matrix.p];
    if (entries >= pool->room) {
        pool->room = 2 * entries + 1;
        if (!RESIZE(ctx, held->indices, pool->room) || !RESIZE(ctx, held->values, pool->room))
            return false;
    }
    held->csc = (pc_csc){part->n, pool->matrix.p, held->starts, held->indices, held->values};
    for (int64_t k = first; k < end; k++) {
        int64_t from = X->starts[pool->column_of[k] - part->X->first_col];
        for (int64_t to = held->starts[k]; to < held->starts[k + 1]; to++, from++) {
            held->indices[to] = X->indices[from];
            held->values[to] = X->values[from];
        }
    }
    for (int rank = 0; rank <= ctx->ranks.link.count; rank++)
        pool->starts[rank] = held->starts[pool->starts[rank]];
    return pc_ranks_gather(ctx, held->indices, pool->starts, sizeof *held->indices) &&
           pc_ranks_gather(ctx, held->values, pool->starts, sizeof *held->values);
}

bool pc_pool_fetch(pc_column_pool *pool, const pc_subset *subset)
{
    const pc_design *design = subset->design;
    pauca_context *ctx = design->ctx;
    if (!pool->place_of && (!NEW_ZEROS(ctx, pool->place_of, design->p) ||
                            !NEW(ctx, pool->starts, ctx->ranks.link.count + 1)))
        return false;
    int64_t missing = 0;
    for (int64_t k = 0; k < subset->count; k++)
        missing += !pool->place_of[subset->columns[k]];
    if (missing == 0 && pool->capacity > 0)
        return true;
    if (pool->matrix.p + max_int(missing, 1) > pool->capacity &&
        !start_afresh(pool, design, max_int(subset->count, 1)))
        return false;
    place_missing(pool, subset);
    int64_t first = pool->starts[ctx->ranks.link.rank];
    int64_t end = pool->starts[ctx->ranks.link.rank + 1];
    return pool->matrix.is_sparse ? fetch_sparse(pool, design->part, first, end)
                                  : fetch_dense(pool, subset, first, end);
}
