/* The pencil of a caller's own matrices, which are read in place. */
#ifndef PAUCA_EIGEN_GIVEN_H
#define PAUCA_EIGEN_GIVEN_H

#include "eigen/pencil.h"
#include "matrix/source.h"

typedef struct {
    pc_pencil pencil; /* first, so that its functions can find the rest */
    pc_source A, C;
    double *c_diagonal; /* of the caller's C in the pencil's units; the ridge makes up the rest */
    double ridge;
    uint64_t checksum;
} pc_given;

/* A and C, which may be NULL, have passed pc_read_matrix. Starts as zeros; close it after a failure
 * too. */
bool pc_given_open(pc_given *given, pauca_context *ctx, const pauca_matrix *A,
                   const pauca_matrix *C, const pauca_eig_options *options);
void pc_given_close(pc_given *given);

#endif
