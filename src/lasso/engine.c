/* Each round opens penalties, adds likely columns to the working set, solves every open penalty on
 * it, and verifies them all with one sweep. Those that fail stay open for the next round. */
#include <math.h>

#include "core/ranks.h"
#include "lasso/engine_state.h"
#include "lasso/rough.h"

enum { MOST_SETBACKS = 6, MOST_ROUGH_MISSES = 2 };

static void engine_free(pc_engine *e)
{
    pc_set_free(&e->set);
    pc_verifier_free(&e->verifier);
    pc_candidates_free(&e->candidates);
    free(e->restricted.memory.data);
    free(e->earlier_scores);
    for (int64_t t = 0; t < MOST_PROBES; t++)
        pc_point_free(&e->trials[t].point);
    pc_point_free(&e->frontier);
    pc_point_free(&e->behind);
    pc_point_free(&e->trend);
}

/* Solutions are piecewise linear in l1, so the last two predict the next. */
static bool extrapolate(pc_engine *e, double l1, const pc_point **trend)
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

static bool solve_trial(pc_engine *e, pc_trial *trial)
{
    pc_working_set *set = &e->set;
    double l1 = trial->penalty.l1;
    bool fresh = trial->point.count < 0;
    trial->earlier_gap = trial->inside.gap;
    trial->earlier_objective =
        fresh ? INFINITY : min_real(trial->whole.objective, trial->earlier_objective);
    int64_t later = e->job->count - 1 - (trial->index < 0 ? e->next : trial->index);
    /* A draft that turns out to lack no column costs one more sweep. */
    trial->draft =
        trial->index < 0
            ? trial->goal.tol > 0
            : (fresh && !pc_set_is_complete(set) &&
               pc_sweep_cost(&e->verifier.sweep, e->job->problem) < 6 * pc_correction_cost(set));
    pc_outlook outlook = {later + (pc_set_is_complete(set) ? 1 : 2), trial->by_columns,
                          trial->draft, NULL};
    if (fresh && !extrapolate(e, l1, &outlook.trend))
        return false;
    pc_set_load(set, fresh ? &e->frontier : &trial->point);
    pc_set_penalty(set, trial->penalty);
    if (!pc_solve_restricted(&e->restricted, set, outlook, &trial->goal) ||
        !pc_set_save(set, &trial->point))
        return false;
    trial->last_try =
        trial->goal.iterations >= trial->goal.most_iterations || trial->setbacks >= MOST_SETBACKS;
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

static bool record(pc_engine *e, const pc_trial *trial, bool converged)
{
    pc_solution *solution = &e->solutions[trial->index];
    const pc_response *response = e->job->response;
    solution->report =
        (pauca_report){.objective = pc_in_user_units(response, trial->whole.objective),
                       .gap = pc_in_user_units(response, trial->whole.gap),
                       .iterations = max_int(trial->goal.iterations, 1),
                       .converged = converged};
    e->ctx->done++;
    NOTE(e->ctx, trial->point.values, trial->point.count);
    return pc_solution_set(solution, e->job->problem, response, &trial->point);
}

/* Closes the trials that are done, and makes the others try harder. */
static bool settle_trials(pc_engine *e)
{
    double tol = pc_options_of(e)->tol;
    int64_t kept = 0;
    bool missed = false;
    for (int64_t t = 0; t < e->open; t++) {
        pc_trial trial = e->trials[t];
        if (trial.index < 0) {
            e->staged_iterations = trial.goal.iterations;
            continue;
        }
        bool converged = pc_meets(trial.whole, max_real(tol, LEAST_TOL));
        if (((converged || trial.last_try) && !record(e, &trial, converged)) ||
            !pc_report_gap(e->ctx, max_int(trial.goal.iterations, 1),
                           pc_in_user_units(e->job->response, trial.whole.objective),
                           pc_in_user_units(e->job->response, trial.whole.gap)))
            return false;
        if (converged || trial.last_try)
            continue;
        bool solved = pc_meets(trial.inside, max_real(tol, LEAST_TOL));
        if (!solved && pc_is_rough(&e->set)) {
            missed |= e->verifier.violators > 0;
            if (!trial.draft && ++e->rough_misses == MOST_ROUGH_MISSES)
                pc_set_rough(&e->set, false);
        } else if (!solved) {
            trial.by_columns |= trial.goal.tol < tol || e->set.known > 0;
            trial.goal.tol *= 0.2;
            trial.setbacks += !(trial.inside.gap < 0.5 * trial.earlier_gap);
        } else {
            missed = true;
            /* After one setback the set only grows, so rounds that add to it cannot go on for ever.
             */
            bool stalled = !(trial.whole.objective < trial.earlier_objective * (1 - 1e-13));
            trial.setbacks += stalled && (trial.setbacks == 0 || e->added == 0);
            e->verifier.sweep.shadow_too_coarse |= stalled;
        }
        e->trials[t].point = e->trials[kept].point;
        e->trials[kept++] = trial;
    }
    e->open = kept;
    pc_review_round(e, missed);
    return true;
}

static bool run_round(pc_engine *e)
{
    if (!pc_plan_round(e))
        return false;
    for (int64_t t = 0; t < e->open; t++) {
        if (!solve_trial(e, &e->trials[t]))
            return false;
    }
    double l1 = e->trials[e->open - 1].penalty.l1;
    if (l1 != e->scored_l1 && e->earlier_scores) {
        double *spent = e->earlier_scores;
        e->earlier_scores = e->verifier.sweep.scores;
        e->verifier.sweep.scores = spent;
        e->earlier_l1 = e->scored_l1;
    }
    if (!pc_verify(&e->verifier, &e->set, e->trials, e->open))
        return false;
    e->sweeps++;
    pc_tally(e->ctx, TALLY_ROUNDS, 1);
    e->scored_l1 = l1;
    return settle_trials(e);
}

/* Fits the unpenalised columns alone, and scores the others there. */
static bool start_cold(pc_engine *e)
{
    const pc_problem *problem = e->job->problem;
    if (problem->unpenalised > 0) {
        pc_open_trial(e, -1, (pc_penalty){HUGE_PENALTY, 0});
        pc_trial *trial = &e->trials[0];
        trial->goal = (pc_goal){0, 0, INT64_MAX};
        if (!pc_set_select(&e->set) || !solve_trial(e, trial) ||
            !pc_verify(&e->verifier, &e->set, trial, 1))
            return false;
        e->open = e->stages = 0;
    }
    const double *scores = e->verifier.sweep.scores;
    e->scored_l1 = 0;
    double floor = pc_set_floor(&e->set);
    pc_range own = pc_own_columns(&problem->design);
    for (int64_t j = own.first; j < own.end; j++)
        if (scores[j] > e->scored_l1 && scores[j] > floor * problem->entry[j])
            e->scored_l1 = scores[j];
    return !problem->design.part || pc_ranks_max(e->ctx, &e->scored_l1, NULL);
}

static bool start_warm(pc_engine *e)
{
    const pc_problem *problem = e->job->problem;
    pc_working_set *set = &e->set;
    for (int64_t j = 0; j < problem->design.p; j++) {
        double b = pc_usable_start(problem, e->job->response, j, e->job->start[j]);
        if (b == 0)
            continue;
        if (set->slot_of[j] < 0 && !pc_set_add(set, j))
            return false;
        set->b[set->slot_of[j]] = b;
    }
    e->scored_l1 = -1;
    return pc_set_save(set, &e->frontier);
}

static bool engine_init(pc_engine *e, const pc_job *job, pc_solution *solutions)
{
    *e = (pc_engine){.job = job, .ctx = job->problem->design.ctx, .solutions = solutions};
    e->frontier_l1 = e->behind_l1 = INFINITY;
    if (!pc_set_init(&e->set, job->problem, job->response) ||
        !pc_verifier_init(&e->verifier, &e->set) ||
        (job->problem->unpenalised > 0 && !pc_admit_all(&e->set, true)) ||
        (job->start && job->response->squared_norm > 0 && !start_warm(e)))
        return false;
    e->set.may_be_rough = job->count == 1;
    e->caution = 0.3;
    e->earlier_l1 = -1;
    if (job->count > 1 && !NEW(e->ctx, e->earlier_scores, job->problem->design.p))
        return false;
    return e->frontier.count > 0 || start_cold(e);
}

bool pc_run_engine(const pc_job *job, pc_solution *solutions)
{
    pc_engine e;
    bool ok = engine_init(&e, job, solutions);
    while (ok && (e.open > 0 || e.next < job->count))
        ok = run_round(&e) && e.ctx->status == PAUCA_OK;
    engine_free(&e);
    return ok;
}

bool pc_largest_l1(pc_problem *problem, const pc_response *response, double *l1)
{
    /* The shadow's estimates would not do. */
    pc_problem exact = *problem;
    exact.shadow = NULL;
    pc_job job = {&exact, response, NULL, true, 1, NULL, 0};
    pc_engine e;
    bool ok = engine_init(&e, &job, NULL);
    *l1 = e.scored_l1 * response->unit;
    engine_free(&e);
    return ok;
}
