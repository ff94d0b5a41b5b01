/* [A I] for a dense column-major A, with no weights or centres. Column i of I is a window on one
 * array that holds a single 1, so subsets read it as they do the others. */
#include "core/numbers.h"
#include "matrix/dense.h"
#include "matrix/gram.h"

bool pc_source_augment(pauca_context *ctx, pc_source *source)
{
    int64_t n = source->n;
    source->p += n;
    if (source->is_sparse)
        return pc_append_identity(ctx, &source->sparse);
    pauca_type type = source->dense.type;
    source->impulse = pc_allocate_zeros(ctx, 2 * n, (size_t)pc_type_size(type));
    if (source->impulse && type == PAUCA_FLOAT64)
        ((double *)source->impulse)[n] = 1;
    else if (source->impulse && type == PAUCA_FLOAT32)
        ((float *)source->impulse)[n] = 1;
    else if (source->impulse)
        ((uint8_t *)source->impulse)[n] = 1;
    return source->impulse != NULL;
}

/* How many of the columns from `first` on are A's. */
static int64_t stored_among(const pc_design *design, int64_t first, int64_t count)
{
    return max_int(min_int(count, design->X->dense.cols - first), 0);
}

static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    int64_t stored = stored_among(design, first, count);
    if (stored > 0)
        pc_dense_storage()->moments(design, first, stored, typical_row, w, v, shift, out);
    for (int64_t k = stored; k < count; k++) {
        shift[k] = out->low[k] = 0;
        out->sum[k] = out->squares[k] = out->high[k] = 1;
        out->dot[k] = v[first + k - design->X->dense.cols];
    }
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    pc_column column = {design->X->dense.type, pc_stored_column(design->X, j), 0, NULL};
    pc_kernel()->scale(design->n, 1, &column, x);
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    int64_t stored = stored_among(design, first, count);
    if (stored > 0)
        pc_dense_storage()->correlate_range(design, first, stored, probe, out, out_step);
    for (int64_t t = 0; stored < count && t < probe->count; t++)
        COPY(out + t * out_step + stored,
             probe->weighted[t] + first + stored - design->X->dense.cols, count - stored);
}

/* Of columns i <= j of the design. */
static double product_of(const pc_design *design, int64_t i, int64_t j)
{
    const pc_block *A = &design->X->dense;
    if (i >= A->cols)
        return i == j;
    if (j >= A->cols)
        return design->scale[i] * pc_element(A->type, pc_dense_at(A, j - A->cols, i), 0);
    return pc_gram_row(design->stored_gram, i)[j];
}

/* Adds the products among A's columns, by way of a subset of those alone. */
static bool add_stored_products(const pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_design *design = subset->design;
    pc_subset own = {.design = design};
    int64_t *columns = NULL;
    double *products = NULL;
    if (!NEW(design->ctx, columns, 2 * subset->count))
        return false;
    int64_t *slots = columns + subset->count;
    int64_t count = 0;
    int64_t old = 0;
    for (int64_t k = 0; k < subset->count; k++) {
        columns[count] = subset->columns[k];
        slots[count] = k;
        count += subset->columns[k] < design->X->dense.cols;
        old = k < first ? count : old;
    }
    bool ok = count == old ||
              (NEW_ZEROS(design->ctx, products, count * count) &&
               pc_subset_select(&own, columns, count) && pc_dense_gram(&own, old, products, count));
    for (int64_t a = 0; ok && a < count; a++)
        for (int64_t b = max_int(a, old); b < count; b++)
            G[slots[a] * step + slots[b]] = products[a * count + b];
    pc_subset_free(&own);
    free(columns);
    free(products);
    return ok;
}

static bool gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_design *design = subset->design;
    for (int64_t a = 0; a < subset->count; a++) {
        for (int64_t b = max_int(a, first); b < subset->count; b++) {
            int64_t i = min_int(subset->columns[a], subset->columns[b]);
            int64_t j = max_int(subset->columns[a], subset->columns[b]);
            if (design->stored_gram || j >= design->X->dense.cols)
                G[a * step + b] = product_of(design, i, j);
        }
    }
    return design->stored_gram || add_stored_products(subset, first, G, step);
}

static double pair_cost(const pc_design *design)
{
    return design->stored_gram ? 3 : 0.5 * pc_dense_pair_cost(design);
}

const pc_storage *pc_augmented_storage(void)
{
    static const pc_storage storage = {
        moments,      read_column,   correlate_range,    pair_cost,    pc_dense_select,
        pc_dense_dot, pc_dense_axpy, pc_dense_correlate, pc_dense_add, gram,
        false};
    return &storage;
}
