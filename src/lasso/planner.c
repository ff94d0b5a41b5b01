/* Decides what each round works on. Nothing here can make an answer wrong, only slow. */
#include <math.h>

#include "lasso/engine_state.h"

/* Penalties closer than this ratio have similar solutions. */
static const double NEAR = 0.7;
enum { MOST_STAGES = 30, STAGE_ITERATIONS = 20 };

static pc_penalty penalty_at(const pc_engine *e, int64_t index)
{
    return pc_penalty_of(e->job->response, e->job->alphas[index], e->job->l1_ratio);
}

void pc_open_trial(pc_engine *e, int64_t index, pc_penalty penalty)
{
    const pauca_lasso_options *options = pc_options_of(e);
    pc_trial *trial = &e->trials[e->open++];
    *trial = (pc_trial){.index = index, .penalty = penalty, .point = trial->point};
    trial->point.count = -1;
    trial->goal = (pc_goal){index < 0 ? STAGE_TOL : options->tol, e->staged_iterations,
                            options->max_iter ? options->max_iter : INT64_MAX};
    if (index < 0)
        trial->goal.most_iterations =
            min_int(trial->goal.most_iterations, e->staged_iterations + STAGE_ITERATIONS);
    trial->inside.gap = INFINITY;
    e->stages++;
    if (index >= 0) {
        e->next++;
        e->stages = e->staged_iterations = 0;
    }
}

/* How many new columns cost about as much to work with as a sweep does. */
static int64_t quota(const pc_engine *e)
{
    const pc_subset *subset = &e->set.subset;
    double sweep = pc_sweep_cost(&e->verifier.sweep, e->job->problem);
    double balanced =
        max_real(sqrt(sweep / (subset->pair_cost + 2)), sweep / (15 * subset->column_cost));
    double n = (double)pc_all_rows(subset->design);
    if (subset->design->part) /* each is sent to every rank, however many columns there are */
        balanced = min_real(balanced, n / 4);
    double support = (double)e->frontier.count;
    if (subset->design->X->budget.tight)
        balanced = min_real(balanced, 0.7 * ((double)pc_gram_limit(subset->design) - support));
    double room = 0.25 * (n - support);
    double growth = max_real(0.35 * support, e->fruitful ? min_real(1.2 * support, room) : 0);
    return (int64_t)max_real(max_real(1.2 * balanced, 32), growth);
}

static double verifying_cost(const pc_engine *e)
{
    return pc_sweep_cost(&e->verifier.sweep, e->job->problem) +
           e->set.subset.column_cost * (double)e->set.count;
}

/* How many penalties should share a sweep. */
static int64_t stride(const pc_engine *e)
{
    return (int64_t)min_real(1 + 4 * verifying_cost(e) / (e->restricted.cost + 1), MOST_PROBES);
}

/* Spare columns are worth their price as long as it is below that of the rounds they save. */
void pc_review_round(pc_engine *e, bool missed)
{
    const pc_subset *subset = &e->set.subset;
    if (e->added > 0)
        e->fruitful = 8 * (e->frontier.count - e->support_before) > 7 * e->added;
    double price = e->set.gram.count == e->set.count
                       ? (subset->pair_cost + 4) * (double)e->set.count
                       : 10 * subset->column_cost;
    bool cheap = (double)e->added * price < verifying_cost(e) + e->restricted.cost;
    e->caution *= missed && cheap ? 1.4 : (cheap ? 0.97 : 0.85);
    e->caution = min_real(max_real(e->caution, 0.05), 2);
}

/* Split by columns, it would bring all of X to every rank. */
static bool full_gram_fits(const pc_problem *problem)
{
    const pc_design *design = &problem->design;
    return problem->eligible <= pc_all_rows(design) && !design->part &&
           problem->eligible <= pc_gram_limit(design);
}

bool pc_full_gram_pays(const pc_problem *problem, double sweeps)
{
    const pc_design *design = &problem->design;
    pc_solver solver = problem->request->solver;
    double p = (double)problem->eligible;
    return full_gram_fits(problem) && (solver == SOLVER_AUTO || solver == SOLVER_LARS) &&
           (0.5 * design->storage->pair_cost(design) + 2) * p * p < sweeps * pc_design_cost(design);
}

static bool wants_every_column(const pc_engine *e)
{
    const pc_problem *problem = e->job->problem;
    const pc_design *design = &problem->design;
    double last_l1 = penalty_at(e, e->job->count - 1).l1;
    double next_l1 = penalty_at(e, min_int(e->next, e->job->count - 1)).l1;
    if (problem->request->solver == SOLVER_IRLS || (next_l1 == 0 && !e->set.positive) ||
        (4 * e->set.gram.count > 3 * problem->eligible && !e->set.subset.rough))
        return true;
    if (!full_gram_fits(problem) || e->scored_l1 < 0)
        return false;
    int64_t wanted = 0;
    for (int64_t j = 0; j < design->p; j++)
        wanted += e->verifier.sweep.scores[j] > last_l1;
    bool most = 5 * wanted > 3 * problem->eligible;
    double left = (double)(e->job->count - e->next);
    /* Scores foretell the end of a path only once the strong effects have been fitted. */
    if (most && left >= 10 && e->scored_l1 < 0.1 * penalty_at(e, 0).l1)
        return true;
    /* Ranks may differ in their order, but not in their plans. */
    bool row_major = design->by_rows || design->X->dense.row_major;
    double gathers = !design->X->is_sparse && row_major ? 2.5 : 1;
    return pc_full_gram_pays(problem, 0.5 * left + gathers * (most ? 5 : 1.5));
}

/* A shadow costs between two and three sweeps to build. */
static bool consider_shadow(pc_engine *e, int64_t sweeps_expected)
{
    return e->job->shared || sweeps_expected < 4 || pc_problem_add_shadow(e->job->problem);
}

static bool struggling(const pc_engine *e)
{
    for (int64_t t = 0; t < e->open; t++)
        if (e->trials[t].setbacks > 0)
            return true;
    return false;
}

/* Opens the next penalty, which is distant, or a stage on the way to it. A working set that is
 * too small for its penalty would overfit, and then choose the wrong columns. */
static bool open_distant(pc_engine *e)
{
    const double *scores = e->verifier.sweep.scores;
    double from = e->scored_l1;
    pc_penalty target = penalty_at(e, e->next);
    if (!pc_list_candidates(&e->candidates, &e->set, (pc_forecast){scores, scores, from, 0},
                            0.94 * target.l1))
        return false;
    int64_t violators = pc_count_above(&e->candidates, target.l1);
    /* Descent pays for every digit, so it should not finish on a set that is sure to change. */
    bool premature = e->set.known == 0 && e->restricted.cost > verifying_cost(e) &&
                     20 * violators > e->frontier.count;
    bool crowded = violators > quota(e) || premature;
    double halvings = log2(from / max_real(target.l1, 1e-6 * from));
    if (crowded && !consider_shadow(e, 2 + (int64_t)halvings))
        return false;
    /* The fuller the model, the more its columns change with the penalty. */
    double fall = 4 * e->frontier.count > pc_all_rows(&e->job->problem->design) ? 0.65 : 0.5;
    if (e->stages >= 12) /* by now the penalty hardly changes the fit */
        fall = 0.1;
    if (e->stages >= 4 && target.l1 == 0) /* slight penalties are harder than none */
        fall = 0;
    double l1 = min_real(pc_keep_best(&e->candidates, quota(e)), fall * from);
    int64_t max_iter = pc_options_of(e)->max_iter;
    bool hurried = (max_iter && 2 * e->staged_iterations >= max_iter) || e->stages == MOST_STAGES;
    if (crowded && !hurried)
        pc_open_trial(e, -1, (pc_penalty){NEAR * l1 > target.l1 ? l1 : target.l1, target.l2});
    else
        pc_open_trial(e, e->next, target);
    return true;
}

/* Opens the penalties that are near, if any. Correlations are piecewise linear in the penalty, so
 * the last two sweeps foretell which columns will enter. */
static bool open_near(pc_engine *e)
{
    double from = e->scored_l1;
    int64_t most = min_int(e->open + stride(e), pc_most_probes(&e->job->problem->design));
    while (e->open < most && e->next < e->job->count && penalty_at(e, e->next).l1 >= NEAR * from)
        pc_open_trial(e, e->next, penalty_at(e, e->next));
    double lowest = e->trials[e->open - 1].penalty.l1;
    double drop = max_real(from - lowest, 0);
    pc_forecast forecast = {e->verifier.sweep.scores, e->verifier.sweep.scores, from, 0};
    if (drop > 0 && e->earlier_l1 >= 0 && !struggling(e)) {
        forecast.earlier = e->earlier_scores;
        forecast.ahead = min_real(max_real(drop / (e->earlier_l1 - from), -1), 3);
    }
    /* Many violators will unsettle the columns just behind them too. */
    double unsettled =
        min_real((double)e->verifier.violators / (1 + 0.2 * (double)e->frontier.count), 1);
    double least = lowest - e->caution * drop - (0.005 + 0.05 * unsettled) * lowest;
    if (!pc_list_candidates(&e->candidates, &e->set, forecast, max_real(least, 0.5 * lowest)))
        return false;
    pc_keep_best(&e->candidates, quota(e));
    return true;
}

/* Leaves set->b non-zero in every slot that a stored point uses. */
static void mark_slots_in_use(pc_engine *e)
{
    pc_set_load(&e->set, &e->frontier);
    for (int64_t t = 0; t < e->open; t++)
        for (int64_t k = 0; k < e->trials[t].point.count; k++)
            e->set.b[e->set.slot_of[e->trials[t].point.columns[k]]] = 1;
}

static bool choose_columns(pc_engine *e)
{
    bool distant =
        e->open == 0 && (e->stages > 0 || penalty_at(e, e->next).l1 < NEAR * e->scored_l1);
    mark_slots_in_use(e);
    if (!consider_shadow(e, e->sweeps + (e->job->count - e->next) / 2) ||
        !(distant ? open_distant(e) : open_near(e)))
        return false;
    /* On a path, an idle column has many more chances to be needed. */
    double idle_below = (e->job->count > 1 ? 0.65 : 0.85) * e->scored_l1;
    const pc_design *design = &e->job->problem->design;
    int64_t newcomers = 0;
    for (int64_t k = 0; design->X->budget.tight && k < e->candidates.count; k++)
        newcomers += e->set.slot_of[e->candidates.ranked[k].index] < 0;
    if (e->set.count + newcomers > pc_gram_limit(design))
        idle_below = INFINITY;
    return (struggling(e) ||
            pc_evict(&e->candidates, &e->set, e->verifier.sweep.scores, idle_below)) &&
           pc_admit(&e->set, &e->candidates, &e->added);
}

bool pc_plan_round(pc_engine *e)
{
    pc_working_set *set = &e->set;
    e->added = 0;
    e->support_before = e->frontier.count;
    if (!pc_set_is_complete(set) && wants_every_column(e) && !pc_admit_all(set, false))
        return false;
    if (pc_set_is_complete(set) || e->scored_l1 < 0) {
        int64_t most = e->scored_l1 < 0 ? 1 : pc_most_probes(&e->job->problem->design);
        while (e->open < most && e->next < e->job->count)
            pc_open_trial(e, e->next, penalty_at(e, e->next));
    } else if (!choose_columns(e)) {
        return false;
    }
    double since = pc_now();
    bool ok = pc_set_select(set);
    pc_charge(e->ctx, PHASE_SELECT, since);
    return ok;
}
