/* The problem in the solver's units. With Z the design and y of unit norm, it minimises
 *
 *     |y - Z b|^2 / 2 + sum_j (l1_j |b_j| + l2_j b_j^2 / 2).
 *
 * The user's units, standardising and penalty factors survive only in l1_j and l2_j. */
#ifndef PAUCA_LASSO_PROBLEM_H
#define PAUCA_LASSO_PROBLEM_H

#include <math.h>

#include "core/numbers.h"
#include "lasso/options.h"
#include "matrix/shadow.h"

/* What all responses and penalties share. */
typedef struct {
    const pc_request *request;
    pc_design design;
    /* Column j enters once |z_j'r| entry[j] exceeds the penalty's l1. It is 0 for a column that
     * never enters, and infinite for an unpenalised one. */
    double *entry;
    int64_t eligible, unpenalised; /* how many columns may enter, and how many of them freely */
    const pc_shadow *shadow;       /* NULL until one is built or borrowed */
    pc_shadow own_shadow;
} pc_problem;

typedef struct {
    double *y;
    double *correlations; /* Z'y */
    double centre, unit;  /* of the user's y */
    double squared_norm;  /* 1, or 0 for a constant y */
} pc_response;

/* Sets up the problem with its first response, which costs nothing more. Both start as zeros, and
 * need freeing after a failure too. */
bool pc_problem_init(pc_problem *problem, const pc_request *request, const pc_source *X,
                     const double *weights, pc_response *first);
void pc_problem_free(pc_problem *problem);

/* Builds the shadow, unless it exists or would not pay. Nothing else may be using the problem. */
bool pc_problem_add_shadow(pc_problem *problem);

bool pc_response_init(pc_response *response, const pc_problem *problem, const double *y,
                      const char *name);
void pc_response_free(pc_response *response);

/* The two steps of pc_response_init. The second is cheaper for several responses at once. */
bool pc_response_read(pc_response *response, const pc_problem *problem, const double *y,
                      const char *name);
bool pc_responses_correlate(pc_response *responses, int64_t count, const pc_problem *problem);

/* Of the user's y, centred if there is an intercept; or any positive number if that is 0. */
static inline double pc_response_norm(const pc_response *response, int64_t n)
{
    return response->unit * sqrt((double)n);
}

typedef struct {
    double l1, l2;
} pc_penalty;

/* Large enough to keep any column out, and small enough to compute with. */
#define HUGE_PENALTY 1e300

static inline pc_penalty pc_penalty_of(const pc_response *response, double alpha, double l1_ratio)
{
    return (pc_penalty){min_real(alpha * l1_ratio / response->unit, HUGE_PENALTY),
                        alpha * (1 - l1_ratio)};
}

static inline double pc_in_user_units(const pc_response *response, double objective)
{
    return objective * response->unit * response->unit;
}

/* l1_j and l2_j */
pc_penalty pc_column_penalty(const pc_problem *problem, pc_penalty penalty, int64_t j);

/* The user's coefficient for b_j = 1. */
double pc_coefficient_unit(const pc_problem *problem, const pc_response *response, int64_t j);

/* b_j for the user's starting coefficient, or 0 if that is not allowed or not credible. */
double pc_usable_start(const pc_problem *problem, const pc_response *response, int64_t j,
                       double coef);

#endif
