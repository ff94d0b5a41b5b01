/* Solves one response for a list of falling penalties. */
#ifndef PAUCA_LASSO_ENGINE_H
#define PAUCA_LASSO_ENGINE_H

#include "lasso/working_set.h"

/* In the user's units. Starts as zeros. */
typedef struct {
    pc_point coef;
    pauca_report report;
} pc_solution;

void pc_solutions_free(pc_solution *solutions, int64_t count);

/* Writes all p coefficients. */
void pc_solution_scatter(const pc_solution *solution, int64_t p, double *coef);

typedef struct {
    pc_problem *problem;
    const pc_response *response;
    const double *start; /* NULL, or the user's coefficients */
    bool shared;         /* other threads use the problem, so it cannot gain a shadow now */
    double l1_ratio;
    const double *alphas;
    int64_t count;
} pc_job;

bool pc_solve(const pc_job *job, pc_solution *solutions);

/* The least alpha * l1_ratio that keeps every penalised column out. */
bool pc_largest_l1(pc_problem *problem, const pc_response *response, double *l1);

#endif
