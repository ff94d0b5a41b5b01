/* The way in for every value of the option `solver`, on either device. */
#ifndef PAUCA_LASSO_SOLVERS_H
#define PAUCA_LASSO_SOLVERS_H

#include "lasso/engine.h"

/* The jobs share their problem, their l1_ratio and their number of penalties, and the solutions of
 * each follow those of the one before. */
bool pc_solve_jobs(const pc_job *jobs, int64_t count, pc_solution *solutions);

static inline bool pc_solve(const pc_job *job, pc_solution *solutions)
{
    return pc_solve_jobs(job, 1, solutions);
}

/* Whether jobs like this one share a costly set-up, and so should be solved in one call. */
bool pc_solves_together(const pc_job *job);

/* In pursuit/lars_solver.c and splitting/lasso_solver.c. */
bool pc_solve_by_lars(const pc_job *job, pc_solution *solutions);
bool pc_solve_by_splitting(pc_solver solver, const pc_job *jobs, int64_t count,
                           pc_solution *solutions);

#endif
