/* A matrix known only by its products. Its columns are fetched as needed, and from then on it is
 * treated as a dense row-major matrix whose columns are in the cache. */
#ifndef PAUCA_MATRIX_OPERATOR_H
#define PAUCA_MATRIX_OPERATOR_H

#include "matrix/dense.h"

/* X or X' times `count` vectors that lie one after another, with the results checked. */
bool pc_operator_apply(pauca_context *ctx, const pc_source *X, bool adjoint, int64_t count,
                       const double *in, double *out);

/* Tests the adjoint against the forward product. */
bool pc_operator_check(pauca_context *ctx, const pc_source *X);

/* After a failure it writes zeros. */
void pc_operator_gather(const pc_design *design, const pc_gather *what);

#endif
