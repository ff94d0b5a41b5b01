#include "lasso/options.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "matrix/shards.h"

enum { MOST_PENALTIES = 1000000 };

/* What is wrong with a number that may not be negative, or NULL. */
static const char *fault_of(double value, bool may_be_infinite)
{
    if (isnan(value))
        return "NaN";
    if (value < 0)
        return "a negative value";
    return isinf(value) && !may_be_infinite ? "infinity" : NULL;
}

/* `first` is the index of values[0], for the message. */
static bool check_array(pauca_context *ctx, pauca_status status, const char *name,
                        const double *values, int64_t first, int64_t count, bool may_be_infinite)
{
    for (int64_t k = 0; values && k < count; k++) {
        const char *fault = fault_of(values[k], may_be_infinite);
        if (fault)
            return pc_fail(ctx, status, "%s contains %s (%g) at index %" PRId64, name, fault,
                           values[k], first + k);
    }
    return true;
}

static bool check_weights(pc_request *request)
{
    pauca_context *ctx = request->ctx;
    const pc_shards *shards = request->shards;
    const void *given = request->options.sample_weight;
    int64_t n = request->X.rows;
    bool by_rows = pc_is_split_by_rows(shards);
    if (!check_array(ctx, PAUCA_INVALID_DATA, "sample_weight", given, by_rows ? shards->first : 0,
                     n, false) ||
        !pc_shards_match_rows(ctx, shards, "sample_weight", &given, sizeof(double)))
        return false;
    const double *weights = request->options.sample_weight = given;
    int64_t positive = 0;
    for (int64_t i = 0; weights && i < n && !positive; i++)
        positive = weights[i] > 0;
    if (by_rows && !pc_ranks_sum_count(ctx, &positive))
        return false;
    return !weights || positive ||
           pc_fail(ctx, PAUCA_INVALID_DATA,
                   "sample_weight is zero in every row: at least one weight must be "
                   "above zero");
}

static bool check_start(pauca_context *ctx, const double *start, int64_t count)
{
    for (int64_t k = 0; start && k < count; k++)
        if (!isfinite(start[k]))
            return pc_fail(
                ctx, PAUCA_INVALID_OPTION,
                "the starting coefficients (start, coef_init) contain %s at index %" PRId64,
                isnan(start[k]) ? "NaN" : "infinity", k);
    return true;
}

bool pc_check_non_negative(pauca_context *ctx, const char *name, double alpha)
{
    const char *fault = fault_of(alpha, false);
    return !fault ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "%s must be finite and at least 0, but is %s (%g)",
                   name, fault, alpha);
}

bool pc_check_positive(pauca_context *ctx, const char *name, double alpha)
{
    return (alpha > 0 && alpha < INFINITY) ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "%s must be finite and above 0, but is %g", name,
                   alpha);
}

bool pc_check_stopping(pauca_context *ctx, double tol, int64_t max_iter)
{
    if (max_iter < 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "max_iter may not be negative, but is %" PRId64,
                       max_iter);
    return pc_check_non_negative(ctx, "tol", tol);
}

bool pc_check_l1_ratio(pauca_context *ctx, double l1_ratio)
{
    return (l1_ratio >= 0 && l1_ratio <= 1) ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "l1_ratio must be between 0 and 1, but is %g",
                   l1_ratio);
}

const char *pc_solver_name(pc_solver solver)
{
    static const char *const names[] = {"auto",  "cd",      "lars",    "irls", "ista",
                                        "fista", "pl-admm", "dl-admm", "fft",  "fft-lifted"};
    return names[solver];
}

bool pc_read_solver(pauca_context *ctx, const char *name, pc_solver *solver)
{
    for (*solver = SOLVER_AUTO; *solver <= SOLVER_FFT_LIFTED; ++*solver)
        if (!name || strcmp(name, pc_solver_name(*solver)) == 0)
            return true;
    return pc_fail(ctx, PAUCA_INVALID_OPTION,
                   "solver must be 'auto', 'cd', 'lars', 'irls', 'ista', 'fista', 'pl-admm', "
                   "'dl-admm', 'fft' or 'fft-lifted', but is '%.40s'",
                   name);
}

/* IRLS works on every column at once, so it would bring them all to each rank. */
static bool check_sharded_solver(const pc_request *request)
{
    pc_solver solver = request->solver;
    bool by_rows = request->shards->by_rows;
    if (solver != SOLVER_AUTO && solver != SOLVER_CD && !(solver == SOLVER_IRLS && by_rows))
        return pc_fail(request->ctx, PAUCA_INVALID_OPTION,
                       "solver '%s' does not support an X that is sharded by %s: use 'auto'",
                       pc_solver_name(solver), by_rows ? "rows" : "columns");
    return pc_require_cpu(request->ctx, "a sharded X");
}

static bool read_solver(pc_request *request)
{
    pauca_context *ctx = request->ctx;
    if (!pc_read_solver(ctx, request->options.solver, &request->solver))
        return false;
    if (request->shards && !check_sharded_solver(request))
        return false;
    if (request->solver == SOLVER_LARS || request->solver == SOLVER_IRLS)
        return pc_require_cpu(ctx,
                              request->solver == SOLVER_LARS ? "solver 'lars'" : "solver 'irls'") &&
               (request->solver == SOLVER_LARS || !request->options.positive ||
                pc_fail(ctx, PAUCA_INVALID_OPTION, "solver 'irls' does not support positive"));
    /* It holds eight arrays of the size of a dense X. */
    return request->solver != SOLVER_FFT_LIFTED ||
           pc_check_memory(ctx,
                           8 * sizeof(double) * (double)request->X.rows * (double)request->X.cols,
                           "solver 'fft-lifted'", "'fft' needs next to none, and is faster");
}

/* A bad value is a better message than that the copies differ. */
static bool match_responses(const pc_request *request, int64_t responses)
{
    const double *y = request->y;
    int64_t n = request->X.rows;
    for (int64_t k = 0; k < n * responses; k++)
        if (!isfinite(y[k]))
            return pc_fail(request->ctx, PAUCA_INVALID_DATA, "y contains %s at index %" PRId64,
                           isnan(y[k]) ? "NaN" : "infinity", k % n);
    return MATCH(request->ctx, "y, as X is split by columns,", y, n * responses);
}

static bool match_request(const pc_request *request, int64_t responses)
{
    pauca_context *ctx = request->ctx;
    const pauca_lasso_options *o = &request->options;
    int64_t p = request->X.cols;
    return MATCH(ctx, "the number of columns of y", &responses, 1) &&
           (request->shards->by_rows || match_responses(request, responses)) &&
           MATCH(ctx, "l1_ratio", &o->l1_ratio, 1) &&
           MATCH(ctx, "fit_intercept", &o->fit_intercept, 1) &&
           MATCH(ctx, "standardize", &o->standardize, 1) &&
           MATCH(ctx, "positive", &o->positive, 1) && MATCH(ctx, "tol", &o->tol, 1) &&
           MATCH(ctx, "max_iter", &o->max_iter, 1) && MATCH(ctx, "solver", &request->solver, 1) &&
           MATCH(ctx, "penalty_factor", o->penalty_factor, p) &&
           MATCH(ctx, "the start (warm_start, coef_init)", o->start, p * responses);
}

bool pc_read_request(pc_request *request, pauca_context *ctx, const pauca_matrix *X,
                     const double *y, int64_t responses, const pauca_lasso_options *options)
{
    static const double no_rows;
    pc_begin(ctx);
    *request = (pc_request){.ctx = ctx, .y = y, .X_name = "X", .y_name = "y"};
    pauca_lasso_options *o = &request->options;
    pauca_lasso_options_init(o);
    if (!pc_shards_read(ctx, X, &request->X, &request->shards) ||
        !pc_read_sized(ctx, "options", options, o, sizeof *o))
        return false;
    if (request->X.rows == 0)
        request->y = &no_rows;
    if (!request->y || responses < 1)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "y must hold at least one response");
    return pc_check_l1_ratio(ctx, o->l1_ratio) && pc_check_stopping(ctx, o->tol, o->max_iter) &&
           read_solver(request) && check_weights(request) &&
           check_array(ctx, PAUCA_INVALID_OPTION, "penalty_factor", o->penalty_factor, 0,
                       request->X.cols, true) &&
           check_start(ctx, o->start, request->X.cols * responses) &&
           (!request->shards || match_request(request, responses));
}

bool pc_match_call(pauca_context *ctx, const char *function)
{
    return MATCH(ctx, "the function that is called", function, (int64_t)strlen(function));
}

bool pc_end_request(pc_request *request)
{
    return pc_shards_leave(request->ctx, request->shards);
}

bool pc_read_grid(pauca_context *ctx, const pauca_grid *given, pauca_grid *grid)
{
    pauca_grid_init(grid);
    if (!pc_read_sized(ctx, "grid", given, grid, sizeof *grid))
        return false;
    if (grid->count < 1 || grid->count > MOST_PENALTIES)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "the number of alphas must be between 1 and %d, but is %" PRId64,
                       MOST_PENALTIES, grid->count);
    if (!grid->alphas && !(grid->eps > 0 && grid->eps <= 1))
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "eps must be above 0 and at most 1, but is %g",
                       grid->eps);
    return check_array(ctx, PAUCA_INVALID_OPTION, "alphas", grid->alphas, 0, grid->count, false) &&
           MATCH(ctx, "the number of alphas", &grid->count, 1) &&
           (grid->alphas ? MATCH(ctx, "alphas", grid->alphas, grid->count)
                         : MATCH(ctx, "eps", &grid->eps, 1));
}

bool pc_check_outputs(pauca_context *ctx, const double *coef, const pauca_report *reports)
{
    pauca_report unused;
    if (!coef || !reports)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "%s is NULL", coef ? "report" : "coef");
    return pc_read_sized(ctx, "report", reports, &unused, sizeof unused);
}

void pc_write_report(pauca_report *reports, int64_t index, pauca_report report)
{
    report.size = reports->size;
    memcpy((char *)reports + (size_t)index * report.size, &report, report.size);
}
