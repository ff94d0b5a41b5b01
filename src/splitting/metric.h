/* Solves with I + rho M, for the matrices M that ADMM uses. */
#ifndef PAUCA_SPLITTING_METRIC_H
#define PAUCA_SPLITTING_METRIC_H

#include "matrix/cholesky.h"
#include "matrix/gram.h"
#include "matrix/linear.h"

typedef enum {
    METRIC_ROWS,      /* AA' or a little more, by a factor */
    METRIC_COLUMNS,   /* A'A, by a factor */
    METRIC_CIRCULANT, /* AA', where it is circulant */
    METRIC_NEAREST    /* kappa times the circulant nearest to AA' */
} pc_metric_kind;

/* Starts as zeros. */
typedef struct {
    pc_metric_kind kind;
    pc_linear *A;
    int64_t size;
    double kappa;
    double shift;                  /* a circulant metric adds this to rho M */
    bool trusted;                  /* kappa is known to be large enough */
    int64_t iterations_per_change; /* that cost about as much as a new rho does */
    double prepared;               /* the rho kappa that solves are ready for */

    pc_gram gram;    /* only its lower triangle is read */
    double rounding; /* the squared norm of what A lost on the way to it */
    pc_cholesky factor;
    double *triangle, *inverse; /* on a device, where a product is quicker than a solve */

    double *eigenvalues;           /* on the host, as a spectrum */
    double *multipliers, *spectra; /* in the back end */
} pc_metric;

/* For up to `capacity` vectors at a time. Free it after a failure too. */
bool pc_metric_init(pc_metric *metric, pc_linear *A, pc_metric_kind kind, int64_t capacity);
void pc_metric_free(pc_metric *metric);
void pc_metric_solve(pc_metric *metric, double rho, int64_t count, const double *in, double *out);

/* In factor.c. */
bool pc_factor_init(pc_metric *metric);
void pc_factor_prepare(pc_metric *metric);
void pc_factor_solve(pc_metric *metric, int64_t count, const double *in, double *out);

#endif
