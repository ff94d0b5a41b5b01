/* Orthogonal matching pursuit: add the atom best correlated with the residual, and refit. The
 * non-negative variant refits as Lawson and Hanson do, dropping the atoms that reach zero. */
#include <math.h>

#include "pursuit/screen.h"

static bool choose_atom(pc_pursuit *s)
{
    double floor = pc_pursuit_floor(s);
    while (s->factor->count < s->limits.rank) {
        int64_t slot = s->screen ? pc_screen_strongest(s) : -1;
        if (!s->screen)
            slot = pc_kernel()->strongest(s->gram->count, s->c, s->barred, s->limits.positive,
                                          &s->level);
        if (s->level <= floor)
            break;
        if (pc_pursuit_add(s, slot, 1))
            return true;
    }
    s->level = 0;
    return false;
}

/* The share of d that keeps x non-negative, and in *blocking the atom that limits it, or -1. */
static double feasible_share(const pc_pursuit *s, int64_t *blocking)
{
    double share = 1;
    *blocking = -1;
    for (int64_t i = 0; s->limits.positive && i < s->factor->count; i++) {
        if (s->d[i] < 0 && s->x[i] + share * s->d[i] <= 0) {
            share = max_real(-s->x[i] / s->d[i], 0);
            *blocking = i;
        }
    }
    return share;
}

/* An earlier atom that the refit has taken to zero, and which so does not count; or -1. */
static int64_t idle_member(const pc_pursuit *s)
{
    double floor = pc_pursuit_floor(s);
    for (int64_t i = 0; i < s->factor->count - 1; i++)
        if (!pc_is_nonzero(s, i, floor))
            return i;
    return -1;
}

static void check_limits(pc_pursuit *s)
{
    if (s->limits.squared_residual > 0 && s->squared_residual < TRUSTED_RESIDUAL)
        s->squared_residual = s->measure(s);
    if (s->limits.squared_residual > 0 && s->squared_residual <= s->limits.squared_residual)
        pc_pursuit_end(s, PAUCA_END_RESIDUAL);
    else if (s->factor->count >= s->limits.nonzeros && idle_member(s) < 0)
        pc_pursuit_end(s, PAUCA_END_NONZEROS);
}

bool pc_omp_step(pc_pursuit *s)
{
    if (!choose_atom(s)) {
        pc_pursuit_end(s, PAUCA_END_EXHAUSTED);
        return false;
    }
    /* Until a step is cut short, only the newcomer is correlated with the residual. */
    for (int64_t first = s->factor->count - 1;; first = 0) {
        int64_t k = s->factor->count;
        const int64_t *members = s->factor->members;
        for (int64_t i = 0; i < k; i++)
            s->d[i] = i < first ? 0 : s->c[members[i]];
        pc_cholesky_solve(s->factor, s->d);
        int64_t blocking = -1;
        double share = feasible_share(s, &blocking);
        for (int64_t i = first; i < k; i++)
            s->squared_residual -= share * (2 - share) * s->d[i] * s->c[members[i]];
        for (int64_t i = 0; i < k; i++) {
            s->x[i] += share * s->d[i];
            s->d[i] *= -share;
        }
        if (blocking < 0)
            check_limits(s);
        if (!s->screen && (!s->ended || blocking >= 0))
            pc_gram_add(s->ctx, s->gram, (pc_positions){k, members}, s->d, s->c);
        if (blocking < 0)
            break;
        pc_pursuit_drop(s, blocking);
    }
    if (!s->ended && s->factor->count >= s->limits.nonzeros)
        pc_pursuit_drop(s, idle_member(s));
    return true;
}
