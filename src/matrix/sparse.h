/* What the files of the sparse storage share, with each other and with convolutions. */
#ifndef PAUCA_MATRIX_SPARSE_H
#define PAUCA_MATRIX_SPARSE_H

#include <math.h>

#include "matrix/subset.h"

/* A column is normally centred after its products are summed. That loses digits if its mean dwarfs
 * its spread, so such a column, which has few zeros anyway, is centred element by element. */
static inline bool pc_has_large_mean(const pc_design *design, int64_t j)
{
    return fabs(design->centre[j]) > 4 * design->deviation[j] && design->scale[j] > 0;
}

/* Of the product of two columns that each have so many entries. */
static inline double pc_sparse_pair_cost(double entries, int64_t n)
{
    return 1 + entries * entries / (double)n;
}

/* Of column j, into element `to` of the moments, about a shift of 0. In place of the range it gives
 * 0 and the largest magnitude among the rows that have weight. */
void pc_sparse_moments(const pc_csc *X, int64_t j, const double *w, const double *v,
                       const pc_moments *out, int64_t to);

/* Selects. The subset's column k is column at[k] of X, or k if `at` is NULL. A typical column of
 * the design has so many entries. */
bool pc_sparse_pack(pc_subset *subset, const pc_csc *X, const int64_t *at, double typical);
/* The packed columns' multiples of root. NULL on failure. It also serves a subset with no rows. */
double *pc_sparse_shifts(pc_subset *subset);
double pc_sparse_column_dot(pc_subset *subset, int64_t k, const double *r);
void pc_sparse_axpy(pc_subset *subset, int64_t k, double a, double *r);
bool pc_sparse_correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                         double *out);
bool pc_sparse_add(pc_subset *subset, pc_positions list, const double *coef, int64_t count,
                   double *R);
bool pc_sparse_gram(pc_subset *subset, int64_t first, double *G, int64_t step);

#endif
