/* The storage of an X that is sharded by columns. A subset fetches its columns into the pool, and
 * leaves the work to an ordinary subset of that. Passes over X run on the design's `part`. */
#include "matrix/shards.h"

enum { DESIGN, PLACES, MEASURES };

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

static bool gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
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
