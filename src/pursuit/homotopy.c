/* Least-angle regression and the Lasso's path. While the active atoms and their signs stay the
 * same, x and c are linear in the level, and a step runs to the first change.
 *
 * An event counts only if ignoring it would leave more than rounding by the end of the path. That
 * one rule passes over copies of active atoms, an atom that has just left, and the noise near level
 * 0. Ties are events of no length, taken one at a time. */
#include <math.h>

#include "pursuit/steps.h"

static const double TIED = 1e-12;
enum { MOST_NOISY_TIES = 30 };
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

typedef struct {
    double level;
    int64_t entering, leaving; /* a slot, or a position in the factor; -1 if not that */
} event;

/* The first event that, if ignored, would leave more than `floor` by the end of the path.
 * Carrying the segment on that far adds the rounding `of_segment`. */
static event first_event(const pc_pursuit *s, double floor, double of_segment, double heaviest)
{
    pc_segment segment = {s->gram->count,
                          s->c,
                          s->a,
                          s->weight,
                          s->barred,
                          s->level,
                          s->limits.level,
                          floor + of_segment,
                          s->limits.positive};
    event first = {-1, -1, -1};
    if (s->factor->count < s->limits.rank)
        first.entering = pc_kernel()->first_to_enter(&segment, &first.level);
    first.level = max_real(first.level, s->limits.level);
    double span = s->level - s->limits.level;
    for (int64_t i = 0; s->limits.method == PAUCA_LASSO_LARS && i < s->factor->count; i++) {
        if (s->sign[i] * (s->x[i] + span * s->d[i]) >= -floor - of_segment ||
            s->sign[i] * s->d[i] >= 0)
            continue;
        double at = min_real(s->level + s->x[i] / s->d[i], s->level);
        /* A large d magnifies the rounding in x, but not that in the level where x reaches zero. */
        bool noticeable = (at - s->limits.level) * heaviest > floor;
        if (noticeable && (at > first.level || (at == first.level && first.leaving < 0)))
            first = (event){at, -1, i};
    }
    return first;
}

static event next_event(pc_pursuit *s, int64_t ties)
{
    double floor = pc_pursuit_floor(s);
    double of_segment = 0;
    double heaviest = 0;
    double norm = 0;
    for (int64_t i = 0; i < s->factor->count; i++) {
        double weight = s->weight[s->factor->members[i]];
        of_segment += STEP_ROUNDING * (s->level - s->limits.level) * fabs(s->d[i]);
        heaviest = max_real(heaviest, weight);
        norm += weight * fabs(s->x[i]);
    }
    s->knot_norm = norm;
    /* No weight is above 1, so near the floor every correlation is nearly zero. A long run of ties
     * there is only rounding, and may be a cycle. */
    if (s->factor->count > 0 && s->level < floor * (ties > MOST_NOISY_TIES ? 1e4 : 1))
        return (event){s->limits.level, -1, -1};
    event first = first_event(s, floor, of_segment, heaviest);
    /* Where the level nears the floor, passing over a slight event but not those after it would
     * leave the path inconsistent. So the floor then decides only whether to go on at all. */
    if ((first.entering >= 0 || first.leaving >= 0) && s->level * heaviest < 1e8 * floor)
        first = first_event(s, floor / 512, of_segment, heaviest);
    return first;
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
        double x = s->x[i] + t * s->d[i];
        size += fabs(x);
        if (s->limits.method == PAUCA_LASSO_LARS)
            breach = max_real(breach, -s->sign[i] * x);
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

/* On a segment the squared residual is a constant plus h level^2. Moves to where it is `target`, if
 * that comes before `end`. */
static bool reach_residual(pc_pursuit *s, double target, double end, double h)
{
    double surplus = max_real(s->squared_residual - target, 0);
    if (surplus > h * (s->level - end) * (s->level + end))
        return false;
    move_to(s, max_real(sqrt(max_real(s->level * s->level - surplus / h, 0)), end), h);
    return true;
}

static bool meets_bound_before(pc_pursuit *s, double end, double h)
{
    double bound = s->limits.squared_residual;
    if (bound == 0 || s->factor->count == 0)
        return false;
    if (bound < TRUSTED_RESIDUAL && reach_residual(s, TRUSTED_RESIDUAL, end, h))
        s->squared_residual = s->measure(s);
    return reach_residual(s, bound, end, h);
}

/* `ties` counts the events of no length just before this one. */
static void take_event(pc_pursuit *s, int64_t ties)
{
    int64_t k = s->factor->count;
    update_direction(s);
    s->just_entered = false;
    double h = curvature(s);
    event next = next_event(s, ties);
    int64_t entering = next.entering;
    if (!holds_until(s, next.level)) {
        pc_pursuit_end(s, PAUCA_END_STEPS);
        return;
    }
    if (meets_bound_before(s, next.level, h)) {
        pc_pursuit_end(s, PAUCA_END_RESIDUAL);
        return;
    }
    double entering_sign =
        entering >= 0 && !s->limits.positive
            ? copysign(1, s->c[entering] - (s->level - s->limits.level) * s->a[entering])
            : 1;
    move_to(s, next.level, h);
    if (next.leaving >= 0) {
        pc_pursuit_drop(s, next.leaving);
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
    for (int64_t ties = 0; !s->ended && !moved; ties++) {
        bool empty = s->factor->count == 0;
        take_event(s, ties);
        moved = s->level < from * (1 - TIED) && (!empty || s->ended);
    }
    return moved;
}
