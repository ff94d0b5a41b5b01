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

/* A subset's columns of one kind, A's or the identity's. The first `old` have their products. */
typedef struct {
    int64_t count, old;
    int64_t *columns, *slots;
} members;

/* Adds the products among A's columns, by way of a subset of those alone. */
static bool add_stored_products(const pc_design *design, const members *A, double *G, int64_t step)
{
    pc_subset own = {.design = design};
    double *products = NULL;
    if (A->count == A->old)
        return true;
    bool ok = design->stored_gram || (NEW_ZEROS(design->ctx, products, A->count * A->count) &&
                                      pc_subset_select(&own, A->columns, A->count) &&
                                      pc_dense_gram(&own, A->old, products, A->count));
    for (int64_t b = A->old; ok && b < A->count; b++) {
        for (int64_t a = 0; a <= b; a++)
            G[A->slots[a] * step + A->slots[b]] =
                products ? products[a * A->count + b]
                         : pc_gram_row(design->stored_gram, A->columns[b])[A->columns[a]];
    }
    pc_subset_free(&own);
    free(products);
    return ok;
}

/* The kinds are parted first: a branch on them at each entry would make its cache miss wait. */
static bool gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    const pc_design *design = subset->design;
    const pc_block *X = &design->X->dense;
    int64_t size = subset->count;
    int64_t *room = NULL;
    if (!NEW(design->ctx, room, 4 * size))
        return false;
    members A = {0, 0, room, room + size};
    members E = {0, 0, room + 2 * size, room + 3 * size};
    for (int64_t k = 0; k < size; k++) {
        int64_t j = subset->columns[k];
        members *kind = j < X->cols ? &A : &E;
        kind->columns[kind->count] = j < X->cols ? j : j - X->cols;
        kind->slots[kind->count++] = k;
        kind->old += k < first;
    }
    for (int64_t e = E.old; e < E.count; e++)
        G[E.slots[e] * (step + 1)] = 1;
    for (int64_t a = 0; a < A.count; a++) {
        const void *column = pc_dense_at(X, 0, A.columns[a]);
        double scale = design->scale[A.columns[a]];
        for (int64_t e = a < A.old ? E.old : 0; e < E.count; e++)
            G[min_int(A.slots[a], E.slots[e]) * step + max_int(A.slots[a], E.slots[e])] =
                scale * pc_element(X->type, column, E.columns[e]);
    }
    bool ok = add_stored_products(design, &A, G, step);
    free(room);
    return ok;
}

/* Looking an entry up misses the cache. */
static double pair_cost(const pc_design *design)
{
    return design->stored_gram ? 16 : 0.5 * pc_dense_pair_cost(design);
}

const pc_storage *pc_augmented_storage(void)
{
    static const pc_storage storage = {
        moments,      read_column,   correlate_range,    pair_cost,    pc_dense_select,
        pc_dense_dot, pc_dense_axpy, pc_dense_correlate, pc_dense_add, gram,
        false};
    return &storage;
}
