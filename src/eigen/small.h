/* A pencil (H, G) that is small enough to hold whole, and its top eigenvector. */
#ifndef PAUCA_EIGEN_SMALL_H
#define PAUCA_EIGEN_SMALL_H

#include "eigen/pencil.h"
#include "matrix/cholesky.h"

enum { LARGEST_BLOCK = 4096 };

/* Starts as zeros, but for ctx and work. */
typedef struct {
    pauca_context *ctx;
    double *work; /* a count of costs, to add to */
    int64_t size, step;
    double *H, *G; /* G is NULL for the identity */
    double *x;     /* the start, which may not be zero, and then the answer, with x'Gx = 1 */
    double value;

    double *M, *vectors;
    pc_cholesky factor;
    pc_buffer memory, order_memory;
} pc_small;

/* Makes room, and zeroes the rows' padding and x. */
bool pc_small_resize(pc_small *small, int64_t size, bool has_g);
void pc_small_free(pc_small *small);

/* The rows and columns of `whole` at the given positions. */
bool pc_small_select(pc_small *small, const pc_small *whole, const int64_t *positions,
                     int64_t count);

/* By safeguarded bisection. Unless `certain` it may stop at a lower eigenvector, though never below
 * its start. */
bool pc_small_bisect(pc_small *small, bool certain);

/* By coordinate ascent. With `positive`, x starts and stays at or above 0. */
bool pc_small_ascend(pc_small *small, bool positive);

/* The pseudo-inverse of value G - H at the top eigenvector, in M. Returns false if rounding or a
 * repeated eigenvalue leaves none. */
bool pc_small_pseudo_inverse(pc_small *small);

#endif
