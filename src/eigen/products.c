/* The rows, blocks and products of a pencil made from data. */
#include "eigen/access.h"

static pc_destination destination_of(const pc_covariance *cov, int view, double *A, double *C)
{
    if (cov->role != GRAM_BY_VIEWS)
        return (pc_destination){{cov->role == GRAM_IN_A ? A : C, NULL}};
    return view ? (pc_destination){{A, C}} : (pc_destination){{C, A}};
}

/* out[k] += the terms' product with points[k]. */
static void add_terms(const pc_pencil *pencil, const pc_outer_products *terms,
                      const pc_point *points, int64_t count, double *const *out)
{
    enum { GROUP = 24 };
    for (int64_t first = 0; first < terms->count; first += GROUP) {
        const void *vectors[GROUP];
        pc_vectors group = {PAUCA_FLOAT64, min_int(GROUP, terms->count - first), vectors, NULL};
        for (int64_t k = 0; k < count; k++) {
            double coef[GROUP] = {0};
            for (int64_t t = 0; t < group.count; t++) {
                const double *v = vectors[t] = terms->vectors + (first + t) * pencil->step;
                for (int64_t j = 0; j < points[k].count; j++)
                    coef[t] += v[points[k].at[j]] * points[k].x[j];
                coef[t] *= terms->factors[first + t];
            }
            pc_kernel()->combine(pencil->n, &group, NULL, coef, 1, out[k], 0);
        }
    }
}

/* Adds to the Gram matrix's share of the products all the rest. */
static void complete(const pc_covariance *cov, const pc_point *points, int64_t count,
                     double *const *Ax, double *const *Cx)
{
    for (int64_t k = 0; cov->role == GRAM_IN_C && k < count; k++)
        CLEAR(Ax[k], cov->pencil.n);
    add_terms(&cov->pencil, &cov->a_terms, points, count, Ax);
    if (cov->pencil.has_c)
        add_terms(&cov->pencil, &cov->c_terms, points, count, Cx);
}

static bool multiply(const pc_pencil *pencil, const pc_point *point, double *Ax, double *Cx)
{
    const pc_covariance *cov = (const pc_covariance *)pencil;
    pc_destination destinations[2] = {destination_of(cov, 0, Ax, Cx),
                                      destination_of(cov, 1, Ax, Cx)};
    if (!cov->access->multiply(cov, point, destinations))
        return false;
    complete(cov, point, 1, &Ax, &Cx);
    for (int64_t k = 0; pencil->has_c && k < point->count; k++)
        Cx[point->at[k]] += cov->ridge[point->at[k]] * point->x[k];
    return true;
}

static bool rows(const pc_pencil *pencil, const int64_t *indices, int64_t count, double *const *A,
                 double *const *C)
{
    const pc_covariance *cov = (const pc_covariance *)pencil;
    pc_destination destinations[WIDEST_BATCH] = {0};
    int64_t at[WIDEST_BATCH];
    double one = 1;
    pc_point units[WIDEST_BATCH] = {0};
    for (int64_t k = 0; k < count; k++) {
        int own = pc_view_of(cov, indices[k]);
        at[k] = indices[k];
        units[k] = (pc_point){1, &at[k], &one, 0};
        destinations[k] = destination_of(cov, own, A[k], C[k]);
        if (cov->role == GRAM_BY_VIEWS) {
            CLEAR(A[k] + cov->first[own], cov->designs[own].p);
            CLEAR(C[k] + cov->first[!own], cov->designs[!own].p);
        }
    }
    if (!cov->access->rows(cov, indices, count, destinations))
        return false;
    complete(cov, units, count, A, C);
    for (int64_t k = 0; k < count; k++) {
        A[k][indices[k]] = pencil->diagonal[indices[k]];
        if (pencil->has_c)
            C[k][indices[k]] = 1;
    }
    return true;
}

static void add_terms_to_block(const pc_pencil *pencil, const pc_outer_products *terms,
                               const int64_t *variables, int64_t count, double *out, int64_t step)
{
    for (int64_t t = 0; t < terms->count; t++) {
        const double *v = terms->vectors + t * pencil->step;
        for (int64_t a = 0; a < count; a++)
            for (int64_t b = 0; b < a; b++)
                out[a * step + b] += terms->factors[t] * v[variables[a]] * v[variables[b]];
    }
}

/* The Gram matrix goes to A first. Only the lower triangles are computed, and then mirrored. */
static void complete_block(const pc_covariance *cov, const int64_t *variables, int64_t count,
                           double *A, double *C, int64_t step)
{
    const pc_pencil *pencil = &cov->pencil;
    for (int64_t a = 0; C && a < count; a++) {
        for (int64_t b = 0; b < a; b++) {
            bool in_c = pc_view_of(cov, variables[a]) == pc_view_of(cov, variables[b]);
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

static bool block(const pc_pencil *pencil, const int64_t *variables, int64_t count, double *A,
                  double *C, int64_t step)
{
    const pc_covariance *cov = (const pc_covariance *)pencil;
    if (!cov->access->block(cov, variables, count, A, step))
        return false;
    complete_block(cov, variables, count, A, C, step);
    return true;
}

void pc_use_access(pc_covariance *cov, const pc_gram_access *access)
{
    pc_pencil *pencil = &cov->pencil;
    double terms = (double)(cov->a_terms.count + cov->c_terms.count);
    cov->access = access;
    pencil->rows = rows;
    pencil->multiply = multiply;
    pencil->block = block;
    pencil->cost = access->costs(cov);
    pencil->cost.row += 50 + (double)pencil->n * (0.3 * (1 + pencil->has_c) + 0.1 * terms);
    pencil->cost.entry += 0.5 * terms;
}
