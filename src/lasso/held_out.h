/* The error of a fold's solutions on its test rows. */
#ifndef PAUCA_LASSO_HELD_OUT_H
#define PAUCA_LASSO_HELD_OUT_H

#include "lasso/solution.h"

/* errors[t * step] is the mean squared error of solution t, with a weight for every row of X. Some
 * weight must be above zero. */
bool pc_held_out_errors(const pc_problem *problem, const pc_response *response,
                        const double *weights, const pc_solution *solutions, int64_t count,
                        double *errors, int64_t step);

#endif
