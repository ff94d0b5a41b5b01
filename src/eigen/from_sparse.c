/* z_i'z_j = scale_i scale_j (x_i'W x_j - n centre_i centre_j), since the weights W sum to n. */
#include "eigen/access.h"

/* Over the deviation. Centring after the sum loses its square. */
static const double LARGEST_MEAN = 16;
/* Beyond this a product of two entries could leave the range of a double. */
static const double LARGEST_SCALE = 1e100;

bool pc_suits_sparse_access(const pc_covariance *cov)
{
    for (int64_t i = 0, j = 0; i < cov->pencil.n; i++) {
        const pc_design *design = pc_design_of(cov, i, &j);
        double scale = design->scale[j];
        if (!design->X->is_sparse || design->X->is_convolution ||
            (scale > 0 && fabs(design->centre[j]) > LARGEST_MEAN * design->deviation[j]) ||
            scale > LARGEST_SCALE || (scale > 0 && scale < 1 / LARGEST_SCALE) ||
            fabs(design->centre[j]) > LARGEST_SCALE)
            return false;
    }
    return true;
}

bool pc_transpose_views(pc_covariance *cov)
{
    bool ok = true;
    for (int view = 0; ok && view < cov->views; view++)
        ok = pc_transpose(cov->pencil.ctx, &cov->sources[view].sparse.csc, &cov->by_rows[view]);
    return ok;
}

static void write_row(const pc_covariance *cov, int64_t variable, int view, double *restrict out)
{
    int64_t own = 0;
    const pc_design *design = pc_design_of(cov, variable, &own);
    const pc_csc *X = &design->X->sparse.csc;
    const pc_csc *samples = &cov->by_rows[view].csc;
    const pc_design *other = &cov->designs[view];
    double factor = design->scale[own] * cov->weight[variable];
    CLEAR(out, other->p);
    for (int64_t k = X->starts[own]; k < X->starts[own + 1]; k++) {
        int64_t i = X->indices[k];
        double x = factor * X->values[k] * (design->root ? design->root[i] * design->root[i] : 1);
        for (int64_t e = samples->starts[i]; e < samples->starts[i + 1]; e++)
            out[samples->indices[e]] += x * samples->values[e];
    }
    double shift = factor * design->centre[own] * (double)design->n;
    const double *weight = cov->weight + cov->first[view];
    for (int64_t j = 0; j < other->p; j++)
        out[j] = (out[j] - shift * other->centre[j]) * other->scale[j] * weight[j];
}

static bool rows(const pc_covariance *cov, const int64_t *variables, int64_t count,
                 const pc_destination *destinations)
{
    for (int64_t k = 0; k < count; k++)
        for (int view = 0; view < cov->views; view++)
            write_row(cov, variables[k], view, destinations[k].to[view] + cov->first[view]);
    return true;
}

static bool multiply(const pc_covariance *cov, const pc_point *point,
                     const pc_destination *destinations)
{
    return pc_from_data.multiply(cov, point, destinations);
}

static bool block(const pc_covariance *cov, const int64_t *variables, int64_t count, double *out,
                  int64_t step)
{
    return pc_from_data.block(cov, variables, count, out, step);
}

/* A search favours the fuller columns, so each counts by its share of the entries. */
static pc_costs costs(const pc_covariance *cov)
{
    double entries = 0;
    double squares = 0;
    for (int64_t i = 0, j = 0; i < cov->pencil.n; i++) {
        const int64_t *starts = pc_design_of(cov, i, &j)->X->sparse.csc.starts;
        double length = (double)(starts[j + 1] - starts[j]);
        entries += length;
        squares += length * length;
    }
    pc_costs cost = pc_from_data.costs(cov);
    cost.row = 0.5 * (double)cov->pencil.n +
               squares / max_real(entries, 1) * (5 + entries / (double)cov->designs[0].n);
    cost.product = cost.pass;
    cost.pass = 0;
    return cost;
}

const pc_gram_access pc_from_sparse = {rows, multiply, block, costs};
