/* The rows, blocks and products of a pencil made from data. */
#include "eigen/products.h"

#include "core/threads.h"
#include "matrix/subset.h"

static pc_destination destination_of(const pc_covariance *cov, int view, double *A, double *C)
{
    if (cov->role != GRAM_BY_VIEWS)
        return (pc_destination){{cov->role == GRAM_IN_A ? A : C, NULL}};
    return view ? (pc_destination){{A, C}} : (pc_destination){{C, A}};
}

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

bool pc_correlate_view(const pc_covariance *cov, int view, const double *R, int64_t count,
                       const pc_destination *destinations)
{
    if (cov->panels)
        return pc_correlate_panels(cov, view, R, count, destinations);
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
        ok = pc_correlate_view(cov, view, R, count, destinations);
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

void pc_read_variable(const pc_covariance *cov, int64_t variable, double *z)
{
    int64_t j = 0;
    const pc_design *design = pc_design_of(cov, variable, &j);
    design->storage->read(design, j, z);
    for (int64_t i = 0; i < design->n; i++)
        z[i] = (z[i] - design->centre[j]) * design->scale[j] * cov->weight[variable];
    for (int64_t i = 0; design->root && i < design->n; i++)
        z[i] *= design->root[i];
}

static void add_terms(const pc_pencil *pencil, const pc_outer_products *terms,
                      const pc_point *point, double *out)
{
    for (int64_t t = 0; t < terms->count; t++) {
        const double *v = terms->vectors + t * pencil->step;
        double overlap = 0;
        for (int64_t k = 0; k < point->count; k++)
            overlap += v[point->at[k]] * point->x[k];
        pc_axpy(pencil->n, terms->factors[t] * overlap, v, out);
    }
}

/* Adds to the Gram matrix's share of the products all the rest. */
static void complete(const pc_covariance *cov, const pc_point *point, double *Ax, double *Cx)
{
    if (cov->role == GRAM_IN_C)
        CLEAR(Ax, cov->pencil.n);
    add_terms(&cov->pencil, &cov->a_terms, point, Ax);
    if (!cov->pencil.has_c)
        return;
    add_terms(&cov->pencil, &cov->c_terms, point, Cx);
    for (int64_t k = 0; k < point->count; k++)
        Cx[point->at[k]] += cov->ridge[point->at[k]] * point->x[k];
}

static void multiply_stored(const pc_covariance *cov, const pc_point *point, double *Ax, double *Cx)
{
    CLEAR(Ax, cov->pencil.n);
    if (cov->pencil.has_c)
        CLEAR(Cx, cov->pencil.n);
    for (int64_t k = 0; k < point->count; k++) {
        int64_t i = point->at[k];
        pc_destination d = destination_of(cov, i >= cov->first[1], Ax, Cx);
        for (int view = 0; view < cov->views; view++) {
            int64_t first = cov->first[view];
            pc_column row = {PAUCA_FLOAT64, cov->gram + i * cov->gram_step + first, 0,
                             cov->weight + first};
            pc_kernel()->axpy(cov->first[view + 1] - first, point->x[k] * cov->weight[i], &row,
                              d.to[view] + first);
        }
    }
}

bool pc_covariance_multiply(const pc_pencil *pencil, const pc_point *point, double *Ax, double *Cx)
{
    const pc_covariance *cov = (const pc_covariance *)pencil;
    int64_t step = cov->designs[0].step;
    double *R = NULL;
    bool ok = cov->gram || NEW(pencil->ctx, R, 2 * step);
    pc_destination destinations[2] = {destination_of(cov, 0, Ax, Cx),
                                      destination_of(cov, 1, Ax, Cx)};
    for (int view = 0; ok && R && view < cov->views; view++)
        ok = pc_scores(cov, point, view, R + view * step);
    for (int view = 0; ok && R && view < cov->views; view++)
        ok = pc_correlate_view(cov, view, R, cov->views, destinations);
    if (cov->gram)
        multiply_stored(cov, point, Ax, Cx);
    if (ok)
        complete(cov, point, Ax, Cx);
    free(R);
    return ok;
}

bool pc_covariance_rows(const pc_pencil *pencil, const int64_t *indices, int64_t count,
                        double *const *A, double *const *C)
{
    const pc_covariance *cov = (const pc_covariance *)pencil;
    int64_t step = cov->designs[0].step;
    double *R = NULL;
    bool ok = cov->gram || NEW(pencil->ctx, R, count * step);
    pc_destination destinations[ROW_BATCH];
    for (int64_t k = 0; ok && R && k < count; k++) {
        pc_read_variable(cov, indices[k], R + k * step);
        int own = indices[k] >= cov->first[1];
        destinations[k] = destination_of(cov, own, A[k], C[k]);
        if (cov->role == GRAM_BY_VIEWS) {
            CLEAR(A[k] + cov->first[own], cov->designs[own].p);
            CLEAR(C[k] + cov->first[!own], cov->designs[!own].p);
        }
    }
    for (int view = 0; ok && R && view < cov->views; view++)
        ok = pc_correlate_view(cov, view, R, count, destinations);
    for (int64_t k = 0; ok && k < count; k++) {
        int64_t i = indices[k];
        pc_point unit = {1, &i, &(double){1}, 0};
        if (cov->gram)
            multiply_stored(cov, &unit, A[k], C[k]);
        complete(cov, &unit, A[k], C[k]);
        A[k][i] = pencil->diagonal[i];
        if (pencil->has_c)
            C[k][i] = 1;
    }
    free(R);
    return ok;
}

static void add_terms_to_block(const pc_pencil *pencil, const pc_outer_products *terms,
                               const int64_t *variables, int64_t count, double *out, int64_t step)
{
    for (int64_t t = 0; t < terms->count; t++) {
        const double *v = terms->vectors + t * pencil->step;
        for (int64_t a = 0; a < count; a++)
            for (int64_t b = 0; b <= a; b++)
                out[a * step + b] += terms->factors[t] * v[variables[a]] * v[variables[b]];
    }
}

/* The Gram matrix goes to A first. Only the lower triangles are computed, and then mirrored. */
static void complete_block(const pc_covariance *cov, const int64_t *variables, int64_t count,
                           double *A, double *C, int64_t step)
{
    const pc_pencil *pencil = &cov->pencil;
    for (int64_t a = 0; C && a < count; a++) {
        for (int64_t b = 0; b <= a; b++) {
            bool in_c = (variables[a] >= cov->first[1]) == (variables[b] >= cov->first[1]);
            C[a * step + b] = in_c ? A[a * step + b] : 0;
            A[a * step + b] = in_c ? 0 : A[a * step + b];
        }
    }
    add_terms_to_block(pencil, &cov->a_terms, variables, count, A, step);
    if (C)
        add_terms_to_block(pencil, &cov->c_terms, variables, count, C, step);
    for (int64_t a = 0; a < count; a++) {
        A[a * step + a] = pencil->diagonal[variables[a]];
        for (int64_t b = 0; b < a; b++)
            A[b * step + a] = A[a * step + b];
    }
    for (int64_t a = 0; C && a < count; a++) {
        C[a * step + a] = 1;
        for (int64_t b = 0; b < a; b++)
            C[b * step + a] = C[a * step + b];
    }
}

bool pc_covariance_block(const pc_pencil *pencil, const int64_t *variables, int64_t count,
                         double *A, double *C, int64_t step)
{
    enum { GROUP = 24 };
    const pc_covariance *cov = (const pc_covariance *)pencil;
    const pc_design *design = &cov->designs[0];
    double *Z = NULL;
    const double **columns = NULL;
    bool ok = NEW(pencil->ctx, Z, count * design->step) && NEW(pencil->ctx, columns, count);
    CLEAR(A, count * step);
    for (int64_t first = 0; ok && first < count; first += GROUP) {
        const void *values[GROUP];
        pc_vectors group = {PAUCA_FLOAT64, min_int(GROUP, count - first), values, NULL};
        for (int64_t k = 0; k < group.count; k++) {
            pc_read_variable(cov, variables[first + k], Z + (first + k) * design->step);
            values[k] = columns[first + k] = Z + (first + k) * design->step;
        }
        pc_kernel()->cross(design->n, &group, columns, first + group.count, 1, A + first * step,
                           step, 1);
        ok = pc_alive(pencil->ctx);
    }
    if (ok)
        complete_block(cov, variables, count, A, C, step);
    free(Z);
    free((void *)columns);
    return ok;
}
