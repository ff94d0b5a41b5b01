/* Builds the caller's result, in the caller's units. */
#ifndef PAUCA_EIGEN_RESULT_H
#define PAUCA_EIGEN_RESULT_H

#include "eigen/solve.h"

/* Room for `count` vectors. Destroy *vectors after a failure too. */
bool pc_result_create(const pc_pencil *pencil, int64_t count, bool from_data,
                      pauca_eigenvectors **vectors);

/* Gives the point the sign that makes its largest entry positive, and appends it. */
bool pc_result_append(pauca_eigenvectors *vectors, const pc_pencil *pencil, pc_answer *answer);

/* Ends a public call: hands the result over, or destroys it if the call failed. */
pauca_status pc_result_return(pauca_context *ctx, pauca_eigenvectors *result,
                              pauca_eigenvectors **vectors);

#endif
