#include "matrix/convolution.h"

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/sparse.h"

bool pc_convolve(pauca_context *ctx, const pc_convolution *A, bool adjoint, int64_t count,
                 const double *in, double *out)
{
    pc_backend host;
    pc_bank bank;
    if (pc_backend_open(&host, ctx, PAUCA_CPU) &&
        pc_bank_init(&bank, &host, A, 1, pc_has_small_filters(A)))
        (adjoint ? bank.linear.adjoint : bank.linear.forward)(&bank.linear, count, in, out);
    pc_backend_close(&host);
    return pc_backend_ok(&host);
}

/* Writes the non-zeros of column j, in no order, and returns their number. */
static int64_t make_column(const pc_convolution *A, int64_t j, int32_t *rows, double *values)
{
    const pc_stencil *s = &A->stencil;
    const int64_t *shape = s->shape.along;
    int64_t point = j % pc_volume(s->shape);
    int64_t z0 = point / shape[2] / shape[1] - s->origin.along[0];
    int64_t y0 = point / shape[2] % shape[1] - s->origin.along[1];
    int64_t x0 = point % shape[2] - s->origin.along[2];
    const double *h = s->filters + j / pc_volume(s->shape) * pc_volume(s->taps);
    int64_t count = 0;
    for (int64_t dz = 0; dz < s->taps.along[0]; dz++) {
        for (int64_t dy = 0; dy < s->taps.along[1]; dy++, h += s->width) {
            int64_t z = pc_wrapped(s, 0, z0 + dz);
            int64_t y = pc_wrapped(s, 1, y0 + dy);
            for (int64_t dx = 0; z >= 0 && y >= 0 && dx < s->width; dx++) {
                int64_t x = pc_wrapped(s, 2, x0 + dx);
                int64_t i = (z * shape[1] + y) * shape[2] + x;
                rows[count] = (int32_t)i;
                values[count] = h[dx];
                count += x >= 0 && h[dx] != 0 && (!A->mask || A->mask[i]);
            }
        }
    }
    return count;
}

/* Room for `count` columns. */
static bool reserve_columns(pauca_context *ctx, const pc_convolution *A, int64_t count,
                            pc_compressed *X)
{
    int64_t entries = count * pc_volume(A->stencil.taps);
    bool ok = NEW_ZEROS(ctx, X->starts, count + 1) && NEW(ctx, X->indices, entries) &&
              NEW(ctx, X->values, entries);
    X->csc = (pc_csc){pc_volume(A->stencil.shape), count, X->starts, X->indices, X->values};
    return ok;
}

/* An FFT's rounding is relative to the whole result, so it would give a size to a column that has
 * next to nothing on the rows that count. Such columns are summed entry by entry. */
static void redo_faint_columns(const pc_design *design, const double *squared_filters,
                               const double *w, const double *v, const pc_moments *out)
{
    const pc_convolution *A = &design->X->convolution;
    int64_t taps = pc_volume(A->stencil.taps);
    pc_compressed column = {0};
    bool ok = reserve_columns(design->ctx, A, 1, &column);
    for (int64_t filter = 0; ok && filter < A->stencil.filter_count; filter++) {
        double faint = 0;
        for (int64_t k = 0; k < taps; k++)
            faint += 1e-3 * squared_filters[filter * taps + k];
        for (int64_t j = filter * design->n; j < (filter + 1) * design->n; j++) {
            if (out->squares[j] < faint && (ok = pc_alive(design->ctx))) {
                column.starts[1] = make_column(A, j, column.indices, column.values);
                pc_sparse_moments(&column.csc, 0, w, v, out, j);
            }
        }
    }
    pc_compressed_free(&column);
}

/* The block is all the columns. In place of the range it gives 0 and the norm. */
static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    (void)first;
    (void)typical_row;
    pauca_context *ctx = design->ctx;
    const pc_convolution *A = &design->X->convolution;
    int64_t size = A->stencil.filter_count * pc_volume(A->stencil.taps);
    pc_convolution squared = *A;
    double *squares = NULL;
    double *weights = NULL;
    double *const outputs[] = {shift, out->sum, out->squares, out->dot, out->low, out->high};
    for (size_t k = 0; k < sizeof outputs / sizeof *outputs; k++)
        CLEAR(outputs[k], count);
    if (NEW(ctx, squares, size) && NEW(ctx, weights, design->n)) {
        for (int64_t k = 0; k < size; k++)
            squares[k] = A->stencil.filters[k] * A->stencil.filters[k];
        for (int64_t i = 0; i < design->n; i++)
            weights[i] = w ? w[i] : 1;
        squared.stencil.filters = squares;
        if (pc_convolve(ctx, A, true, 1, weights, out->sum) &&
            pc_convolve(ctx, &squared, true, 1, weights, out->squares) &&
            pc_convolve(ctx, A, true, 1, v, out->dot) && !pc_has_small_filters(A))
            redo_faint_columns(design, squares, w, v, out);
        for (int64_t j = 0; j < count; j++)
            out->high[j] = sqrt(out->squares[j]) + fabs(out->sum[j]) + fabs(out->dot[j]);
    }
    free(squares);
    free(weights);
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    pc_compressed column = {0};
    CLEAR(x, design->n);
    if (reserve_columns(design->ctx, &design->X->convolution, 1, &column)) {
        int64_t count = make_column(&design->X->convolution, j, column.indices, column.values);
        for (int64_t k = 0; k < count; k++)
            x[column.indices[k]] = column.values[k];
    }
    pc_compressed_free(&column);
}

static bool adjoint(const pc_design *design, int64_t count, const double *in, double *out)
{
    return pc_convolve(design->ctx, &design->X->convolution, true, count, in, out);
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    (void)first;
    (void)count;
    (void)out_step;
    pc_correlate_by_product(design, adjoint, probe, out);
}

static double pair_cost(const pc_design *design)
{
    return pc_sparse_pair_cost((double)pc_volume(design->X->convolution.stencil.taps),
                               design->X->n);
}

static bool select_columns(pc_subset *subset)
{
    const pc_convolution *A = &subset->design->X->convolution;
    pc_compressed chosen = {0};
    bool ok = reserve_columns(subset->design->ctx, A, subset->count, &chosen);
    for (int64_t c = 0; ok && c < subset->count; c++) {
        int64_t start = chosen.starts[c];
        chosen.starts[c + 1] = start + make_column(A, subset->columns[c], chosen.indices + start,
                                                   chosen.values + start);
    }
    ok = ok && pc_sparse_pack(subset, &chosen.csc, NULL, (double)pc_volume(A->stencil.taps));
    pc_compressed_free(&chosen);
    return ok;
}

const pc_storage *pc_convolution_storage(void)
{
    static const pc_storage storage = {moments,
                                       read_column,
                                       correlate_range,
                                       pair_cost,
                                       select_columns,
                                       pc_sparse_column_dot,
                                       pc_sparse_axpy,
                                       pc_sparse_correlate,
                                       pc_sparse_add,
                                       pc_sparse_gram,
                                       true};
    return &storage;
}
