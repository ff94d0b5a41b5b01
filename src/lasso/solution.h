/* An answer in the user's units. */
#ifndef PAUCA_LASSO_SOLUTION_H
#define PAUCA_LASSO_SOLUTION_H

#include "lasso/working_set.h"

/* Starts as zeros. */
typedef struct {
    pc_point coef;
    pauca_report report;
} pc_solution;

/* Sets the coefficients and the intercept from a point in the solver's units. */
bool pc_solution_set(pc_solution *solution, const pc_problem *problem, const pc_response *response,
                     const pc_point *point);
void pc_solutions_free(pc_solution *solutions, int64_t count);

/* Writes all p coefficients. */
void pc_solution_scatter(const pc_solution *solution, int64_t p, double *coef);

#endif
