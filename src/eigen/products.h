/* What the files of the covariance share. */
#ifndef PAUCA_EIGEN_PRODUCTS_H
#define PAUCA_EIGEN_PRODUCTS_H

#include "eigen/covariance.h"

/* The vectors that receive one probe's products with each view, at that view's own variables. */
typedef struct {
    double *to[2];
} pc_destination;

/* The products of one view's variables with up to MOST_PROBES vectors, a design's step apart. */
bool pc_correlate_view(const pc_covariance *cov, int view, const double *R, int64_t count,
                       const pc_destination *destinations);

/* The same, from the panels. */
bool pc_correlate_panels(const pc_covariance *cov, int view, const double *R, int64_t count,
                         const pc_destination *destinations);

void pc_read_variable(const pc_covariance *cov, int64_t variable, double *z);

/* The functions of the pencil. */
bool pc_covariance_rows(const pc_pencil *pencil, const int64_t *indices, int64_t count,
                        double *const *A, double *const *C);
bool pc_covariance_multiply(const pc_pencil *pencil, const pc_point *point, double *Ax, double *Cx);
bool pc_covariance_block(const pc_pencil *pencil, const int64_t *variables, int64_t count,
                         double *A, double *C, int64_t step);

#endif
