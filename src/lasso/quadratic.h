/* The squared error on a working set, seen through its columns or through its Gram matrix.
 *
 * Either way a `state` is a vector that is linear in b and yields the correlations: the residual
 * y - Z b, or the correlations Z'y - G b themselves. The methods are written once, on states. */
#ifndef PAUCA_LASSO_QUADRATIC_H
#define PAUCA_LASSO_QUADRATIC_H

#include "lasso/working_set.h"

typedef struct {
    pc_working_set *set;
    bool by_gram;
} pc_quadratic;

static inline int64_t pc_state_length(pc_quadratic q)
{
    return q.by_gram ? q.set->count : q.set->subset.design->n + 1;
}

static inline double pc_state_dot(pc_quadratic q, int64_t k, const double *state)
{
    pc_subset *subset = &q.set->subset;
    return q.by_gram ? state[k] : subset->design->storage->dot(subset, k, state);
}

static inline void pc_state_axpy(pc_quadratic q, int64_t k, double a, double *state)
{
    pc_subset *subset = &q.set->subset;
    if (q.by_gram)
        pc_axpy(q.set->count, a, pc_gram_row(&q.set->gram, k), state);
    else
        subset->design->storage->axpy(subset, k, a, state);
}

static inline bool pc_state_dots(pc_quadratic q, pc_positions list, const double *state,
                                 double *out)
{
    pc_subset *subset = &q.set->subset;
    if (!q.by_gram)
        return subset->design->storage->correlate(subset, list, state, 1, out);
    for (int64_t k = 0; k < list.count; k++)
        out[k] = state[pc_position(list, k)];
    return true;
}

static inline bool pc_state_add(pc_quadratic q, pc_positions list, const double *coef,
                                double *state)
{
    pc_subset *subset = &q.set->subset;
    return q.by_gram ? pc_gram_add(q.set->ctx, &q.set->gram, list, coef, state)
                     : subset->design->storage->add(subset, list, coef, 1, state);
}

#endif
