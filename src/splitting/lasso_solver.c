/* The Lasso's splitting solvers: its problem, put in the terms of split.h. */
#include "lasso/judge.h"
#include "lasso/restricted.h"
#include "lasso/solvers.h"
#include "splitting/split.h"

static const double NEARLY = 0.75;

typedef struct {
    const pc_job *jobs;
    pc_solution *solutions;
    int64_t index; /* of the penalty in hand */
    pc_judge judge;
    pc_backend device;
    pc_design_map resident;
    pc_bank lifted;
    pc_split split;

    int64_t stride;       /* from one of the Lasso's coefficients to the next, in the solver's x */
    double largest_entry; /* whose column gets the weight 1 */
    double *spread;       /* on the host, of the size of the solver's x */
    double *weights, *ridges;
} splitting;

static bool check_support(pc_solver solver, const pc_job *job)
{
    const pc_problem *problem = job->problem;
    bool free_columns = problem->unpenalised > 0;
    if (free_columns || job->alphas[job->count - 1] == 0)
        return pc_fail(problem->design.ctx, PAUCA_INVALID_OPTION, "solver '%s' does not support %s",
                       pc_solver_name(solver),
                       free_columns ? "a penalty_factor of 0" : "alpha = 0");
    return true;
}

/* Each column becomes the circulant that it generates. The coefficients of its shifts are held at 0
 * by their penalties, which makes DL-ADMM on this matrix FFTLasso as published. */
static bool lift(splitting *s, pc_backend *backend, const pc_design *design)
{
    pc_extent line = {{1, 1, design->n}};
    pc_convolution A = {{line, line, {{0}}, true, design->p, design->n, s->spread}, NULL};
    return pc_design_columns(design, 0, design->p, s->spread) &&
           pc_bank_init(&s->lifted, backend, &A, 1, false);
}

static pc_linear *open_matrix(splitting *s, pc_solver solver, const pc_problem *problem)
{
    const pc_design *design = &problem->design;
    pauca_context *ctx = design->ctx;
    bool on_host = ctx->device == PAUCA_CPU;
    s->stride = solver == SOLVER_FFT_LIFTED ? design->n : 1;
    if (!pc_judge_init(&s->judge, problem, 1) || !NEW(ctx, s->spread, s->stride * design->p) ||
        (!on_host && !pc_backend_open(&s->device, ctx, ctx->device)))
        return NULL;
    if (solver == SOLVER_FFT_LIFTED)
        return lift(s, on_host ? &s->judge.host : &s->device, design) ? &s->lifted.linear : NULL;
    if (on_host)
        return &s->judge.map.linear;
    return pc_design_map_init(&s->resident, &s->device, design) ? &s->resident.linear : NULL;
}

/* The weights, or with `ridge` the ridges at the penalty in hand. */
static void upload_penalties(splitting *s, pc_backend *backend, bool ridge, double *to)
{
    const pc_job *job = s->jobs;
    const pc_problem *problem = job->problem;
    pc_penalty penalty = pc_penalty_of(job->response, job->alphas[s->index], job->l1_ratio);
    for (int64_t j = 0; j < problem->design.p; j++) {
        double value = BARRING;
        if (problem->entry[j] > 0)
            value = ridge ? pc_column_penalty(problem, penalty, j).l2
                          : s->largest_entry / problem->entry[j];
        for (int64_t k = 0; k < s->stride; k++)
            s->spread[j * s->stride + k] = k == 0 ? min_real(value, BARRING) : BARRING;
    }
    pc_copy(backend, to, s->spread, s->stride * problem->design.p);
}

/* From the user's coefficients, or the solution at the penalty before. NULL for neither. */
static const double *starting_point(splitting *s, int64_t k)
{
    const pc_job *job = &s->jobs[k];
    const pc_problem *problem = job->problem;
    const double *coef = job->start;
    if (s->index > 0) {
        pc_solution_scatter(&s->solutions[k * job->count + s->index - 1], problem->design.p,
                            s->judge.x);
        coef = s->judge.x;
    }
    if (!coef)
        return NULL;
    CLEAR(s->spread, s->stride * problem->design.p);
    for (int64_t j = 0; job->response->squared_norm > 0 && j < problem->design.p; j++)
        s->spread[j * s->stride] = pc_usable_start(problem, job->response, j, coef[j]);
    return s->spread;
}

/* Judges the answer that is in the judge's x. */
static pc_solution *record(splitting *s, const pc_signal *signal)
{
    const pc_job *job = &s->jobs[signal->name];
    pc_solution *solutions = s->solutions + signal->name * job->count;
    solutions[s->index].report.iterations = max_int(signal->watch.iterations, 1);
    pc_judge_answers(&s->judge, job, s->index, 1, solutions);
    return &solutions[s->index];
}

static void finish(void *arg, const pc_signal *signal, double *x)
{
    splitting *s = arg;
    const pc_problem *problem = s->jobs->problem;
    pc_copy(s->split.backend, s->spread, x, s->split.cols);
    if (!pc_backend_ok(s->split.backend))
        return;
    for (int64_t j = 0; j < problem->design.p; j++)
        s->judge.x[j] = problem->entry[j] > 0 ? s->spread[j * s->stride] : 0;
    record(s, signal);
    problem->design.ctx->done++;
}

/* Gives the set the columns that look active: in x, or by a correlation near the penalty. */
static bool guess_support(const splitting *s, double level, const double *x, const double *g,
                          pc_working_set *set)
{
    for (int64_t j = 0; j < s->split.cols; j++) {
        if (x[j] == 0 && (set->positive ? g[j] : fabs(g[j])) <= NEARLY * level * s->weights[j])
            continue;
        if (set->count == s->split.metric.size || !pc_set_add(set, j))
            return false;
        set->b[set->slot_of[j]] = x[j];
    }
    return true;
}

/* Whether solving on so many columns would cost less than so many iterations. */
static bool is_affordable(const pc_split *split, double columns, int64_t iterations)
{
    const pc_design *design = split->problem.A->stored;
    double size = (double)split->metric.size;
    double sweep = pc_design_cost(design);
    double pair = 0.5 * design->storage->pair_cost(design) + columns / 100;
    double iteration = 0.2 * size * size + (split->metric.kind == METRIC_ROWS ? sweep : 0);
    return columns * columns * pair + sweep < (double)iterations * iteration;
}

/* Leaves in the judge's x the exact solution on the set's columns. */
static bool solve_on_support(splitting *s, const pc_job *job, pc_working_set *set)
{
    pc_restricted history = {0};
    pc_goal goal = {0.1 * job->problem->request->options.tol, 0, 1000};
    if (!pc_set_select(set))
        return false;
    pc_set_penalty(set, pc_penalty_of(job->response, job->alphas[s->index], job->l1_ratio));
    bool ok = pc_solve_restricted(&history, set, (pc_outlook){1}, &goal);
    free(history.memory.data);
    CLEAR(s->judge.x, s->split.cols);
    for (int64_t k = 0; k < set->count; k++)
        s->judge.x[set->columns[k]] = set->b[k];
    return ok;
}

/* As in OSQP: ADMM finds the support long before the last digits. After a wrong guess it goes on
 * from its own iterate. */
static bool polish(void *arg, pc_signal *signal, const double *x, const double *g)
{
    splitting *s = arg;
    const pc_job *job = &s->jobs[signal->name];
    if (signal->watch.certificate.gap > 0.5 * signal->watch.certificate.objective)
        return false;
    pc_working_set set;
    bool tried =
        pc_set_init(&set, job->problem, job->response) &&
        guess_support(s, signal->level, x, g, &set) &&
        is_affordable(&s->split, (double)set.count, s->split.iteration - signal->polished_at) &&
        solve_on_support(s, job, &set);
    pc_set_free(&set);
    if (!tried)
        return false;
    signal->polished_at = s->split.iteration;
    pauca_report report = record(s, signal)->report;
    if (!report.converged)
        return false;
    double unit = job->response->unit;
    signal->watch.certificate =
        (pc_certificate){report.objective / unit / unit, report.gap / unit / unit};
    job->problem->design.ctx->done++;
    return true;
}

static bool solve_batch(splitting *s, int64_t first, int64_t count)
{
    bool warm = false;
    for (int64_t k = first; k < first + count; k++) {
        const pc_job *job = &s->jobs[k];
        double l1 = pc_penalty_of(job->response, job->alphas[s->index], job->l1_ratio).l1;
        pc_signal signal = {k, min_real(l1 / s->largest_entry, BARRING),
                            .watch = {job->response->unit}};
        const double *start = starting_point(s, k);
        warm |= start != NULL;
        pc_split_add(&s->split, signal, job->response->y, start);
    }
    const pc_split *split = &s->split;
    bool polishes =
        split->metric.gram.values && split->problem.A->stored && !split->backend->is_device;
    return pc_split_run(&s->split, warm, (pc_receiver){finish, polishes ? polish : NULL, s});
}

static bool solve_all(splitting *s, pc_solver solver, int64_t count)
{
    const pc_problem *problem = s->jobs->problem;
    const pauca_lasso_options *options = &problem->request->options;
    pc_linear *A = open_matrix(s, solver, problem);
    if (!A)
        return false;
    s->largest_entry = 1 / HUGE_PENALTY;
    for (int64_t j = 0; j < problem->design.p; j++)
        s->largest_entry = max_real(s->largest_entry, problem->entry[j]);
    s->weights = pc_vector(A->backend, A->cols, NULL);
    s->ridges = s->jobs->l1_ratio < 1 ? pc_vector(A->backend, A->cols, NULL) : NULL;
    upload_penalties(s, A->backend, false, s->weights);

    /* It aims past tol, so that the judge's rounding cannot undo its verdict. */
    pc_split_problem split = {A,
                              solver,
                              1,
                              1,
                              s->weights,
                              s->ridges,
                              .positive = options->positive,
                              .stopping = {0.95 * options->tol, options->max_iter}};
    int64_t room = (A->backend->is_device ? 1 << 26 : 1 << 18) / (A->rows + A->cols);
    int64_t batch = min_int(count, s->stride > 1 ? 1 : max_int(room, A->stored ? MOST_PROBES : 1));
    bool ok = pc_split_init(&s->split, split, batch, NULL);
    for (; ok && s->index < s->jobs->count; s->index++) {
        if (s->ridges)
            upload_penalties(s, A->backend, true, s->ridges);
        for (int64_t first = 0; ok && first < count; first += batch)
            ok = solve_batch(s, first, min_int(batch, count - first));
    }
    return ok;
}

bool pc_solve_by_splitting(pc_solver solver, const pc_job *jobs, int64_t count,
                           pc_solution *solutions)
{
    splitting s = {.jobs = jobs, .solutions = solutions};
    bool ok = check_support(solver, jobs) && solve_all(&s, solver, count);
    pc_split_free(&s.split);
    free(s.spread);
    pc_design_map_free(&s.resident);
    pc_backend_close(&s.device);
    pc_judge_free(&s.judge);
    return ok;
}
