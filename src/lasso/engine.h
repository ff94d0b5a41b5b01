/* Solves one response for a list of falling penalties. */
#ifndef PAUCA_LASSO_ENGINE_H
#define PAUCA_LASSO_ENGINE_H

#include "lasso/solution.h"

typedef struct {
    pc_problem *problem;
    const pc_response *response;
    const double *start; /* NULL, or the user's coefficients */
    bool shared;         /* other threads use the problem, so it cannot gain a shadow now */
    double l1_ratio;
    const double *alphas;
    int64_t count;
} pc_job;

bool pc_run_engine(const pc_job *job, pc_solution *solutions);

/* Whether a Gram matrix of every column costs less than so many sweeps. */
bool pc_full_gram_pays(const pc_problem *problem, double sweeps);

/* The least alpha * l1_ratio that keeps every penalised column out. */
bool pc_largest_l1(pc_problem *problem, const pc_response *response, double *l1);

#endif
