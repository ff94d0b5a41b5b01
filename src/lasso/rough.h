/* A rough Gram matrix takes a third of the time to form, and is that of slightly different columns.
 * Moving the set's targets makes its correlations exact at one point, and each solve from there
 * gains two to four digits. That pays for one penalty, but not for each of a path's. */
#ifndef PAUCA_LASSO_ROUGH_H
#define PAUCA_LASSO_ROUGH_H

#include "lasso/certificate.h"
#include "lasso/face.h"

/* What a rough entry costs, as a share of an exact one. */
#define ROUGH_SHARE 0.3

static inline bool pc_is_rough(const pc_working_set *set)
{
    return set->subset.rough && set->gram.count == set->count;
}

/* Whether the set is rough, or should become so before its Gram matrix next grows. */
bool pc_rough_pays(const pc_working_set *set);

/* Of the exact correlations that one correction needs. */
double pc_correction_cost(const pc_working_set *set);

/* Changing it empties the Gram matrix and the factor. A set that stops being rough stays so. */
void pc_set_rough(pc_working_set *set, bool rough);

/* Takes the exact correlations at set->b, or computes them if g is NULL. */
bool pc_correct_rough(pc_working_set *set, const double *g, pc_buffer *memory);

/* The relative gap that the rough matrix is likely to leave. Once corrections stop shrinking it is
 * 0 if they are small enough for `tol`, and infinite if not. */
double pc_rough_error(const pc_working_set *set, double tol);

#endif
