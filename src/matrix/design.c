#include "matrix/design.h"

#include <math.h>

#include "core/numbers.h"
#include "matrix/shards.h"

/* Room for element n, and no multiple of 4096 bytes, which would make vectors share cache sets. */
static int64_t step_for(int64_t n)
{
    int64_t step = round_up(n + 1, 8);
    return step % 512 ? step : step + 8;
}

const pc_storage *pc_plain_storage(const pc_source *X)
{
    if (X->is_sparse)
        return X->is_convolution ? pc_convolution_storage() : pc_sparse_storage();
    if (X->is_operator)
        return pc_operator_storage();
    return X->impulse ? pc_augmented_storage() : pc_dense_storage();
}

static bool set_weights(pc_design *design, const double *weights)
{
    int64_t n = design->n;
    double largest = n > 0;
    if (weights && n > 0) {
        for (int64_t i = 1; i < n; i++)
            if (weights[i] > weights[design->typical_row])
                design->typical_row = i;
        largest = weights[design->typical_row];
    }
    int holder = 0;
    if (design->by_rows && !pc_ranks_max(design->ctx, &largest, &holder))
        return false;
    if (design->by_rows && holder != design->ctx->ranks.link.rank)
        design->typical_row = -1;
    if (!weights)
        return true;
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += weights[i] / largest;
    if (!NEW(design->ctx, design->root, n) || !pc_sum_over_rows(design, &sum, 1))
        return false;
    for (int64_t i = 0; i < n; i++)
        design->root[i] = sqrt(weights[i] / largest * ((double)pc_all_rows(design) / sum));
    return true;
}

static bool add_part(pc_design *design)
{
    pc_design part = *design;
    part.X = &design->X->shards->own;
    part.p = part.X->p;
    part.storage = pc_plain_storage(part.X);
    if (!NEW(design->ctx, design->part, 1))
        return false;
    *design->part = part;
    return true;
}

bool pc_design_init(pc_design *design, pauca_context *ctx, const pc_source *X,
                    const double *weights, bool centred)
{
    const pc_shards *shards = X->shards;
    *design = (pc_design){.ctx = ctx, .X = X, .n = X->n, .p = X->p, .centred = centred};
    design->step = step_for(X->n);
    design->storage = shards ? pc_column_shards_storage() : pc_plain_storage(X);
    if (pc_is_split_by_rows(shards)) {
        design->storage = pc_row_shards_storage();
        design->by_rows = true;
        design->first_row = shards->first;
        design->other_rows = shards->n - X->n;
    }
    return set_weights(design, weights) && (!shards || design->by_rows || add_part(design));
}

void pc_design_free(pc_design *design)
{
    free(design->root);
    free(design->centre);
    free(design->scale);
    free(design->deviation);
    free(design->low);
    free(design->high);
    if (design->part) { /* it borrows the rest */
        free(design->part->low);
        free(design->part->high);
        free(design->part);
    }
}

bool pc_sum_over_rows(const pc_design *design, double *values, int64_t count)
{
    return !design->by_rows || pc_ranks_sum(design->ctx, values, count);
}

double pc_total_over_rows(const pc_design *design, double value)
{
    pc_sum_over_rows(design, &value, 1);
    return value;
}

double pc_max_over_rows(const pc_design *design, double value)
{
    if (design->by_rows)
        pc_ranks_max(design->ctx, &value, NULL);
    return value;
}

double pc_squared_norm(const pc_design *design, const double *r)
{
    return pc_total_over_rows(design, pc_dot(design->n, r, r));
}

int64_t pc_total_over_columns(const pc_design *design, int64_t count)
{
    if (design->part)
        pc_ranks_sum_count(design->ctx, &count);
    return count;
}

double pc_design_along_root(const pc_design *design, const double *r)
{
    return design->root ? pc_dot(design->n, design->root, r) : pc_sum(design->n, r);
}

void pc_design_add_root(const pc_design *design, double a, double *r)
{
    int64_t n = design->n;
    if (design->root)
        pc_axpy(n, a, design->root, r);
    for (int64_t i = 0; !design->root && i < n; i++)
        r[i] += a;
}

void pc_design_recentre(const pc_design *design, double *r)
{
    if (!design->centred)
        return;
    double along = pc_total_over_rows(design, pc_design_along_root(design, r));
    pc_design_add_root(design, -along / (double)pc_all_rows(design), r);
}

bool pc_design_rows(const pc_design *parent, const int64_t *rows, int64_t count, double *root,
                    pc_design *design)
{
    *design = *parent;
    design->n = count;
    design->step = step_for(count);
    design->rows = rows;
    design->root = root;
    if (!parent->X->is_sparse)
        return true;
    if (!NEW(parent->ctx, design->position, parent->n))
        return false;
    for (int64_t i = 0; i < parent->n; i++)
        design->position[i] = -1;
    for (int64_t k = 0; k < count; k++)
        design->position[rows[k]] = (int32_t)k;
    return true;
}

void pc_design_rows_free(pc_design *design)
{
    free(design->position);
}
