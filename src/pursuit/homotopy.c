/* Least-angle regression and the Lasso's path. While the active atoms and their signs stay the
 * same, x and c are linear in the level, and a step runs to the first change.
 *
 * An event counts only if ignoring it would leave more than rounding by the end of the path. That
 * one rule passes over copies of active atoms, an atom that has just left, and the noise near level
 * 0. Ties are events of no length, taken one at a time. */
#include <math.h>

#include "pursuit/steps.h"

static const double TIED = 1e-12;
/* Coefficients that sum to this cancel so heavily that the Gram matrix has no digits left. */
static const double MOST_SIZE = 1e6;
/* What an atom that counts as dependent can be expected to breach its bound by. */
static const double MOST_BREACH = 2e-6;

static double curvature(const pc_pursuit *s)
{
    double h = 0;
    for (int64_t i = 0; i < s->factor->count; i++)
        h += s->d[i] * s->sign[i] * s->weight[s->factor->members[i]];
    return h;
}

double pc_path_direction(pc_pursuit *s)
{
    const int64_t *members = s->factor->members;
    for (int64_t i = 0; i < s->factor->count; i++)
        s->d[i] = s->sign[i] * s->weight[members[i]];
    pc_cholesky_solve(s->factor, s->d);
    return curvature(s);
}

/* When an atom has just entered, the old direction misses only that atom's equation. */
static void update_direction(pc_pursuit *s)
{
    int64_t k = s->factor->count;
    const int64_t *members = s->factor->members;
    if (!s->just_entered) {
        pc_path_direction(s);
        CLEAR(s->a, s->gram->count);
        pc_gram_add(s->ctx, s->gram, (pc_positions){k, members}, s->d, s->a);
        return;
    }
    CLEAR(s->turn, k - 1);
    s->turn[k - 1] = s->sign[k - 1] * s->weight[members[k - 1]] - s->a[members[k - 1]];
    pc_cholesky_solve(s->factor, s->turn);
    s->d[k - 1] = 0;
    for (int64_t i = 0; i < k; i++)
        s->d[i] += s->turn[i];
    pc_gram_add(s->ctx, s->gram, (pc_positions){k, members}, s->turn, s->a);
}

/* Raises *level to that at which the first coefficient reaches zero, and returns its position. */
static int64_t first_to_leave(const pc_pursuit *s, double floor, double *level)
{
    int64_t leaving = -1;
    double span = s->level - s->limits.level;
    /* A large d magnifies the rounding in x, but not that in the level at which x reaches zero. */
    double heaviest = 0;
    for (int64_t i = 0; i < s->factor->count; i++)
        heaviest = max_real(heaviest, s->weight[s->factor->members[i]]);
    for (int64_t i = 0; s->limits.method == PAUCA_LASSO_LARS && i < s->factor->count; i++) {
        if (s->sign[i] * (s->x[i] + span * s->d[i]) < -floor && s->sign[i] * s->d[i] < 0) {
            double at = min_real(s->level + s->x[i] / s->d[i], s->level);
            bool noticeable = (at - s->limits.level) * heaviest > floor;
            if (noticeable && (at > *level || (at == *level && leaving < 0))) {
                *level = at;
                leaving = i;
            }
        }
    }
    return leaving;
}

/* Whether the segment would still be optimal at `level`. Nearly dependent atoms can spoil it: the
 * members through the factor's rounding, and the others by being barred. */
static bool holds_until(const pc_pursuit *s, double level)
{
    double t = s->level - level;
    double size = 0;
    double breach = 0;
    for (int64_t i = 0; i < s->factor->count; i++) {
        int64_t j = s->factor->members[i];
        size += fabs(s->x[i] + t * s->d[i]);
        breach = max_real(breach, fabs(s->c[j] - t * s->a[j] - level * s->sign[i] * s->weight[j]));
    }
    for (int64_t j = 0; s->any_dependent && j < s->gram->count; j++) {
        double c = s->c[j] - t * s->a[j];
        breach = max_real(breach, (s->limits.positive ? c : fabs(c)) - level * s->weight[j]);
    }
    return size < MOST_SIZE && breach < MOST_BREACH;
}

static void move_to(pc_pursuit *s, double level, double h)
{
    double t = s->level - level;
    for (int64_t i = 0; i < s->factor->count; i++)
        s->x[i] += t * s->d[i];
    pc_axpy(s->gram->count, -t, s->a, s->c);
    s->squared_residual -= h * t * (s->level + level);
    s->level = level;
}

static void take_event(pc_pursuit *s)
{
    int64_t k = s->factor->count;
    update_direction(s);
    s->just_entered = false;
    double h = curvature(s);
    double floor = pc_pursuit_floor(s);
    for (int64_t i = 0; i < k; i++)
        floor += STEP_ROUNDING * (s->level - s->limits.level) * fabs(s->d[i]);

    pc_segment segment = {s->gram->count,  s->c,      s->a,
                          s->weight,       s->barred, s->level,
                          s->limits.level, floor,     s->limits.positive};
    double level = -1;
    int64_t entering = k < s->limits.rank ? pc_kernel()->first_to_enter(&segment, &level) : -1;
    level = max_real(level, s->limits.level);
    int64_t leaving = first_to_leave(s, floor, &level);

    if (!holds_until(s, level)) {
        pc_pursuit_end(s, PAUCA_END_STEPS);
        return;
    }

    /* On a segment the squared residual is a constant plus h level^2. */
    double surplus = s->squared_residual - s->limits.squared_residual;
    if (s->limits.squared_residual > 0 && k > 0 &&
        surplus <= h * (s->level - level) * (s->level + level)) {
        double squared = s->level * s->level - max_real(surplus, 0) / h;
        move_to(s, max_real(sqrt(max_real(squared, 0)), level), h);
        pc_pursuit_end(s, PAUCA_END_RESIDUAL);
        return;
    }
    double entering_sign =
        entering >= 0 && !s->limits.positive
            ? copysign(1, s->c[entering] - (s->level - s->limits.level) * s->a[entering])
            : 1;
    move_to(s, level, h);
    if (leaving >= 0) {
        pc_pursuit_drop(s, leaving);
    } else if (entering < 0) {
        pc_pursuit_end(s, s->limits.level > 0 ? PAUCA_END_PENALTY : PAUCA_END_EXHAUSTED);
    } else if ((s->just_entered = pc_pursuit_add(s, entering, entering_sign)) &&
               k == s->limits.nonzeros) {
        pc_pursuit_drop(s, k);
        pc_pursuit_end(s, PAUCA_END_NONZEROS);
    }
}

bool pc_homotopy_step(pc_pursuit *s)
{
    double from = s->level;
    if (from <= s->limits.level)
        pc_pursuit_end(s, s->limits.level > 0 ? PAUCA_END_PENALTY : PAUCA_END_EXHAUSTED);
    bool moved = false;
    while (!s->ended && !moved) {
        bool empty = s->factor->count == 0;
        take_event(s);
        moved = s->level < from * (1 - TIED) && (!empty || s->ended);
    }
    return moved;
}
