/* Holds the tracker's steps against the atoms themselves. */
#include <math.h>

#include "pursuit/tracker.h"

/* Each step claims that at some residual no atom outside the set is above some level. OMP claims it
 * of the residual before the step. A path claims it of the one after, which covers the whole
 * segment because correlations are linear along it. */
typedef struct {
    const double *R;
    double levels[MOST_PROBES];
    double floor;
    int64_t count;
} claims;

/* Lowers *sound to the first claim that the doubtful atoms' exact correlations break. */
static bool check_doubtful(pc_tracker *t, const claims *c, int64_t *sound)
{
    pc_sweep *sweep = &t->sweep;
    double *g = pc_reserve(t->set.ctx, &t->scratch, sweep->doubtful_count * c->count, sizeof *g);
    if (!g || !pc_subset_select(&t->doubtful, sweep->doubtful, sweep->doubtful_count) ||
        !t->doubtful.design->storage->correlate(
            &t->doubtful, (pc_positions){sweep->doubtful_count, NULL}, c->R, c->count, g))
        return false;
    for (int64_t k = 0; k < sweep->doubtful_count; k++, g += c->count) {
        int64_t j = sweep->doubtful[k];
        pc_sweep_rescore(sweep, &t->set, j, g, 1, c->levels, c->count);
        for (int64_t step = 0; step < *sound; step++) {
            double pull = t->set.positive ? g[step] : fabs(g[step]);
            if ((pull - c->floor) * t->atoms->problem.entry[j] > c->levels[step])
                *sound = step;
        }
    }
    return true;
}

bool pc_count_sound_steps(pc_tracker *t, int64_t count, int64_t *sound)
{
    const pc_design *design = &t->atoms->problem.design;
    double since = pc_now();
    const pc_point *points[MOST_PROBES + 1];
    for (int64_t k = 0; k <= count; k++)
        points[k] = &t->checkpoints[k].point;
    if (!pc_compute_residuals(&t->residuals, &t->set, points, count + 1))
        return false;
    bool is_omp = t->pursuit.limits.method == PAUCA_OMP;
    claims c = {t->residuals.R + (is_omp ? 0 : design->step),
                {0},
                4 * pc_pursuit_floor(&t->pursuit),
                count};
    for (int64_t k = 1; k <= count; k++) {
        const double *r = t->residuals.R + k * design->step;
        t->checkpoints[k].pursuit.squared_residual = pc_dot(design->n, r, r);
        c.levels[k - 1] = t->checkpoints[k].pursuit.level + c.floor;
    }
    t->pursuit.squared_residual = t->checkpoints[count].pursuit.squared_residual;
    since = pc_charge(design->ctx, PHASE_CERTIFY, since);
    if (!pc_sweep_run(&t->sweep, &t->set, c.R, c.levels, count))
        return false;
    since = pc_charge(design->ctx, PHASE_SWEEP, since);

    bool doubt = false;
    for (*sound = 0; *sound < count; ++*sound) {
        if (t->sweep.at_least[*sound] > c.levels[*sound] + c.floor * t->atoms->largest_entry)
            break;
        doubt |= t->sweep.at_most[*sound] > c.levels[*sound];
    }
    if (t->sweep.doubtful_count > design->p / 3 && *sound == count)
        t->sweep.shadow_too_coarse = true;
    bool ok = !doubt || check_doubtful(t, &c, sound);
    pc_charge(design->ctx, PHASE_CERTIFY, since);
    return ok;
}

/* Slides along the last segment to where the residual meets its bound exactly. */
static void meet_residual_bound(pc_pursuit *s)
{
    double h = pc_path_direction(s);
    double squared = s->level * s->level - (s->squared_residual - s->limits.squared_residual) / h;
    double level = max_real(sqrt(max_real(squared, 0)), s->limits.level);
    pc_axpy(s->factor->count, s->level - level, s->d, s->x);
    s->level = level;
    s->ending = PAUCA_END_RESIDUAL;
}

bool pc_refine_ending(pc_tracker *t)
{
    enum { MOST_ROUNDS = 4 };
    pc_pursuit *s = &t->pursuit;
    pc_positions members = {s->factor->count, s->factor->members};
    bool is_path = s->limits.method != PAUCA_OMP;
    if (members.count == 0)
        return true;
    if (!pc_tracker_measure(t))
        return false;
    /* Each correction must be far smaller than the last, or the factor cannot be trusted with it.
     */
    double most =
        s->ending == PAUCA_END_STEPS ? 0 : 1e-3 * sqrt(1 + pc_dot(members.count, s->x, s->x));
    double change = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && change > 1e2 * pc_pursuit_floor(s); round++) {
        if (!t->set.subset.design->storage->correlate(&t->set.subset, members, t->residuals.R, 1,
                                                      s->d))
            return false;
        for (int64_t i = 0; is_path && i < members.count; i++)
            s->d[i] -= s->level * s->sign[i] * s->weight[members.at[i]];
        pc_cholesky_solve(s->factor, s->d);
        change = sqrt(pc_dot(members.count, s->d, s->d));
        if (!(change <= most))
            break;
        most = 0.5 * change + 1e2 * pc_pursuit_floor(s);
        pc_axpy(members.count, 1, s->d, s->x);
        if (!pc_tracker_measure(t))
            return false;
        if (is_path && s->limits.squared_residual > 0 &&
            (s->ending == PAUCA_END_RESIDUAL || s->squared_residual < s->limits.squared_residual)) {
            double level = s->level;
            meet_residual_bound(s);
            change += fabs(s->level - level) * sqrt(pc_dot(members.count, s->d, s->d));
            if (!pc_tracker_measure(t))
                return false;
        }
    }
    return true;
}
