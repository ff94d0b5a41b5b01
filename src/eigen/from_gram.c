#include "eigen/access.h"
#include "matrix/gram.h"

/* The products of the narrower view's columns with the other's. */
static bool store_cross_products(pc_covariance *cov)
{
    pauca_context *ctx = cov->pencil.ctx;
    int narrow = cov->designs[1].p < cov->designs[0].p;
    const pc_design *own = &cov->designs[narrow];
    const pc_design *other = &cov->designs[!narrow];
    int64_t step = cov->gram_step;
    double *corner = cov->gram + cov->first[narrow] * step + cov->first[!narrow];
    double *mirror = cov->gram + cov->first[!narrow] * step + cov->first[narrow];
    double *R = NULL;
    pc_probe probe = {0};
    bool ok = NEW(ctx, R, MOST_PROBES * own->step);
    for (int64_t first = 0; ok && first < own->p; first += MOST_PROBES) {
        int64_t count = min_int(MOST_PROBES, own->p - first);
        double *out[MOST_PROBES];
        for (int64_t k = 0; k < count; k++) {
            pc_read_unit_column(own, first + k, R + k * own->step);
            out[k] = corner + (first + k) * step;
        }
        ok = pc_design_correlate_all(other, &probe, R, count, out);
        for (int64_t j = 0; ok && j < other->p; j++)
            for (int64_t k = 0; k < count; k++)
                mirror[j * step + first + k] = out[k][j];
    }
    pc_probe_free(&probe);
    free(R);
    return ok;
}

bool pc_store_gram(pc_covariance *cov)
{
    if (cov->views == 1) {
        pc_gram gram = {0};
        bool ok = pc_gram_of_all(&cov->designs[0], &gram);
        cov->gram = gram.values;
        cov->gram_step = gram.step;
        return ok;
    }
    cov->gram_step = cov->pencil.step;
    bool ok = NEW(cov->pencil.ctx, cov->gram, cov->pencil.n * cov->gram_step);
    for (int view = 0; ok && view < 2; view++) {
        pc_gram gram = {0};
        ok = pc_gram_of_all(&cov->designs[view], &gram);
        for (int64_t k = 0, first = cov->first[view]; ok && k < gram.count; k++)
            COPY(cov->gram + (first + k) * cov->gram_step + first, pc_gram_row(&gram, k),
                 gram.count);
        free(gram.values);
    }
    return ok && store_cross_products(cov);
}

/* Row i in one view, short of its own weight. */
static pc_column part_of_row(const pc_covariance *cov, int64_t i, int view)
{
    int64_t first = cov->first[view];
    return (pc_column){PAUCA_FLOAT64, cov->gram + i * cov->gram_step + first, 0,
                       cov->weight + first};
}

static bool rows(const pc_covariance *cov, const int64_t *variables, int64_t count,
                 const pc_destination *destinations)
{
    for (int64_t k = 0; k < count; k++) {
        for (int view = 0; view < cov->views; view++) {
            pc_column row = part_of_row(cov, variables[k], view);
            pc_kernel()->scale(cov->designs[view].p, cov->weight[variables[k]], &row,
                               destinations[k].to[view] + cov->first[view]);
        }
    }
    return true;
}

static bool multiply(const pc_covariance *cov, const pc_point *point,
                     const pc_destination *destinations)
{
    for (int view = 0; view < cov->views; view++) {
        for (int own = 0; own < cov->views; own++)
            CLEAR(destinations[own].to[view] + cov->first[view], cov->designs[view].p);
        for (int64_t k = 0; k < point->count; k++) {
            int64_t i = point->at[k];
            pc_column row = part_of_row(cov, i, view);
            pc_kernel()->axpy(cov->designs[view].p, point->x[k] * cov->weight[i], &row,
                              destinations[pc_view_of(cov, i)].to[view] + cov->first[view]);
        }
    }
    return true;
}

static bool block(const pc_covariance *cov, const int64_t *variables, int64_t count, double *out,
                  int64_t step)
{
    for (int64_t a = 0; a < count; a++) {
        const double *row = cov->gram + variables[a] * cov->gram_step;
        for (int64_t b = 0; b < a; b++)
            out[a * step + b] =
                row[variables[b]] * cov->weight[variables[a]] * cov->weight[variables[b]];
    }
    return true;
}

static pc_costs costs(const pc_covariance *cov)
{
    return (pc_costs){.term = 25 + 0.15 * (double)cov->pencil.n, .entry = 3};
}

const pc_gram_access pc_from_gram = {rows, multiply, block, costs};
