/* The storage of an X that is sharded by columns. A subset fetches its columns into the pool, and
 * leaves the work to an ordinary subset of that. Passes over X run on the design's `part`. */
#include <math.h>

#include "core/numbers.h"
#include "matrix/shards.h"

enum { DESIGN, PLACES, MEASURES };
/* With fewer rows, sending an entry of the Gram matrix costs about as much as computing it. */
enum { LEAST_ROWS_TO_SHARE = 256 };

static bool shares_gram(const pc_design *design)
{
    return !design->X->is_sparse && design->n >= LEAST_ROWS_TO_SHARE;
}

static bool select_columns(pc_subset *subset)
{
    const pc_design *whole = subset->design;
    pauca_context *ctx = whole->ctx;
    pc_shards *shards = whole->X->shards;
    pc_column_pool *pool = &shards->pool;
    if (!pc_pool_fetch(pool, subset) || (!subset->inner && !NEW_ZEROS(ctx, subset->inner, 1)))
        return false;
    int64_t held = pool->matrix.p;
    pc_design *design = pc_reserve(ctx, &subset->memory[DESIGN], 1, sizeof *design);
    int64_t *places = pc_reserve(ctx, &subset->memory[PLACES], subset->count, sizeof *places);
    double *measures = pc_reserve(ctx, &subset->memory[MEASURES], 3 * held, sizeof *measures);
    if (!design || !places || !measures)
        return false;
    *design = *whole;
    design->X = &pool->matrix;
    design->storage = pc_plain_storage(design->X);
    design->part = NULL;
    design->p = held;
    design->centre = measures;
    design->scale = measures + held;
    design->deviation = measures + 2 * held;
    for (int64_t k = 0; k < subset->count; k++) {
        int64_t j = subset->columns[k];
        int64_t place = places[k] = pool->place_of[j] - 1;
        design->centre[place] = whole->centre[j];
        design->scale[place] = whole->scale[j];
        design->deviation[place] = whole->deviation[j];
    }
    subset->inner->design = design;
    if (!pc_subset_select(subset->inner, places, subset->count))
        return false;
    bool unknown = shards->sparse && subset->count == 0;
    subset->column_cost =
        unknown ? shards->stored / (double)shards->p + 15 : subset->inner->column_cost;
    subset->pair_cost = unknown ? pc_shards_pair_cost(whole) : subset->inner->pair_cost;
    if (shares_gram(whole))
        subset->pair_cost = subset->pair_cost / ctx->ranks.link.count + SUM_COST;
    return true;
}

static const pc_storage *inner_storage(const pc_subset *subset)
{
    return subset->inner->design->storage;
}

static double dot(pc_subset *subset, int64_t k, const double *r)
{
    return inner_storage(subset)->dot(subset->inner, k, r);
}

static void axpy(pc_subset *subset, int64_t k, double a, double *r)
{
    inner_storage(subset)->axpy(subset->inner, k, a, r);
}

static bool correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                      double *out)
{
    return inner_storage(subset)->correlate(subset->inner, list, R, count, out);
}

static bool add(pc_subset *subset, pc_positions list, const double *coef, int64_t count, double *R)
{
    return inner_storage(subset)->add(subset->inner, list, coef, count, R);
}

/* Rank k's share of the new columns. The shares have equal numbers of entries. */
static pc_range share_of(pc_range added, int rank, int ranks)
{
    double before = (double)(added.first * added.first);
    double each = ((double)(added.end * added.end) - before) / ranks;
    return (pc_range){llround(sqrt(before + each * rank)),
                      llround(sqrt(before + each * (rank + 1)))};
}

/* Every rank has the columns, so each computes some of the entries. */
static bool share_gram(pc_subset *inner, pc_range added, double *G, int64_t step)
{
    pauca_context *ctx = inner->design->ctx;
    int own = ctx->ranks.link.rank;
    int ranks = ctx->ranks.link.count;
    pc_range share = share_of(added, own, ranks);
    int64_t *starts = NULL;
    double *packed = NULL;
    inner->count = share.end;
    bool ok =
        (share.first == share.end || inner->design->storage->gram(inner, share.first, G, step)) &&
        NEW_ZEROS(ctx, starts, ranks + 1) && NEW(ctx, packed, pc_triangle_size(added));
    inner->count = added.end;
    for (int rank = 0; ok && rank < ranks; rank++)
        starts[rank + 1] = starts[rank] + pc_triangle_size(share_of(added, rank, ranks));
    if (ok)
        pc_move_triangle(G, step, share, packed + starts[own], true);
    ok = ok && pc_ranks_gather(ctx, packed, starts, sizeof *packed);
    for (int rank = 0; ok && rank < ranks; rank++)
        if (rank != own)
            pc_move_triangle(G, step, share_of(added, rank, ranks), packed + starts[rank], false);
    free(starts);
    free(packed);
    return ok;
}

static bool gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_design *design = subset->design;
    pc_range added = {first, subset->count};
    if (shares_gram(design) &&
        subset->pair_cost * (double)pc_triangle_size(added) > 10 * EXCHANGE_COST)
        return share_gram(subset->inner, added, G, step);
    return inner_storage(subset)->gram(subset->inner, first, G, step);
}

const pc_storage *pc_column_shards_storage(void)
{
    static const pc_storage storage = {.pair_cost = pc_shards_pair_cost,
                                       .select = select_columns,
                                       .dot = dot,
                                       .axpy = axpy,
                                       .correlate = correlate,
                                       .add = add,
                                       .gram = gram};
    return &storage;
}
