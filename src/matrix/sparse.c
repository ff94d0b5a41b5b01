/* Passes over a sparse X. */
#include "matrix/sparse.h"

#include "core/numbers.h"

void pc_sparse_moments(const pc_csc *X, int64_t j, const double *w, const double *v,
                       const pc_moments *out, int64_t to)
{
    double sum = 0;
    double squares = 0;
    double dot = 0;
    double largest = 0;
    for (int64_t k = X->starts[j]; k < X->starts[j + 1]; k++) {
        double x = X->values[k];
        double weighted = w ? w[X->indices[k]] * x : x;
        sum += weighted;
        squares += weighted * x;
        dot += v[X->indices[k]] * x;
        largest = max_real(largest, fabs(weighted));
    }
    out->low[to] = 0;
    out->sum[to] = sum;
    out->squares[to] = squares;
    out->dot[to] = dot;
    out->high[to] = largest;
}

static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    (void)typical_row;
    CLEAR(shift, count);
    for (int64_t j = 0; j < count; j++)
        pc_sparse_moments(&design->X->sparse.csc, first + j, w, v, out, j);
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    const pc_csc *X = &design->X->sparse.csc;
    CLEAR(x, design->n);
    for (int64_t k = X->starts[j]; k < X->starts[j + 1]; k++)
        x[X->indices[k]] = X->values[k];
}

static double centred_dot(const pc_csc *X, int64_t j, double centre, const double *v)
{
    double sum = 0;
    for (int64_t i = 0, k = X->starts[j]; i < X->rows; i++) {
        double x = k < X->starts[j + 1] && X->indices[k] == i ? X->values[k++] : 0;
        sum += (x - centre) * v[i];
    }
    return sum;
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    pc_csc X = design->X->sparse.csc;
    X.starts += first;
    X.cols = count;
    pc_kernel()->sparse_dots(&X, probe->interleaved, probe->width, out, out_step);
    for (int64_t j = 0; design->centred && j < count; j++) {
        double centre = design->centre[first + j];
        bool large = pc_has_large_mean(design, first + j);
        for (int64_t t = 0; t < probe->count; t++) {
            double *sum = &out[t * out_step + j];
            *sum = large ? centred_dot(&X, j, centre, probe->weighted[t])
                         : *sum - centre * probe->sum[t];
        }
    }
}

static double pair_cost(const pc_design *design)
{
    const pc_csc *X = &design->X->sparse.csc;
    return pc_sparse_pair_cost((double)X->starts[X->cols] / (double)X->cols, X->rows);
}

static bool select_columns(pc_subset *subset)
{
    const pc_csc *X = &subset->design->X->sparse.csc;
    return pc_sparse_pack(subset, X, subset->columns, (double)X->starts[X->cols] / (double)X->cols);
}

const pc_storage *pc_sparse_storage(void)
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
                                       false};
    return &storage;
}
