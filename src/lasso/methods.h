/* The methods that solve the problem on a working set, from its current point. */
#ifndef PAUCA_LASSO_METHODS_H
#define PAUCA_LASSO_METHODS_H

#include "lasso/face.h"

/* Of a stage on the way to a distant penalty. */
#define STAGE_TOL 0.1

typedef struct {
    double tol;         /* on the gap, relative to the objective */
    int64_t iterations; /* so far, for this penalty */
    int64_t most_iterations;
} pc_goal;

/* Newton steps on a changing face. They end at the exact solution however correlated the columns
 * are. The Gram matrix must be up to date. If the face sees the columns instead, the factor only
 * preconditions, which recovers the digits that the Gram matrix loses. */
bool pc_active_set(pc_face *face, pc_goal *goal);

/* Whether the last answer needs that recovery although it may pass the certificate.
 * Among nearly dependent and barely penalised columns, a slope below the rounding floor can still
 * hide a real gain. */
bool pc_floor_may_hide_gain(const pc_working_set *set, double tol);

/* Coordinate descent, with conjugate gradients on the support once it slows. *passes holds a limit
 * on its passes over the support on entry, and their number on return. */
bool pc_descend(pc_face *face, pc_goal *goal, double *passes, bool *finished);

/* Tests whether the set's point is optimal, after solving on its support if `solve` is set. */
bool pc_polish(pc_face *face, double tol, bool solve, bool *optimal);

/* The solver "irls". The face must see the columns. */
bool pc_reweighted_least_squares(pc_face *face, pc_goal *goal);

#endif
