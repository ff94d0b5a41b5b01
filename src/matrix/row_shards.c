/* The storage of an X that is sharded by rows. The ordinary storage works on this rank's rows, if
 * it has any. A subset's products are then summed over the ranks; those of a pass are left to its
 * caller to sum, since a pass runs on several threads. */
#include "core/numbers.h"
#include "matrix/dense.h"
#include "matrix/shards.h"
#include "matrix/sparse.h"

static const pc_storage *plain(const pc_design *design)
{
    return pc_plain_storage(design->X);
}

bool pc_shards_typical_values(const pc_design *design, double *shift)
{
    const pc_block *X = &design->X->dense;
    CLEAR(shift, design->p);
    if (design->X->is_sparse)
        return true;
    for (int64_t j = 0; design->typical_row >= 0 && j < design->p; j++)
        shift[j] = pc_element(X->type, pc_dense_at(X, design->typical_row, j), 0);
    return pc_ranks_sum(design->ctx, shift, design->p);
}

/* Here `shift` is an input, from the function above. */
static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    if (design->n == 0) {
        for (int64_t k = 0; k < count; k++) {
            out->sum[k] = out->squares[k] = out->dot[k] = 0;
            out->low[k] = out->high[k] = shift[k];
        }
    } else if (design->X->is_sparse) {
        plain(design)->moments(design, first, count, typical_row, w, v, shift, out);
    } else {
        pc_block X = pc_dense_columns(&design->X->dense, first, count);
        pc_kernel()->moments(&X, shift, w, v, out);
    }
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    if (design->n > 0)
        plain(design)->read(design, j, x);
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    if (design->n > 0)
        plain(design)->correlate_range(design, first, count, probe, out, out_step);
    for (int64_t t = 0; design->n == 0 && t < probe->count; t++)
        CLEAR(out + t * out_step, count);
}

/* Each rank has measured the columns' shifts on its own rows alone. */
static bool average_shifts(pc_subset *subset)
{
    const pc_design *design = subset->design;
    double *shifts = pc_sparse_shifts(subset);
    double share = (double)design->n / (double)pc_all_rows(design);
    for (int64_t k = 0; shifts && k < subset->count; k++)
        shifts[k] = design->n > 0 ? share * shifts[k] : 0;
    return shifts && pc_ranks_sum(design->ctx, shifts, subset->count);
}

static bool select_columns(pc_subset *subset)
{
    const pc_design *design = subset->design;
    NOTE(design->ctx, subset->columns, subset->count);
    subset->column_cost = 0;
    bool ok = (design->n == 0 || plain(design)->select(subset)) &&
              pc_ranks_max(design->ctx, &subset->column_cost, NULL);
    subset->wait_cost = EXCHANGE_COST;
    subset->pair_cost = pc_shards_pair_cost(design);
    return ok &&
           (!design->X->is_sparse || !design->centred || design->rows || average_shifts(subset));
}

static double dot(pc_subset *subset, int64_t k, const double *r)
{
    const pc_design *design = subset->design;
    return pc_total_over_rows(design, design->n > 0 ? plain(design)->dot(subset, k, r) : 0);
}

static void axpy(pc_subset *subset, int64_t k, double a, double *r)
{
    if (subset->design->n > 0)
        plain(subset->design)->axpy(subset, k, a, r);
}

static bool correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                      double *out)
{
    const pc_design *design = subset->design;
    CLEAR(out, list.count * count);
    return (design->n == 0 || plain(design)->correlate(subset, list, R, count, out)) &&
           pc_ranks_sum(design->ctx, out, list.count * count);
}

static bool add(pc_subset *subset, pc_positions list, const double *coef, int64_t count, double *R)
{
    return subset->design->n == 0 || plain(subset->design)->add(subset, list, coef, count, R);
}

static bool gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_design *design = subset->design;
    int64_t count = subset->count;
    int64_t entries = pc_triangle_size((pc_range){first, count});
    double *packed = NULL;
    if ((design->n > 0 && !plain(design)->gram(subset, first, G, step)) ||
        !NEW(design->ctx, packed, entries))
        return false;
    pc_move_triangle(G, step, (pc_range){first, count}, packed, true);
    bool ok = pc_ranks_sum(design->ctx, packed, entries);
    pc_move_triangle(G, step, (pc_range){first, count}, packed, false);
    free(packed);
    return ok;
}

const pc_storage *pc_row_shards_storage(void)
{
    static const pc_storage storage = {moments,
                                       read_column,
                                       correlate_range,
                                       pc_shards_pair_cost,
                                       select_columns,
                                       dot,
                                       axpy,
                                       correlate,
                                       add,
                                       gram,
                                       false};
    return &storage;
}
