/* The top eigenvector of a pencil that is known only by its products. */
#ifndef PAUCA_EIGEN_KRYLOV_H
#define PAUCA_EIGEN_KRYLOV_H

#include "eigen/pencil.h"

typedef struct {
    pauca_context *ctx;
    double *work;
    int64_t size;
    bool has_c;
    bool (*multiply)(void *arg, double *v, double *Av, double *Cv); /* it leaves v as it is */
    void *arg;
    const double *penalty; /* NULL, or taken from A's diagonal, which it may dwarf */
    double tolerance;      /* of the residual, relative to the value */
    int64_t most_products;

    double value; /* the result */
} pc_krylov;

/* x holds the start, and then the answer, with x'Cx = 1. Its value never falls. */
bool pc_krylov_top(pc_krylov *krylov, double *x);

#endif
