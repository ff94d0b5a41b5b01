/* A pencil made from data. Variable i is weight[i] z_i, where z_i is a unit column of one of the
 * views. Each matrix is a part of those variables' Gram matrix, plus a few outer products, and C
 * has a ridge too. Rows are computed when they are needed, unless the Gram matrix is cheap. */
#ifndef PAUCA_EIGEN_COVARIANCE_H
#define PAUCA_EIGEN_COVARIANCE_H

#include "eigen/result.h"
#include "matrix/design.h"

/* Where the Gram matrix goes. */
typedef enum {
    GRAM_IN_A, /* and C is the identity */
    GRAM_IN_C,
    GRAM_BY_VIEWS /* within a view to C, and across the two to A */
} pc_gram_role;

/* A sum of factors[t] vectors[t] vectors[t]'. */
typedef struct {
    int64_t count;
    double *vectors; /* a pencil's step apart */
    double *factors;
} pc_outer_products;

typedef struct {
    pc_pencil pencil; /* first, so that its functions can find the rest */
    pc_gram_role role;
    int views;
    int64_t first[3]; /* variable of each view, and the end */
    pc_source sources[2];
    pc_design designs[2];
    double *weight;
    double *ridge; /* added to C's diagonal */
    pc_outer_products a_terms, c_terms;
    double *gram; /* NULL, or that of the z_i */
    int64_t gram_step;
    double *panels; /* NULL, or the variables themselves, a few columns at a time */
} pc_covariance;

/* Measures X, and Y if not NULL, whose rows have the given weights or NULL. The caller then sets
 * weight, ridge and the pencil's vectors and sizes. Starts as zeros; close it after a failure too.
 */
bool pc_covariance_open(pc_covariance *cov, pauca_context *ctx, pc_gram_role role,
                        const pauca_matrix *X, const pauca_matrix *Y, const double *row_weights);
void pc_covariance_close(pc_covariance *cov);

static inline const pc_design *pc_design_of(const pc_covariance *cov, int64_t variable,
                                            int64_t *column)
{
    int view = variable >= cov->first[1];
    *column = variable - cov->first[view];
    return &cov->designs[view];
}

/* Once the weights are set, copies short dense data into a form that gives rows several times
 * faster, if it is small enough. */
bool pc_covariance_pack(pc_covariance *cov);

/* The sum of the point's variables in one view, in the design's step of elements. */
bool pc_scores(const pc_covariance *cov, const pc_point *point, int view, double *scores);

/* out[t * step + i] = weight[i] z_i'R_t, for up to MOST_PROBES vectors a design's step apart. */
bool pc_correlate(const pc_covariance *cov, const double *R, int64_t count, double *out);

/* Adds factor v v' to the terms, and for A to the diagonal too. */
bool pc_add_outer_product(pc_covariance *cov, pc_outer_products *terms, double factor,
                          const double *v);

#endif
