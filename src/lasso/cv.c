/* Cross-validation. A fold is the same X with zero weight on its held-out rows, so nothing is
 * copied, and those rows reach neither its means nor its scales. */
#include <math.h>

#include "lasso/folds.h"
#include "lasso/held_out.h"
#include "lasso/model.h"
#include "matrix/shards.h"

typedef struct {
    int64_t unconverged;
    double worst_gap;
} shortfall;

typedef struct {
    pc_request request;
    pauca_grid grid;
    pauca_cv_options options;
    pc_folds folds;
    pc_model *model;
    pauca_cv *cv;
    shortfall *shortfalls; /* by job */
    pc_solution *refit;
} cv_call;

/* Multiplies counts by the user's weights, kept small enough to sum. False if all are zero. */
static bool apply_weights(const cv_call *call, double *counts)
{
    const double *weights = call->request.options.sample_weight;
    int64_t n = call->request.X.rows;
    double largest = 0;
    for (int64_t i = 0; i < n; i++)
        if (counts[i] > 0)
            largest = max_real(largest, weights ? weights[i] : 1);
    largest = pc_max_over_rows(&call->model->problem.design, largest);
    for (int64_t i = 0; weights && largest > 0 && i < n; i++)
        if (counts[i] > 0)
            counts[i] *= weights[i] / largest;
    return largest > 0;
}

/* `plain` says that no training row is repeated. */
static bool solve_fold(const cv_call *call, int64_t index, const double *train, bool plain,
                       const double *test, double *errors)
{
    const pauca_cv *cv = call->cv;
    int64_t ratio = index / cv->folds;
    pc_problem problem = {0};
    pc_response response = {0};
    pc_gram_parent parent = call->model->itself;
    pc_solution *solutions = NULL;
    pc_job job = {&problem,
                  &response,
                  NULL,
                  true,
                  call->options.l1_ratios[ratio],
                  cv->alphas + ratio * cv->count,
                  cv->count};
    problem.shadow = call->model->problem.shadow;
    bool ok =
        NEW_ZEROS(call->request.ctx, solutions, cv->count) &&
        pc_problem_init(&problem, &call->request, &call->model->source, train, &response) &&
        (!plain || !parent.gram || pc_gram_parent_adopt(&parent, &problem.design)) &&
        pc_solve(&job, solutions) &&
        pc_held_out_errors(&problem, &response, test, solutions, cv->count, errors, cv->folds);
    shortfall *missed = &call->shortfalls[index];
    for (int64_t t = 0; ok && t < cv->count; t++) {
        if (!solutions[t].report.converged) {
            missed->unconverged++;
            missed->worst_gap = max_real(missed->worst_gap, solutions[t].report.gap);
        }
    }
    pc_solutions_free(solutions, cv->count);
    pc_response_free(&response);
    pc_problem_free(&problem);
    pc_gram_parent_free(&parent);
    return ok;
}

static void run_fold(void *arg, int64_t index, void *scratch)
{
    (void)scratch;
    const cv_call *call = arg;
    const pauca_cv *cv = call->cv;
    int64_t n = call->request.X.rows;
    int64_t fold = index % cv->folds;
    double *errors = cv->errors + index / cv->folds * cv->count * cv->folds + fold;
    double *train = NULL;
    if (!NEW(call->request.ctx, train, 2 * n))
        return;
    double *test = train + n;
    const pc_design *design = &call->model->problem.design;
    pc_fold_counts(&call->folds, fold, design->first_row, n, train, test);
    double most = 0;
    for (int64_t i = 0; i < n; i++)
        most = max_real(most, train[i]);
    bool plain = pc_max_over_rows(design, most) <= 1;
    if (apply_weights(call, train) && apply_weights(call, test)) {
        solve_fold(call, index, train, plain, test, errors);
    } else {
        for (int64_t t = 0; t < cv->count; t++)
            errors[t * cv->folds] = NAN;
        call->request.ctx->done += cv->count;
    }
    free(train);
}

/* False if no fold was usable. */
static bool summarise(const double *errors, int64_t folds, double *mean, double *standard_error)
{
    double used = 0;
    for (int64_t k = 0; k < folds; k++)
        used += !isnan(errors[k]);
    *mean = 0;
    for (int64_t k = 0; k < folds; k++)
        if (!isnan(errors[k]))
            *mean += errors[k] / used;
    double spread = 0;
    for (int64_t k = 0; k < folds; k++)
        if (!isnan(errors[k]))
            spread = hypot(spread, errors[k] - *mean);
    *standard_error = used > 1 ? spread / sqrt(used * (used - 1)) : 0;
    return used > 0;
}

static bool choose(cv_call *call)
{
    pauca_cv *cv = call->cv;
    pauca_context *ctx = call->request.ctx;
    int64_t best = 0;
    for (int64_t k = 0; k < cv->ratios * cv->count; k++) {
        if (!summarise(cv->errors + k * cv->folds, cv->folds, &cv->mean_error[k],
                       &cv->standard_error[k]))
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "no fold has both training rows and test rows whose sample_weight is "
                           "above zero");
        if (cv->mean_error[k] < cv->mean_error[best])
            best = k;
    }
    double unit = call->model->response.unit;
    if (isinf(cv->mean_error[best]) || unit * unit < 1e-300)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "the squared errors are beyond the range of a double: rescale y");
    cv->ratio_index = best / cv->count;
    cv->l1_ratio = call->options.l1_ratios[cv->ratio_index];
    int64_t first = cv->ratio_index * cv->count;
    int64_t last = first + cv->count - 1;
    int64_t chosen = call->options.rule == PAUCA_RULE_1SE ? first : best;
    while (cv->mean_error[chosen] > cv->mean_error[best] + cv->standard_error[best])
        chosen++;
    cv->alpha_index = chosen - first;
    cv->alpha = cv->alphas[chosen];
    /* Nothing lies below alpha = 0, or above an empty model, which refit rules out. */
    cv->at_edge = cv->alphas[first] > cv->alphas[last] &&
                  (best == first || (best == last && cv->alphas[last] > 0));
    for (int64_t k = 0; k < cv->ratios * cv->folds; k++) {
        cv->unconverged += call->shortfalls[k].unconverged;
        cv->worst_gap = max_real(cv->worst_gap, call->shortfalls[k].worst_gap);
    }
    return true;
}

static bool refit(cv_call *call)
{
    pauca_cv *cv = call->cv;
    pc_model *model = call->model;
    pc_job job = {&model->problem, &model->response, NULL, false, cv->l1_ratio, &cv->alpha, 1};
    if (!pc_solve(&job, call->refit))
        return false;
    bool empty = true;
    for (int64_t k = 0; k < call->refit->coef.count; k++)
        empty &= model->problem.entry[call->refit->coef.columns[k]] == INFINITY;
    const double *errors = cv->mean_error + cv->ratio_index * cv->count;
    if (empty && errors[0] <= errors[cv->count - 1])
        cv->at_edge = false;
    return true;
}

static bool cross_validate(pc_model *model, void *arg)
{
    cv_call *call = arg;
    pauca_cv *cv = call->cv;
    call->model = model;
    for (int64_t k = 0; k < cv->ratios; k++)
        if (!pc_fill_grid(model, &call->grid, call->options.l1_ratios[k],
                          cv->alphas + k * cv->count))
            return false;
    return pc_prepare_for_many(model, pc_full_gram_pays(&model->problem, (double)cv->count)) &&
           pc_for_each_fit(model, cv->ratios * cv->folds, run_fold, call) && choose(call) &&
           refit(call);
}

static bool read_options(cv_call *call, const pauca_cv_options *given)
{
    pauca_context *ctx = call->request.ctx;
    pauca_cv_options *options = &call->options;
    pauca_cv_options_init(options);
    if (!pc_read_sized(ctx, "cv_options", given, options, sizeof *options))
        return false;
    if ((unsigned)options->rule > PAUCA_RULE_1SE)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "rule has the unknown value %d",
                       (int)options->rule);
    if (!options->l1_ratios) {
        options->l1_ratios = &call->request.options.l1_ratio;
        options->l1_ratio_count = 1;
    }
    if (options->l1_ratio_count < 1)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "the list of l1_ratio is empty");
    for (int64_t k = 0; k < options->l1_ratio_count; k++)
        if (!pc_check_l1_ratio(ctx, options->l1_ratios[k]))
            return false;
    return MATCH(ctx, "rule", &options->rule, 1) &&
           MATCH(ctx, "l1_ratio", options->l1_ratios, options->l1_ratio_count) &&
           pc_folds_init(&call->folds, ctx, options, call->request.X.rows, call->request.shards);
}

static bool create_result(cv_call *call)
{
    pauca_context *ctx = call->request.ctx;
    if (!NEW_ZEROS(ctx, call->cv, 1))
        return false;
    pauca_cv *cv = call->cv;
    cv->ratios = call->options.l1_ratio_count;
    cv->count = call->grid.count;
    cv->folds = call->options.folds;
    int64_t points = cv->ratios * cv->count;
    return NEW(ctx, cv->alphas, points) && NEW(ctx, cv->mean_error, points) &&
           NEW(ctx, cv->standard_error, points) && NEW(ctx, cv->errors, points * cv->folds) &&
           NEW_ZEROS(ctx, call->shortfalls, cv->ratios * cv->folds) &&
           NEW_ZEROS(ctx, call->refit, 1);
}

static int64_t fit_count(const pauca_cv *cv)
{
    return cv->ratios * cv->count * cv->folds + 1;
}

pauca_status pauca_lasso_cv(pauca_context *ctx, const pauca_matrix *X, const double *y,
                            const pauca_grid *grid, const pauca_cv_options *cv_options,
                            const pauca_lasso_options *options, double *coef, pauca_report *report,
                            pauca_cv **cv)
{
    if (cv)
        *cv = NULL;
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    cv_call call = {0};
    bool ok = pc_read_request(&call.request, ctx, X, y, 1, options) &&
              pc_match_call(ctx, __func__) &&
              (cv || pc_fail(ctx, PAUCA_INVALID_OPTION, "cv is NULL")) &&
              pc_check_outputs(ctx, coef, report) && pc_read_grid(ctx, grid, &call.grid) &&
              read_options(&call, cv_options) && create_result(&call);
    call.request.fits = ok ? fit_count(call.cv) : 0;
    ok = ok && pc_with_model(&call.request, fit_count(call.cv), (double)fit_count(call.cv),
                             cross_validate, &call);
    if (pc_end_request(&call.request) && ok && cv) {
        pc_solution_scatter(call.refit, call.request.X.cols, coef);
        pc_write_report(report, 0, call.refit->report);
        *cv = call.cv;
    } else {
        pauca_cv_destroy(call.cv);
    }
    pc_solutions_free(call.refit, 1);
    free(call.shortfalls);
    free(call.folds.fold_of);
    return ctx->status;
}

void pauca_cv_destroy(pauca_cv *cv)
{
    if (!cv)
        return;
    free(cv->alphas);
    free(cv->errors);
    free(cv->mean_error);
    free(cv->standard_error);
    free(cv);
}
