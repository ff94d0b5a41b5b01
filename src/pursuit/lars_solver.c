/* The Lasso's solver "lars": follow the path, and read each penalty's solution off it. */
#include "lasso/solvers.h"
#include "pursuit/path.h"

static void add_knot(const pauca_codes *path, int64_t t, double share, double *coef)
{
    for (int64_t k = path->starts[t]; share > 0 && k < path->starts[t + 1]; k++)
        coef[path->indices[k]] += share * path->values[k];
}

bool pc_solve_by_lars(const pc_job *job, pc_solution *solutions)
{
    const pc_design *design = &job->problem->design;
    if (job->l1_ratio < 1 || job->problem->unpenalised > 0)
        return pc_fail(design->ctx, PAUCA_INVALID_OPTION, "solver 'lars' does not support %s",
                       job->l1_ratio < 1 ? "an l1_ratio below 1" : "a penalty_factor of 0");
    pauca_pursuit_options options;
    pauca_pursuit_options_init(&options);
    options.method = PAUCA_LASSO_LARS;
    options.positive = job->problem->request->options.positive;
    options.penalty = min_real(job->alphas[job->count - 1] * (double)design->n, HUGE_PENALTY);
    pc_code_list list = {0};
    const pauca_codes *path = &list.codes;
    double *coef = NULL;
    bool ok = NEW(design->ctx, coef, design->p) &&
              pc_trace(job->problem, job->response, &options, job->shared, &list);
    for (int64_t index = 0, t = 0; ok && index < job->count; index++) {
        double penalty = job->alphas[index] * (double)design->n;
        while (t + 1 < path->count && path->penalties[t] > penalty)
            t++;
        double above =
            t > 0 ? (penalty - path->penalties[t]) / (path->penalties[t - 1] - path->penalties[t])
                  : 0;
        CLEAR(coef, design->p);
        add_knot(path, t, 1 - max_real(above, 0), coef);
        if (t > 0)
            add_knot(path, t - 1, above, coef);
        /* The engine certifies it, and makes up for any digits that the path lost. */
        pc_job one = {job->problem, job->response, coef, job->shared, 1, job->alphas + index, 1};
        ok = pc_run_engine(&one, &solutions[index]);
    }
    pc_code_list_free(&list);
    free(coef);
    return ok;
}
