#include "lasso/solution.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

bool pc_solution_set(pc_solution *solution, const pc_problem *problem, const pc_response *response,
                     const pc_point *point)
{
    pc_point *coef = &solution->coef;
    if (!pc_point_reserve(problem->design.ctx, coef, point->count))
        return false;
    double intercept = response->centre;
    for (int64_t k = 0; k < point->count; k++) {
        int64_t j = point->columns[k];
        double b = point->values[k];
        double value = b * pc_coefficient_unit(problem, response, j);
        intercept -= value * problem->design.centre[j];
        if (!isfinite(intercept) || (fabs(value) < DBL_MIN && fabs(b) > DBL_EPSILON))
            return pc_fail(problem->design.ctx, PAUCA_INVALID_DATA,
                           "the coefficient of column %" PRId64 " is beyond the range of a double: "
                           "rescale X or y",
                           j);
        coef->columns[coef->count] = j;
        coef->values[coef->count] = value;
        coef->count += value != 0;
    }
    solution->report.intercept = intercept;
    return true;
}

void pc_solutions_free(pc_solution *solutions, int64_t count)
{
    for (int64_t t = 0; solutions && t < count; t++)
        pc_point_free(&solutions[t].coef);
    free(solutions);
}

void pc_solution_scatter(const pc_solution *solution, int64_t p, double *coef)
{
    CLEAR(coef, p);
    for (int64_t k = 0; k < solution->coef.count; k++)
        coef[solution->coef.columns[k]] = solution->coef.values[k];
}
