#include "pursuit/tracker.h"

#include <math.h>

enum { FIRST_SPARE = 32, LEAST_SPARE = 16, FEW_ATOMS = 48 };

void pc_tracker_free(pc_tracker *t)
{
    pc_set_free(&t->set);
    pc_sweep_free(&t->sweep);
    pc_subset_free(&t->doubtful);
    pc_residuals_free(&t->residuals);
    pc_candidates_free(&t->candidates);
    free(t->scratch.data);
    free(t->order);
    double *const arrays[] = {t->weight,    t->pursuit.c,    t->pursuit.a, t->pursuit.barred,
                              t->pursuit.x, t->pursuit.sign, t->pursuit.d, t->pursuit.turn};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free(arrays[k]);
    for (int64_t k = 0; k <= MOST_PROBES; k++)
        pc_point_free(&t->checkpoints[k].point);
}

bool pc_tracker_save(pc_tracker *t, pc_checkpoint *checkpoint)
{
    const pc_pursuit *s = &t->pursuit;
    pc_point *point = &checkpoint->point;
    if (!pc_point_reserve(s->ctx, point, t->capacity))
        return false;
    double floor = pc_pursuit_floor(s);
    point->count = 0;
    for (int64_t i = 0; i < s->factor->count; i++) {
        point->columns[point->count] = t->set.columns[s->factor->members[i]];
        point->values[point->count] = s->x[i];
        point->count += pc_is_nonzero(s, i, floor);
    }
    checkpoint->pursuit = *s;
    return true;
}

bool pc_tracker_measure(pc_tracker *t)
{
    pc_checkpoint now = {0};
    bool ok = pc_tracker_save(t, &now) &&
              pc_compute_residuals(&t->residuals, &t->set, (const pc_point *[]){&now.point}, 1);
    if (ok)
        t->pursuit.squared_residual = pc_dot(t->atoms->units.n, t->residuals.R, t->residuals.R);
    pc_point_free(&now.point);
    return ok;
}

static double measure(pc_pursuit *pursuit)
{
    pc_tracker_measure(pursuit->owner);
    return pursuit->squared_residual;
}

/* Scanning the slots in their columns' order is quicker than sorting each step's atoms. */
static void write_in_order(pc_tracker *t, const pc_point *coef)
{
    pauca_codes *codes = &t->list->codes;
    int64_t next = pc_code_list_end(t->list);
    pc_set_load(&t->set, coef);
    for (int64_t k = 0; k < t->set.count; k++) {
        int64_t slot = t->order[k];
        codes->indices[next] = t->set.columns[slot];
        codes->values[next] = t->set.b[slot];
        next += t->set.b[slot] != 0;
    }
}

static bool emit(pc_tracker *t, const pc_checkpoint *checkpoint)
{
    pauca_context *ctx = t->set.ctx;
    pc_solution solution = {0};
    pauca_code_report report = pc_describe(&t->atoms->units, &checkpoint->pursuit, t->signal_norm);
    bool lost = isinf(report.penalty) || (report.penalty == 0 && checkpoint->pursuit.level > 0);
    if (lost && t->every_step)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "the path's penalties are beyond the range of a double: rescale the atoms "
                       "or the signal");
    bool ok = pc_solution_set(&solution, &t->atoms->problem, t->set.response, &checkpoint->point) &&
              pc_code_list_reserve(ctx, t->list, 1, solution.coef.count + 1);
    if (ok) {
        write_in_order(t, &solution.coef);
        report.count = solution.coef.count;
        report.intercept = solution.report.intercept;
        pc_code_list_push(t->list, &report);
    }
    pc_point_free(&solution.coef);
    return ok;
}

/* Sets up the slots from `first` on, with their correlations at the residual r. */
static bool extend(pc_tracker *t, int64_t first, const double *r)
{
    pc_working_set *set = &t->set;
    pc_pursuit *s = &t->pursuit;
    pauca_context *ctx = set->ctx;
    if (t->capacity < set->capacity) {
        int64_t m = set->capacity;
        if (!RESIZE(ctx, t->weight, m) || !RESIZE(ctx, s->c, m) || !RESIZE(ctx, s->a, m) ||
            !RESIZE(ctx, s->barred, m) || !RESIZE(ctx, s->x, m) || !RESIZE(ctx, s->sign, m) ||
            !RESIZE(ctx, s->d, m) || !RESIZE(ctx, s->turn, m) || !RESIZE(ctx, t->order, m))
            return false;
        t->capacity = m;
        s->weight = t->weight;
    }
    s->just_entered = false; /* a does not cover the new slots */
    int64_t *slots = pc_reserve(ctx, &t->scratch, set->count - first, sizeof *slots);
    if (!slots || !pc_set_select(set) || !pc_gram_extend(&set->gram, &set->subset) ||
        !pc_cholesky_reserve(ctx, &set->factor, min_int(set->count, t->atoms->units.rank)))
        return false;
    for (int64_t k = t->ordered; k < set->count; k++) {
        int64_t place = t->ordered++;
        for (; place > 0 && set->columns[t->order[place - 1]] > set->columns[k]; place--)
            t->order[place] = t->order[place - 1];
        t->order[place] = k;
    }
    for (int64_t k = first; k < set->count; k++) {
        slots[k - first] = k;
        t->weight[k] = 1 / t->atoms->problem.entry[set->columns[k]];
        s->c[k] = set->response->correlations[set->columns[k]];
        s->barred[k] = 0;
    }
    return !r || set->subset.design->storage->correlate(
                     &set->subset, (pc_positions){set->count - first, slots}, r, 1, s->c + first);
}

/* Adds the idle atoms that came closest to entering. */
static bool admit(pc_tracker *t, double level)
{
    const double *scores = t->sweep.scores;
    int64_t added = 0;
    pc_set_load(&t->set, &t->checkpoints[0].point);
    if (!pc_list_candidates(&t->candidates, &t->set, (pc_forecast){scores, scores, level, 0},
                            0.5 * level))
        return false;
    pc_keep_best(&t->candidates, t->spare);
    return pc_admit(&t->set, &t->candidates, &added);
}

/* Returns the pursuit to checkpoint 0, whose correlations are in place. */
static void resume(pc_tracker *t)
{
    pc_pursuit *s = &t->pursuit;
    pc_working_set *set = &t->set;
    const pc_checkpoint *checkpoint = &t->checkpoints[0];
    pc_set_load(set, &checkpoint->point);
    for (int64_t i = set->factor.count - 1; i >= 0; i--)
        if (set->b[set->factor.members[i]] == 0)
            pc_cholesky_remove_one(&set->factor, i);
    pc_pursuit_rebar(s);
    for (int64_t k = 0; k < set->count; k++)
        if (set->b[k] != 0 && s->barred[k] == 0)
            pc_cholesky_push(&set->factor, k, pc_gram_row(&set->gram, k), -INFINITY);
    pc_pursuit_rebar(s);
    for (int64_t i = 0; i < set->factor.count; i++) {
        int64_t k = set->factor.members[i];
        s->x[i] = set->b[k];
        s->sign[i] = copysign(1, s->limits.method == PAUCA_LAR ? s->c[k] : s->x[i]);
    }
    s->level = checkpoint->pursuit.level;
    s->squared_residual = checkpoint->pursuit.squared_residual;
    s->knot_norm = checkpoint->pursuit.knot_norm;
    s->steps = checkpoint->pursuit.steps;
    s->events = checkpoint->pursuit.events;
    s->ended = false;
}

/* Takes the steps into checkpoints 1 to *count. */
static bool speculate(pc_tracker *t, int64_t *count)
{
    double since = pc_now();
    for (*count = 0; *count < t->stride && !t->pursuit.ended;) {
        pc_checkpoint *next = &t->checkpoints[++*count];
        next->moved = pc_pursuit_step(&t->pursuit);
        for (int64_t k = 1; k < t->leap && !t->pursuit.ended; k++)
            pc_pursuit_step(&t->pursuit);
        if (!pc_alive(t->set.ctx) || !pc_tracker_save(t, next))
            return false;
    }
    pc_charge(t->set.ctx, PHASE_PURSUIT, since);
    return true;
}

static bool run_round(pc_tracker *t)
{
    bool complete = pc_set_is_complete(&t->set);
    int64_t count = 0;
    if (!speculate(t, &count))
        return false;
    int64_t sound = count;
    if (!complete && !pc_count_sound_steps(t, count, &sound))
        return false;
    /* Every exact fit is optimal at level 0, so a leap that lands near there proves nothing. */
    double near_zero = 1e7 * pc_pursuit_floor(&t->pursuit) * t->atoms->largest_entry;
    if (!complete && t->leap > 1 && t->pursuit.level < near_zero) {
        sound = 0;
        t->leap = 1;
        t->most_stride = MOST_PROBES;
    }
    for (int64_t k = 1; t->every_step && k <= sound; k++)
        if (t->checkpoints[k].moved && !emit(t, &t->checkpoints[k]))
            return false;
    double level = t->pursuit.level;
    pc_checkpoint reached = t->checkpoints[sound];
    t->checkpoints[sound] = t->checkpoints[0];
    t->checkpoints[0] = reached;
    bool failed = sound < count;
    if (complete || (!failed && t->pursuit.ended))
        return true;

    t->spare = failed ? t->spare + t->spare / 2 : max_int(t->spare - t->spare / 8, LEAST_SPARE);
    t->spare = min_int(t->spare, t->atoms->problem.design.p);
    t->stride = failed ? max_int(sound + 1, t->stride / 2) : min_int(2 * t->stride, t->most_stride);
    int64_t before = t->set.count;
    if (!admit(t, level) ||
        !extend(t, failed ? 0 : before, t->residuals.R + sound * t->atoms->problem.design.step))
        return false;
    if (failed)
        resume(t);
    return true;
}

static bool start(pc_tracker *t, const pc_response *response)
{
    const pc_problem *problem = &t->atoms->problem;
    const pc_units *units = &t->atoms->units;
    t->signal_norm = pc_response_norm(response, units->n);
    t->pursuit = (pc_pursuit){.ctx = problem->design.ctx,
                              .gram = &t->set.gram,
                              .limits = pc_limits_for(units, t->signal_norm),
                              .measure = measure,
                              .owner = t,
                              .factor = &t->set.factor};
    t->doubtful = (pc_subset){.design = &problem->design, .cache = &t->set.cache};
    t->spare = FIRST_SPARE;
    /* A point that is optimal for its penalty is on the Lasso's path, however it was reached. */
    bool may_leap = !t->every_step && units->options.method == PAUCA_LASSO_LARS &&
                    !units->options.nonzeros && !units->options.max_steps;
    t->leap = may_leap ? 8 : 1;
    t->stride = t->most_stride = may_leap ? 2 : MOST_PROBES;
    double steps = pc_expected_steps(&units->options, units->n, problem->design.p);
    bool all = problem->eligible <= FEW_ATOMS || pc_full_gram_pays(problem, 0.5 * steps);
    if (!pc_set_init(&t->set, problem, response) || !pc_sweep_init(&t->sweep, &t->set) ||
        !(all ? pc_admit_all(&t->set, false) : admit(t, 0)) || !extend(t, 0, NULL))
        return false;
    pc_pursuit_start(&t->pursuit, response->squared_norm);
    return pc_tracker_save(t, &t->checkpoints[0]) &&
           (!t->every_step || emit(t, &t->checkpoints[0]));
}

bool pc_track(pc_tracker *t, const pc_atoms *atoms, const pc_response *response, bool every_step,
              pc_code_list *list)
{
    *t = (pc_tracker){.atoms = atoms, .list = list, .every_step = every_step};
    if (!start(t, response))
        return false;
    while (!t->pursuit.ended)
        if (!run_round(t))
            return false;
    list->codes.count -= every_step; /* the refined ending replaces the last step */
    if (!pc_refine_ending(t))
        return false;
    pc_pursuit_conclude(&t->pursuit);
    return pc_tracker_save(t, &t->checkpoints[0]) && emit(t, &t->checkpoints[0]);
}
