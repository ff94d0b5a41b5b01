/* A convolution as a sparse X whose columns are made when they are needed. */
#ifndef PAUCA_MATRIX_CONVOLUTION_H
#define PAUCA_MATRIX_CONVOLUTION_H

#include "matrix/filter_bank.h"

/* A x or A'x on the processor. */
bool pc_convolve(pauca_context *ctx, const pc_convolution *A, bool adjoint, int64_t count,
                 const double *in, double *out);

#endif
