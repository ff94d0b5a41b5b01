#include "core/threads.h"
#include "eigen/access.h"
#include "matrix/gram.h"

typedef struct {
    const pc_covariance *cov;
    int view;
    int64_t block;
    pc_probe probe;
    const pc_destination *destinations;
} pass;

static void correlate_block(void *arg, int64_t task, void *scratch)
{
    const pass *p = arg;
    const pc_design *design = &p->cov->designs[p->view];
    int64_t first = task * p->block;
    int64_t count = min_int(p->block, design->p - first);
    int64_t variable = p->cov->first[p->view] + first;
    double *products = scratch;
    double *scales = products + MOST_PROBES * p->block;
    design->storage->correlate_range(design, first, count, &p->probe, products, p->block);
    for (int64_t j = 0; j < count; j++)
        scales[j] = design->scale[first + j] * p->cov->weight[variable + j];
    for (int64_t t = 0; t < p->probe.count; t++)
        pc_kernel()->scale(count, 1,
                           &(pc_column){PAUCA_FLOAT64, products + t * p->block, 0, scales},
                           p->destinations[t].to[p->view] + variable);
}

static bool correlate_view(const pc_covariance *cov, int view, const double *R, int64_t count,
                           const pc_destination *destinations)
{
    const pc_design *design = &cov->designs[view];
    pass p = {cov, view, pc_design_block(design), {0}, destinations};
    bool ok =
        pc_probe_set(design, &p.probe, R, count) &&
        pc_parallel_for(design->ctx, divide_up(design->p, p.block), pc_design_cost(design),
                        (size_t)((MOST_PROBES + 1) * p.block) * sizeof *R, correlate_block, &p);
    pc_probe_free(&p.probe);
    return ok;
}

bool pc_correlate(const pc_covariance *cov, const double *R, int64_t count, double *out)
{
    pc_destination destinations[MOST_PROBES];
    for (int64_t t = 0; t < count; t++)
        destinations[t].to[0] = destinations[t].to[1] = out + t * cov->pencil.step;
    bool ok = true;
    for (int view = 0; ok && view < cov->views; view++)
        ok = correlate_view(cov, view, R, count, destinations);
    return ok;
}

bool pc_scores(const pc_covariance *cov, const pc_point *point, int view, double *scores)
{
    const pc_design *design = &cov->designs[view];
    pc_point own;
    pc_subset subset = {.design = design};
    bool ok = pc_point_init(&own, design->ctx, point->count);
    for (int64_t k = 0; ok && k < point->count; k++) {
        if (pc_design_of(cov, point->at[k], &own.at[own.count]) == design)
            own.x[own.count++] = point->x[k] * cov->weight[point->at[k]];
    }
    CLEAR(scores, design->step);
    ok = ok && (own.count == 0 ||
                (pc_subset_select(&subset, own.at, own.count) &&
                 design->storage->add(&subset, (pc_positions){own.count, NULL}, own.x, 1, scores)));
    pc_subset_free(&subset);
    pc_point_free(&own);
    return ok;
}

void pc_read_unit_column(const pc_design *design, int64_t j, double *z)
{
    design->storage->read(design, j, z);
    for (int64_t i = 0; i < design->n; i++)
        z[i] = (z[i] - design->centre[j]) * design->scale[j];
    for (int64_t i = 0; design->root && i < design->n; i++)
        z[i] *= design->root[i];
}

/* Each variable, a design's step apart. NULL on failure. */
static double *read_variables(const pc_covariance *cov, const int64_t *variables, int64_t count)
{
    int64_t step = cov->designs[0].step;
    double *Z = NULL;
    if (!NEW(cov->pencil.ctx, Z, count * step))
        return NULL;
    for (int64_t k = 0, j = 0; k < count; k++) {
        const pc_design *design = pc_design_of(cov, variables[k], &j);
        double weight = cov->weight[variables[k]];
        pc_read_unit_column(design, j, Z + k * step);
        for (int64_t i = 0; i < design->n; i++)
            Z[k * step + i] *= weight;
    }
    return Z;
}

static bool rows(const pc_covariance *cov, const int64_t *variables, int64_t count,
                 const pc_destination *destinations)
{
    double *Z = read_variables(cov, variables, count);
    bool ok = Z != NULL;
    for (int view = 0; ok && view < cov->views; view++)
        ok = correlate_view(cov, view, Z, count, destinations);
    free(Z);
    return ok;
}

static bool multiply(const pc_covariance *cov, const pc_point *point,
                     const pc_destination *destinations)
{
    int64_t step = cov->designs[0].step;
    double *R = NULL;
    bool ok = NEW(cov->pencil.ctx, R, cov->views * step);
    for (int view = 0; ok && view < cov->views; view++)
        ok = pc_scores(cov, point, view, R + view * step);
    for (int view = 0; ok && view < cov->views; view++)
        ok = correlate_view(cov, view, R, cov->views, destinations);
    free(R);
    return ok;
}

static bool block_across_views(const pc_covariance *cov, const int64_t *variables, int64_t count,
                               double *out, int64_t step)
{
    enum { GROUP = 24 };
    const pc_design *design = &cov->designs[0];
    double *Z = read_variables(cov, variables, count);
    const double **columns = NULL;
    bool ok = Z && NEW(design->ctx, columns, count);
    CLEAR(out, count * step);
    for (int64_t first = 0; ok && first < count; first += GROUP) {
        const void *values[GROUP];
        pc_vectors group = {PAUCA_FLOAT64, min_int(GROUP, count - first), values, NULL};
        for (int64_t k = 0; k < group.count; k++)
            values[k] = columns[first + k] = Z + (first + k) * design->step;
        pc_kernel()->cross(design->n, &group, columns, first + group.count, 1, out + first * step,
                           step, 1);
        ok = pc_alive(design->ctx);
    }
    free(Z);
    free((void *)columns);
    return ok;
}

static bool block(const pc_covariance *cov, const int64_t *variables, int64_t count, double *out,
                  int64_t step)
{
    if (cov->views == 2)
        return block_across_views(cov, variables, count, out, step);
    pc_subset subset = {.design = &cov->designs[0]};
    pc_gram gram = {0};
    bool ok = pc_subset_select(&subset, variables, count) && pc_gram_extend(&gram, &subset);
    for (int64_t a = 0; ok && a < count; a++)
        for (int64_t b = 0; b < a; b++)
            out[a * step + b] =
                pc_gram_row(&gram, a)[b] * cov->weight[variables[a]] * cov->weight[variables[b]];
    free(gram.values);
    pc_subset_free(&subset);
    return ok;
}

static pc_costs costs(const pc_covariance *cov)
{
    double pass_cost = pc_pass_cost(cov);
    double samples = (double)cov->designs[0].n;
    return (pc_costs){.pass = 1000 + 1.5 * pass_cost,
                      .row = 0.3 * pass_cost + 2 * samples,
                      .term = 3 * pass_cost / (double)cov->pencil.n,
                      .member = 3 * samples,
                      .entry = 3 + 0.02 * samples};
}

const pc_gram_access pc_from_data = {rows, multiply, block, costs};
