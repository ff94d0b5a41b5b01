/* One penalty, for one response or several. */
#include <inttypes.h>
#include <stdio.h>

#include "core/ranks.h"
#include "lasso/model.h"

typedef struct {
    pc_request request;
    int64_t responses;
    double alpha;
    pc_model *model;
    pc_solution *solutions;
} fit_call;

/* `later` holds the response, unless that is the first. */
static pc_job job_for(const fit_call *call, int64_t index, const pc_response *later)
{
    pc_problem *problem = &call->model->problem;
    const pauca_lasso_options *options = &call->request.options;
    return (pc_job){problem,
                    index == 0 ? &call->model->response : later,
                    options->start ? options->start + index * problem->design.p : NULL,
                    call->responses > 1,
                    options->l1_ratio,
                    &call->alpha,
                    1};
}

static bool read_response(const fit_call *call, int64_t index, pc_response *later)
{
    const pc_problem *problem = &call->model->problem;
    char name[40];
    (void)snprintf(name, sizeof name, "column %" PRId64 " of y", index);
    return pc_response_init(later, problem, call->request.y + index * problem->design.n, name);
}

static void fit_response(void *arg, int64_t index, void *scratch)
{
    (void)scratch;
    const fit_call *call = arg;
    pc_response later = {0};
    pc_job job = job_for(call, index, &later);
    if (index == 0 || read_response(call, index, &later))
        pc_solve(&job, &call->solutions[index]);
    pc_response_free(&later);
}

static bool fit_together(const fit_call *call)
{
    pc_response *later = NULL;
    pc_job *jobs = NULL;
    bool ok = NEW_ZEROS(call->request.ctx, later, call->responses) &&
              NEW(call->request.ctx, jobs, call->responses);
    for (int64_t k = 0; ok && k < call->responses; k++) {
        jobs[k] = job_for(call, k, &later[k]);
        ok = k == 0 || read_response(call, k, &later[k]);
    }
    ok = ok && pc_solve_jobs(jobs, call->responses, call->solutions);
    for (int64_t k = 0; later && k < call->responses; k++)
        pc_response_free(&later[k]);
    free(later);
    free(jobs);
    return ok;
}

static bool fit_responses(pc_model *model, void *arg)
{
    fit_call *call = arg;
    call->model = model;
    pc_job first = job_for(call, 0, NULL);
    if (pc_solves_together(&first))
        return fit_together(call);
    return (call->responses == 1 || pc_problem_add_shadow(&model->problem)) &&
           pc_for_each_fit(model, call->responses, fit_response, call);
}

pauca_status pauca_lasso_multi(pauca_context *ctx, const pauca_matrix *X, const double *Y,
                               int64_t responses, double alpha, const pauca_lasso_options *options,
                               double *coef, pauca_report *reports)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    fit_call call = {.responses = responses, .alpha = alpha};
    bool ok = pc_read_request(&call.request, ctx, X, Y, responses, options) &&
              pc_match_call(ctx, __func__) && pc_check_non_negative(ctx, "alpha", alpha) &&
              MATCH(ctx, "alpha", &alpha, 1) && pc_check_outputs(ctx, coef, reports) &&
              NEW_ZEROS(ctx, call.solutions, responses) &&
              pc_with_model(&call.request, responses, (double)responses, fit_responses, &call);
    if (pc_end_request(&call.request) && ok) {
        int64_t p = call.request.X.cols;
        for (int64_t k = 0; k < responses; k++) {
            pc_solution_scatter(&call.solutions[k], p, coef + k * p);
            pc_write_report(reports, k, call.solutions[k].report);
        }
    }
    pc_solutions_free(call.solutions, responses);
    return ctx->status;
}

pauca_status pauca_lasso(pauca_context *ctx, const pauca_matrix *X, const double *y, double alpha,
                         const pauca_lasso_options *options, double *coef, pauca_report *report)
{
    return pauca_lasso_multi(ctx, X, y, 1, alpha, options, coef, report);
}
