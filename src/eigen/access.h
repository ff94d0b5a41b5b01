/* The ways to the Gram matrix of a covariance's variables. products.c adds the rest of A and C. */
#ifndef PAUCA_EIGEN_ACCESS_H
#define PAUCA_EIGEN_ACCESS_H

#include "eigen/covariance.h"

/* The vectors that receive one probe's products with each view, at that view's own variables. */
typedef struct {
    double *to[2];
} pc_destination;

typedef struct pc_gram_access {
    /* A batch of rows. */
    bool (*rows)(const pc_covariance *cov, const int64_t *variables, int64_t count,
                 const pc_destination *destinations);
    /* The product with the point's part in each view, to that view's destination. */
    bool (*multiply)(const pc_covariance *cov, const pc_point *point,
                     const pc_destination *destinations);
    /* The entries among the variables, below the diagonal at least. */
    bool (*block)(const pc_covariance *cov, const int64_t *variables, int64_t count, double *out,
                  int64_t step);
    pc_costs (*costs)(const pc_covariance *cov);
} pc_gram_access;

/* Sets the access, and the pencil's functions and costs. */
void pc_use_access(pc_covariance *cov, const pc_gram_access *access);

static inline double pc_pass_cost(const pc_covariance *cov)
{
    return pc_design_cost(&cov->designs[0]) +
           (cov->views == 2 ? pc_design_cost(&cov->designs[1]) : 0);
}

/* ---- from_data.c: a pass over the data for each batch of rows ------------------------------ */

extern const pc_gram_access pc_from_data;

void pc_read_unit_column(const pc_design *design, int64_t j, double *z);

/* ---- from_gram.c: the whole matrix, formed once -------------------------------------------- */

extern const pc_gram_access pc_from_gram;
bool pc_store_gram(pc_covariance *cov);

/* ---- from_sparse.c: a row from just the samples that have its variable --------------------- */

extern const pc_gram_access pc_from_sparse;
bool pc_suits_sparse_access(const pc_covariance *cov);
bool pc_transpose_views(pc_covariance *cov);

/* ---- from_sketch.c: good to about five digits, from dense data ----------------------------- */

extern const pc_gram_access pc_from_sketch;

#endif
