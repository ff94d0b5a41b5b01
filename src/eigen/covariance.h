/* A pencil made from data. Variable i is weight[i] z_i, where z_i is a unit column of one of the
 * views. Each matrix is a part of those variables' Gram matrix, plus a few outer products, and C
 * has a ridge too. */
#ifndef PAUCA_EIGEN_COVARIANCE_H
#define PAUCA_EIGEN_COVARIANCE_H

#include "eigen/pencil.h"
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

/* Copies X and Y to 16 bits. Starts as zeros. */
typedef struct {
    int64_t pairs;    /* of rows */
    uint32_t *panels; /* each view starts a new one */
    double *scale;    /* that makes each column a variable */
    int32_t *gram;    /* NULL, or the products of all the panels' columns */
} pc_sketch;

typedef struct pc_covariance {
    pc_pencil pencil; /* first, so that its functions can find the rest */
    pc_gram_role role;
    int views;
    int64_t first[3]; /* variable of each view, and the end */
    pc_source sources[2];
    pc_design designs[2];
    double *weight;
    double *ridge; /* added to C's diagonal */
    pc_outer_products a_terms, c_terms;
    /* NULL, or each row's class. C's terms then take out the classes' means, and term c holds
     * those of class c, over class_unit. */
    const int64_t *classes;
    double class_unit;

    const struct pc_gram_access *access;
    double *gram; /* NULL, or that of the z_i */
    int64_t gram_step;
    pc_compressed by_rows[2]; /* empty, or the transposes of sparse views */
    pc_sketch sketch;
} pc_covariance;

/* Measures X, and Y if not NULL, whose rows have the given weights or NULL. The caller then sets
 * weight, ridge and the pencil's vectors and sizes. Starts as zeros; close it after a failure too.
 */
bool pc_covariance_open(pc_covariance *cov, pauca_context *ctx, pc_gram_role role,
                        const pauca_matrix *X, const pauca_matrix *Y, const double *row_weights);
void pc_covariance_close(pc_covariance *cov);

/* Readies the pencil for a search, by the cheapest way to its rows. `rough` is NULL, or room for a
 * rough pencil, which borrows all its arrays and lasts until A changes. */
bool pc_covariance_ready(pc_covariance *cov, pc_covariance *rough);

static inline int pc_view_of(const pc_covariance *cov, int64_t variable)
{
    return variable >= cov->first[1];
}

static inline const pc_design *pc_design_of(const pc_covariance *cov, int64_t variable,
                                            int64_t *column)
{
    int view = pc_view_of(cov, variable);
    *column = variable - cov->first[view];
    return &cov->designs[view];
}

/* The sum of the point's variables in one view, in the design's step of elements. */
bool pc_scores(const pc_covariance *cov, const pc_point *point, int view, double *scores);

/* out[t * step + i] = weight[i] z_i'R_t, for up to MOST_PROBES vectors a design's step apart. */
bool pc_correlate(const pc_covariance *cov, const double *R, int64_t count, double *out);

/* Adds factor v v' to the terms, and for A to the diagonal too. */
bool pc_add_outer_product(pc_covariance *cov, pc_outer_products *terms, double factor,
                          const double *v);
void pc_outer_products_free(pc_outer_products *terms);

#endif
