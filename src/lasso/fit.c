/* One penalty, for one response or several. */
#include <inttypes.h>
#include <stdio.h>

#include "core/ranks.h"
#include "lasso/model.h"

/* Responses are read a wave at a time, so that they share passes over X in bounded memory. */
enum { WAVE = 256 };
enum { MOST_SHARED_COLUMNS = 8192 };

typedef struct {
    pc_request request;
    int64_t responses;
    double alpha;
    pc_model *model;
    pc_solution *solutions;
    int64_t first; /* of the wave */
    pc_response *wave;
    pc_job *jobs;
} fit_call;

/* The model holds the first response. */
static pc_job job_for(const fit_call *call, int64_t index)
{
    pc_problem *problem = &call->model->problem;
    const pauca_lasso_options *options = &call->request.options;
    return (pc_job){problem,
                    index == 0 ? &call->model->response : &call->wave[index - call->first],
                    options->start ? options->start + index * problem->design.p : NULL,
                    call->responses > 1,
                    options->l1_ratio,
                    &call->alpha,
                    1};
}

static void read_response(void *arg, int64_t k, void *scratch)
{
    (void)scratch;
    const fit_call *call = arg;
    const pc_problem *problem = &call->model->problem;
    int64_t index = call->first + k;
    call->jobs[k] = job_for(call, index);
    if (index == 0)
        return;
    char name[40];
    (void)snprintf(name, sizeof name, "column %" PRId64 " of y", index);
    pc_response_read(&call->wave[k], problem, call->request.y + index * problem->design.n, name);
}

static void fit_response(void *arg, int64_t k, void *scratch)
{
    (void)scratch;
    const fit_call *call = arg;
    pc_solve(&call->jobs[k], &call->solutions[call->first + k]);
}

static bool fit_wave(fit_call *call, int64_t count, bool together)
{
    int64_t held = call->first == 0;
    CLEAR(call->wave, count);
    bool ok = pc_for_each_fit(call->model, count, read_response, call) &&
              pc_responses_correlate(call->wave + held, count - held, &call->model->problem) &&
              (together ? pc_solve_jobs(call->jobs, count, call->solutions)
                        : pc_for_each_fit(call->model, count, fit_response, call));
    for (int64_t k = 0; k < count; k++)
        pc_response_free(&call->wave[k]);
    return ok;
}

/* On wide data, each response would form the Gram matrix of about n / 2 columns. */
static bool gram_pays(const fit_call *call)
{
    const pc_problem *problem = &call->model->problem;
    const pc_design *design = &problem->design;
    double count = (double)call->responses;
    return pc_full_gram_pays(problem, 4 * count) ||
           (problem->request->solver == SOLVER_AUTO && !design->X->shards &&
            !design->X->budget.tight && design->p > design->n && design->p <= MOST_SHARED_COLUMNS &&
            2 * (double)design->p < sqrt(count) * (double)design->n);
}

static bool fit_responses(pc_model *model, void *arg)
{
    fit_call *call = arg;
    call->model = model;
    pc_job first = job_for(call, 0);
    if (call->responses == 1)
        return pc_solve(&first, call->solutions);
    bool together = pc_solves_together(&first);
    int64_t size = together ? call->responses
                            : min_int(call->responses, model->source.budget.tight ? 1 : WAVE);
    bool ok = (together || pc_prepare_for_many(model, gram_pays(call))) &&
              NEW(call->request.ctx, call->wave, size) && NEW(call->request.ctx, call->jobs, size);
    for (; ok && call->first < call->responses; call->first += size)
        ok = fit_wave(call, min_int(size, call->responses - call->first), together);
    free(call->wave);
    free(call->jobs);
    return ok;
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
              NEW_ZEROS(ctx, call.solutions, responses);
    call.request.fits = responses;
    call.request.only_l1 = alpha * call.request.options.l1_ratio;
    ok = ok && pc_with_model(&call.request, responses, (double)responses, fit_responses, &call);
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
