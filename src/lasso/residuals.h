/* The residuals of several points, in one pass over the working set's columns. */
#ifndef PAUCA_LASSO_RESIDUALS_H
#define PAUCA_LASSO_RESIDUALS_H

#include "lasso/working_set.h"

/* Starts as zeros. */
typedef struct {
    double *R; /* design->step apart */
    pc_buffer memory, coefficients, slots;
} pc_residuals;

/* Every column of the points must have a slot. */
bool pc_compute_residuals(pc_residuals *residuals, pc_working_set *set,
                          const pc_point *const *points, int64_t count);
void pc_residuals_free(pc_residuals *residuals);

#endif
