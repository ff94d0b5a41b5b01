/* Each round opens penalties, adds likely columns to the working set, solves every open penalty on
 * it, and verifies them all with one sweep. Those that fail stay open for the next round. */
#include "lasso/engine.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "lasso/restricted.h"
#include "lasso/selection.h"
#include "lasso/verify.h"

/* Penalties closer than this ratio have similar solutions. */
static const double NEAR = 0.7;
static const double STAGE_TOL = 1e-2;
enum { MOST_SETBACKS = 6 };

typedef struct {
    const pc_job *job;
    pauca_context *ctx;
    pc_solution *solutions;
    pc_working_set set;
    pc_verifier verifier;
    pc_restricted restricted;
    pc_candidates candidates;

    pc_trial trials[MOST_PROBES];
    int64_t open;
    int64_t next;              /* the first penalty not yet opened */
    int64_t staged_iterations; /* spent on the way to it */
    /* The solutions at the two lowest penalties so far, and the line through them. */
    pc_point frontier, behind, trend;
    double frontier_l1, behind_l1;

    double scored_l1; /* at which the scores were taken; below 0 if there are none */
    double spare;     /* candidates to hold for each new penalty */
    int64_t sweeps;
} engine;

static void engine_free(engine *e)
{
    pc_set_free(&e->set);
    pc_verifier_free(&e->verifier);
    pc_candidates_free(&e->candidates);
    free(e->restricted.memory.data);
    for (int64_t t = 0; t < MOST_PROBES; t++)
        pc_point_free(&e->trials[t].point);
    pc_point_free(&e->frontier);
    pc_point_free(&e->behind);
    pc_point_free(&e->trend);
}

static const pauca_lasso_options *options_of(const engine *e)
{
    return &e->job->problem->request->options;
}

static pc_penalty penalty_at(const engine *e, int64_t index)
{
    return pc_penalty_of(e->job->response, e->job->alphas[index], e->job->l1_ratio);
}

static void open_trial(engine *e, int64_t index, pc_penalty penalty)
{
    const pauca_lasso_options *options = options_of(e);
    pc_trial *trial = &e->trials[e->open++];
    *trial = (pc_trial){.index = index, .penalty = penalty, .point = trial->point};
    trial->point.count = -1;
    trial->goal = (pc_goal){index < 0 ? STAGE_TOL : options->tol, e->staged_iterations,
                            options->max_iter ? options->max_iter : INT64_MAX};
    trial->inside.gap = INFINITY;
    if (index >= 0) {
        e->next++;
        e->staged_iterations = 0;
    }
}

/* How many new columns cost about as much to work with as a sweep does. */
static int64_t quota(const engine *e)
{
    const pc_subset *subset = &e->set.subset;
    double sweep = pc_sweep_cost(&e->verifier.sweep, e->job->problem);
    double balanced = max_real(sqrt(sweep / (subset->pair_cost + 2)), sweep / (15 * subset->column_cost));
    return max_int((int64_t)max_real(balanced, 32), e->frontier.count / 2);
}

/* How many penalties should share a sweep. */
static int64_t stride(const engine *e)
{
    if (pc_set_is_complete(&e->set))
        return MOST_PROBES;
    double sweep = pc_sweep_cost(&e->verifier.sweep, e->job->problem) +
                   e->set.subset.column_cost * (double)e->set.count;
    return (int64_t)min_real(1 + 4 * sweep / (e->restricted.cost + 1), MOST_PROBES);
}

/* With few columns, a Gram matrix of them all costs less than the sweeps that it saves. */
static bool wants_every_column(const engine *e, int64_t wanted)
{
    const pc_problem *problem = e->job->problem;
    double p = (double)problem->eligible;
    if (penalty_at(e, min_int(e->next, e->job->count - 1)).l1 == 0 && !e->set.positive)
        return true;
    if (problem->eligible > problem->design.n || problem->request->descent_only)
        return false;
    double sweeps = 0.5 * (double)(e->job->count - e->next) * pc_design_cost(&problem->design);
    return 4 * wanted > 3 * problem->eligible ||
           (0.5 * e->set.subset.pair_cost + 2) * p * p < sweeps;
}

/* A shadow costs between two and three sweeps to build. */
static bool consider_shadow(engine *e, int64_t sweeps_expected)
{
    return e->job->shared || sweeps_expected < 4 || pc_problem_add_shadow(e->job->problem);
}

/* Opens the next penalties, or a stage on the way to a distant one, and narrows the candidates to
 * those worth adding. Returns in *cut the score of the last of them. */
static bool open_penalties(engine *e, double *cut)
{
    const double *scores = e->verifier.sweep.scores;
    int64_t left = e->job->count - e->next;
    double from = e->scored_l1;
    double lowest = e->open ? e->trials[e->open - 1].penalty.l1 : from;
    bool distant = left > 0 && penalty_at(e, e->next).l1 < NEAR * from;
    if (distant && e->open == 0) {
        pc_penalty target = penalty_at(e, e->next);
        if (!pc_list_candidates(&e->candidates, &e->set, scores, 0.9 * target.l1))
            return false;
        bool crowded = pc_count_above(&e->candidates, target.l1) > quota(e);
        if (crowded && !consider_shadow(e, 2 + (int64_t)log2(from / max_real(target.l1, 1e-6 * from))))
            return false;
        *cut = pc_keep_best(&e->candidates, quota(e));
        double l1 = min_real(*cut, 0.5 * from);
        bool out_of_iterations = options_of(e)->max_iter && 2 * e->staged_iterations >= options_of(e)->max_iter;
        if (crowded && NEAR * l1 > target.l1 && !out_of_iterations && e->sweeps < 40 + 4 * e->next)
            open_trial(e, -1, (pc_penalty){l1, target.l2});
        else
            open_trial(e, e->next, target);
        return true;
    }

    int64_t opened = 0;
    for (int64_t most = min_int(stride(e), left); opened < most && e->open < MOST_PROBES; opened++) {
        pc_penalty penalty = penalty_at(e, e->next);
        if (penalty.l1 < NEAR * from)
            break;
        lowest = penalty.l1;
        open_trial(e, e->next, penalty);
    }
    /* The strong rule's threshold: a correlation seldom moves faster than the penalty. */
    double least = min_real(0.9 * lowest, max_real(2 * lowest - from, 0.5 * lowest));
    if (!pc_list_candidates(&e->candidates, &e->set, scores, least))
        return false;
    int64_t violators = pc_count_above(&e->candidates, from);
    int64_t wanted = min_int(2 * violators, quota(e)) + (int64_t)(e->spare * (double)max_int(opened, 1));
    *cut = max_real(pc_keep_best(&e->candidates, wanted), least);
    return true;
}

/* Leaves set->b non-zero in every slot that a stored point uses. */
static void mark_slots_in_use(engine *e)
{
    pc_set_load(&e->set, &e->frontier);
    for (int64_t t = 0; t < e->open; t++)
        for (int64_t k = 0; k < e->trials[t].point.count; k++)
            e->set.b[e->set.slot_of[e->trials[t].point.columns[k]]] = 1;
}

static bool prepare_round(engine *e, int64_t *added)
{
    pc_working_set *set = &e->set;
    double since = pc_now();
    *added = 0;
    if (!pc_set_is_complete(set) && wants_every_column(e, set->count) && !pc_admit_all(set, false))
        return false;
    if (pc_set_is_complete(set) || e->scored_l1 < 0) {
        int64_t most = e->scored_l1 < 0 ? 1 : MOST_PROBES;
        while (e->open < most && e->next < e->job->count)
            open_trial(e, e->next, penalty_at(e, e->next));
    } else {
        double cut = 0;
        mark_slots_in_use(e);
        if (!consider_shadow(e, e->sweeps + (e->job->count - e->next) / 2) || !open_penalties(e, &cut))
            return false;
        double lowest = e->trials[e->open - 1].penalty.l1;
        bool struggling = e->trials[0].setbacks > 0;
        if ((!struggling &&
             !pc_evict(&e->candidates, set, e->verifier.sweep.scores, 0.85 * min_real(cut > 0 ? cut : lowest, e->scored_l1))) ||
            !pc_admit(set, &e->candidates, added))
            return false;
    }
    bool ok = pc_set_select(set);
    pc_charge(e->ctx, PHASE_SELECT, since);
    return ok;
}

/* Solutions are piecewise linear in l1, so the last two predict the next. */
static bool extrapolate(engine *e, double l1, const pc_point **trend)
{
    double ratio = (e->frontier_l1 - l1) / (e->behind_l1 - e->frontier_l1);
    *trend = NULL;
    if (!(ratio > 0 && ratio < 1.5))
        return true;
    if (!pc_point_copy(e->ctx, &e->trend, &e->frontier))
        return false;
    pc_set_load(&e->set, &e->behind);
    for (int64_t k = 0; k < e->trend.count; k++) {
        double now = e->trend.values[k];
        double next = now + ratio * (now - e->set.b[e->set.slot_of[e->trend.columns[k]]]);
        e->trend.values[k] = (next > 0) == (now > 0) ? next : 0;
    }
    *trend = &e->trend;
    return true;
}

static bool solve_trial(engine *e, pc_trial *trial)
{
    pc_working_set *set = &e->set;
    double l1 = trial->penalty.l1;
    bool fresh = trial->point.count < 0;
    int64_t later = e->job->count - 1 - (trial->index < 0 ? e->next : trial->index);
    pc_outlook outlook = {later + (pc_set_is_complete(set) ? 1 : 3), trial->by_columns, NULL};
    if (fresh && !extrapolate(e, l1, &outlook.trend))
        return false;
    pc_set_load(set, fresh ? &e->frontier : &trial->point);
    pc_set_penalty(set, trial->penalty);
    if (!pc_solve_restricted(&e->restricted, set, outlook, &trial->goal) ||
        !pc_set_save(set, &trial->point))
        return false;
    trial->last_try = trial->goal.iterations >= trial->goal.most_iterations ||
                      trial->setbacks >= MOST_SETBACKS;
    if (fresh) {
        pc_point spent = e->behind;
        e->behind = e->frontier;
        e->frontier = spent;
        e->behind_l1 = e->frontier_l1;
        e->frontier_l1 = l1;
    }
    if (l1 == e->frontier_l1)
        return pc_point_copy(e->ctx, &e->frontier, &trial->point);
    return l1 != e->behind_l1 || pc_point_copy(e->ctx, &e->behind, &trial->point);
}

static double in_user_units(const engine *e, double objective)
{
    return objective * e->job->response->unit * e->job->response->unit;
}

static bool record(engine *e, const pc_trial *trial, bool converged)
{
    const pc_problem *problem = e->job->problem;
    pc_solution *solution = &e->solutions[trial->index];
    pc_point *coef = &solution->coef;
    if (!pc_point_reserve(e->ctx, coef, trial->point.count))
        return false;
    double intercept = e->job->response->centre;
    for (int64_t k = 0; k < trial->point.count; k++) {
        int64_t j = trial->point.columns[k];
        double b = trial->point.values[k];
        double value = b * pc_coefficient_unit(problem, e->job->response, j);
        intercept -= value * problem->design.centre[j];
        if (!isfinite(intercept) || (fabs(value) < DBL_MIN && fabs(b) > DBL_EPSILON))
            return pc_fail(e->ctx, PAUCA_INVALID_DATA,
                           "the coefficient of column %" PRId64 " is beyond the range of a double: "
                           "rescale X or y",
                           j);
        coef->columns[coef->count] = j;
        coef->values[coef->count] = value;
        coef->count += value != 0;
    }
    solution->report = (pauca_report){sizeof solution->report,
                                      intercept,
                                      in_user_units(e, trial->whole.objective),
                                      in_user_units(e, trial->whole.gap),
                                      max_int(trial->goal.iterations, 1),
                                      converged};
    e->ctx->done++;
    return true;
}

/* Closes the trials that are done, and makes the others try harder. */
static bool settle_trials(engine *e, const double *earlier_gaps, const int64_t *earlier_iterations)
{
    double tol = options_of(e)->tol;
    int64_t kept = 0;
    bool missed = false;
    for (int64_t t = 0; t < e->open; t++) {
        pc_trial trial = e->trials[t];
        if (trial.index < 0) {
            e->staged_iterations = trial.goal.iterations;
            continue;
        }
        bool converged = pc_meets(trial.whole, max_real(tol, 1e-15));
        if (((converged || trial.last_try) && !record(e, &trial, converged)) ||
            !pc_report_gap(e->ctx, max_int(trial.goal.iterations, 1),
                           in_user_units(e, trial.whole.objective), in_user_units(e, trial.whole.gap)))
            return false;
        if (converged || trial.last_try)
            continue;
        bool idle = trial.goal.iterations == earlier_iterations[t];
        if (!pc_meets(trial.inside, max_real(tol, 1e-15))) {
            trial.by_columns |= trial.goal.tol < tol || e->set.known > 0;
            trial.goal.tol *= 0.2;
            trial.setbacks += !(trial.inside.gap < 0.5 * earlier_gaps[t]);
        } else {
            missed = true;
            trial.setbacks += idle;
        }
        e->trials[t].point = e->trials[kept].point;
        e->trials[kept++] = trial;
    }
    e->open = kept;
    e->spare = missed ? 1.3 * e->spare + 2 : max_real(0.95 * e->spare, 4);
    e->spare = min_real(e->spare, (double)quota(e));
    return true;
}

static bool run_round(engine *e)
{
    int64_t added = 0;
    double earlier_gaps[MOST_PROBES];
    int64_t earlier_iterations[MOST_PROBES];
    if (!prepare_round(e, &added))
        return false;
    for (int64_t t = 0; t < e->open; t++) {
        earlier_gaps[t] = e->trials[t].inside.gap;
        earlier_iterations[t] = e->trials[t].goal.iterations;
        if (!solve_trial(e, &e->trials[t]))
            return false;
    }
    if (!pc_verify(&e->verifier, &e->set, e->trials, e->open))
        return false;
    e->sweeps++;
    e->scored_l1 = e->trials[e->open - 1].penalty.l1;
    return settle_trials(e, earlier_gaps, earlier_iterations);
}

/* Fits the unpenalised columns alone, and scores the others there. */
static bool start_cold(engine *e)
{
    const pc_problem *problem = e->job->problem;
    if (problem->unpenalised > 0) {
        open_trial(e, -1, (pc_penalty){HUGE_PENALTY, 0});
        pc_trial *trial = &e->trials[0];
        trial->goal = (pc_goal){0, 0, INT64_MAX};
        if (!pc_set_select(&e->set) || !solve_trial(e, trial) ||
            !pc_verify(&e->verifier, &e->set, trial, 1))
            return false;
        e->open = 0;
    }
    const double *scores = e->verifier.sweep.scores;
    e->scored_l1 = 0;
    for (int64_t j = 0; j < problem->design.p; j++)
        if (scores[j] > e->scored_l1 && problem->entry[j] < INFINITY)
            e->scored_l1 = scores[j];
    return true;
}

static bool start_warm(engine *e)
{
    const pc_problem *problem = e->job->problem;
    pc_working_set *set = &e->set;
    for (int64_t j = 0; j < problem->design.p; j++) {
        double b = problem->entry[j] > 0
                       ? e->job->start[j] / pc_coefficient_unit(problem, e->job->response, j)
                       : 0;
        /* A start that is absurd in these units would only drown the answer in rounding. */
        if (!((set->positive ? b : fabs(b)) > 0 && fabs(b) < 1e6))
            continue;
        if (set->slot_of[j] < 0 && !pc_set_add(set, j))
            return false;
        set->b[set->slot_of[j]] = b;
    }
    e->scored_l1 = -1;
    return pc_set_save(set, &e->frontier);
}

static bool engine_init(engine *e, const pc_job *job, pc_solution *solutions)
{
    *e = (engine){.job = job, .ctx = job->problem->design.ctx, .solutions = solutions};
    e->frontier_l1 = e->behind_l1 = INFINITY;
    if (!pc_set_init(&e->set, job->problem, job->response) ||
        !pc_verifier_init(&e->verifier, &e->set) ||
        (job->problem->unpenalised > 0 && !pc_admit_all(&e->set, true)) ||
        (job->start && job->response->squared_norm > 0 && !start_warm(e)))
        return false;
    e->spare = (double)quota(e) / 8;
    return e->frontier.count > 0 || start_cold(e);
}

bool pc_solve(const pc_job *job, pc_solution *solutions)
{
    engine e;
    bool ok = engine_init(&e, job, solutions);
    while (ok && (e.open > 0 || e.next < job->count))
        ok = run_round(&e);
    engine_free(&e);
    return ok;
}

bool pc_largest_l1(pc_problem *problem, const pc_response *response, double *l1)
{
    /* The shadow's estimates would not do. */
    pc_problem exact = *problem;
    exact.shadow = NULL;
    pc_job job = {&exact, response, NULL, true, 1, NULL, 0};
    engine e;
    bool ok = engine_init(&e, &job, NULL);
    *l1 = e.scored_l1 * response->unit;
    engine_free(&e);
    return ok;
}

void pc_solutions_free(pc_solution *solutions, int64_t count)
{
    for (int64_t t = 0; solutions && t < count; t++)
        pc_point_free(&solutions[t].coef);
    free(solutions);
}

void pc_solution_scatter(const pc_solution *solution, int64_t p, double *coef)
{
    CLEAR(coef, p);
    for (int64_t k = 0; k < solution->coef.count; k++)
        coef[solution->coef.columns[k]] = solution->coef.values[k];
}
