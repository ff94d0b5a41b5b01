#include "lasso/solvers.h"

#include "lasso/judge.h"
#include "matrix/resident.h"

/* The engine is several times quicker on a sparse code. A dense one makes it store a column for
 * each point, which must not come to more entries than this. */
enum { MOST_ENGINE_ENTRIES = 1 << 27 };

/* The engine pays for each column by its length, and the FFT does not. */
static pc_solver solver_for(const pc_job *job)
{
    const pc_problem *problem = job->problem;
    const pc_source *X = problem->design.X;
    if (problem->request->solver != SOLVER_AUTO || !X->is_convolution ||
        pc_has_small_filters(&X->convolution) ||
        X->n * pc_volume(X->convolution.stencil.taps) <= MOST_ENGINE_ENTRIES ||
        problem->unpenalised > 0 || job->alphas[job->count - 1] == 0)
        return problem->request->solver;
    return SOLVER_FFT;
}

bool pc_solves_together(const pc_job *job)
{
    return solver_for(job) >= SOLVER_ISTA || job->problem->design.ctx->device != PAUCA_CPU;
}

static bool judge_again(pc_judge *judge, const pc_job *job, pc_solution *solutions)
{
    int64_t p = job->problem->design.p;
    for (int64_t first = 0; first < job->count; first += judge->capacity) {
        int64_t count = min_int(judge->capacity, job->count - first);
        CLEAR(judge->x, count * p);
        for (int64_t t = 0; t < count; t++) {
            const pc_point *coef = &solutions[first + t].coef;
            for (int64_t k = 0; k < coef->count; k++)
                judge->x[t * p + coef->columns[k]] =
                    coef->values[k] /
                    pc_coefficient_unit(job->problem, job->response, coef->columns[k]);
        }
        if (!pc_judge_answers(judge, job, first, count, solutions))
            return false;
    }
    return true;
}

/* The engine aims past tol, so that the processor's rounding cannot undo its verdict. */
static bool run_engine_on_device(const pc_job *jobs, int64_t count, pc_solution *solutions)
{
    const pc_problem *problem = jobs->problem;
    pc_request stricter = *problem->request;
    stricter.options.tol *= 0.5;
    pc_problem there = {.request = &stricter,
                        .entry = problem->entry,
                        .eligible = problem->eligible,
                        .unpenalised = problem->unpenalised};
    pc_resident resident = {0};
    pc_judge judge = {0};
    bool ok = pc_resident_init(&resident, &problem->design, &there.design) &&
              pc_judge_init(&judge, problem, min_int(jobs->count, MOST_PROBES));
    for (int64_t k = 0; ok && k < count; k++, solutions += jobs->count) {
        pc_job job = jobs[k];
        job.problem = &there;
        ok = pc_run_engine(&job, solutions) && judge_again(&judge, &jobs[k], solutions);
    }
    pc_judge_free(&judge);
    pc_resident_free(&resident);
    return ok;
}

bool pc_solve_jobs(const pc_job *jobs, int64_t count, pc_solution *solutions)
{
    pc_solver solver = solver_for(jobs);
    if (solver >= SOLVER_ISTA)
        return pc_solve_by_splitting(solver, jobs, count, solutions);
    if (jobs->problem->design.ctx->device != PAUCA_CPU)
        return run_engine_on_device(jobs, count, solutions);
    bool ok = true;
    for (int64_t k = 0; ok && k < count; k++)
        ok = (solver == SOLVER_LARS ? pc_solve_by_lars
                                    : pc_run_engine)(&jobs[k], solutions + k * jobs->count);
    return ok;
}
