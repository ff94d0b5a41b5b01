/* The way in for every value of the option `solver`. */
#ifndef PAUCA_LASSO_SOLVERS_H
#define PAUCA_LASSO_SOLVERS_H

#include "lasso/engine.h"

/* In pursuit/lars_solver.c. */
bool pc_solve_by_lars(const pc_job *job, pc_solution *solutions);

static inline bool pc_solve(const pc_job *job, pc_solution *solutions)
{
    return job->problem->request->solver == SOLVER_LARS ? pc_solve_by_lars(job, solutions)
                                                        : pc_run_engine(job, solutions);
}

#endif
