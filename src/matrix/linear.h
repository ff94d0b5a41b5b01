/* A matrix as the splitting solvers see it: products with vectors that live in a back end. */
#ifndef PAUCA_MATRIX_LINEAR_H
#define PAUCA_MATRIX_LINEAR_H

#include "backend/backend.h"
#include "kernel/kernel.h"

typedef struct pc_linear pc_linear;

/* For `count` vectors that lie one after another, as do the results. */
typedef void (*pc_linear_fn)(pc_linear *A, int64_t count, const double *in, double *out);

struct pc_linear {
    pc_backend *backend;
    int64_t rows, cols;
    pc_linear_fn forward, adjoint;
    pc_extent grid; /* on which the rows lie */
    bool circulant; /* AA' is, on that grid */
    /* NULL, or the same matrix on the host, where it is stored and so quick to read. */
    const struct pc_design *stored;
};

#endif
