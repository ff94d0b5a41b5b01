#include "pursuit/steps.h"

#include <math.h>

static const double DEPENDENT = 1e-12;

void pc_pursuit_start(pc_pursuit *pursuit, double squared_norm)
{
    pursuit->factor->count = 0;
    pc_pursuit_rebar(pursuit);
    pursuit->squared_residual = squared_norm;
    pursuit->steps = pursuit->events = 0;
    pursuit->ended = pursuit->just_entered = false;
    pursuit->level = pursuit->knot_norm = 0;
    if (pursuit->limits.method != PAUCA_OMP) {
        for (int64_t j = 0; j < pursuit->gram->count; j++)
            pursuit->a[j] = pursuit->c[j] / pursuit->weight[j];
        pc_kernel()->strongest(pursuit->gram->count, pursuit->a, pursuit->barred,
                               pursuit->limits.positive, &pursuit->level);
    }
    if (squared_norm <= pursuit->limits.squared_residual)
        pc_pursuit_end(pursuit, PAUCA_END_RESIDUAL);
}

bool pc_pursuit_step(pc_pursuit *pursuit)
{
    bool moved =
        pursuit->limits.method == PAUCA_OMP ? pc_omp_step(pursuit) : pc_homotopy_step(pursuit);
    pursuit->steps += moved;
    if (!pursuit->ended && pursuit->steps >= pursuit->limits.steps)
        pc_pursuit_end(pursuit, PAUCA_END_STEPS);
    return moved;
}

void pc_pursuit_conclude(pc_pursuit *pursuit)
{
    /* A path passes over its last, negligible events, which the atoms' condition magnifies. */
    double rounding = pc_pursuit_floor(pursuit) * (pursuit->limits.method == PAUCA_OMP ? 4 : 5000);
    bool gave_up = pursuit->ending == PAUCA_END_STEPS && pursuit->steps < pursuit->limits.steps;
    if ((pursuit->ending == PAUCA_END_EXHAUSTED || gave_up) &&
        sqrt(max_real(pursuit->squared_residual, 0)) <=
            sqrt(pursuit->limits.squared_residual) * (1 + 1e-9) + min_real(rounding, 1e-8))
        pursuit->ending = PAUCA_END_RESIDUAL;
}

double pc_pursuit_floor(const pc_pursuit *pursuit)
{
    double size = 1;
    for (int64_t i = 0; i < pursuit->factor->count; i++)
        size += fabs(pursuit->x[i]);
    return STEP_ROUNDING * size;
}

void pc_pursuit_rebar(pc_pursuit *pursuit)
{
    CLEAR(pursuit->barred, pursuit->gram->count);
    for (int64_t i = 0; i < pursuit->factor->count; i++)
        pursuit->barred[pursuit->factor->members[i]] = BARRED;
    pursuit->any_dependent = false;
}

bool pc_pursuit_add(pc_pursuit *pursuit, int64_t slot, double sign)
{
    int64_t position = pursuit->factor->count;
    pursuit->barred[slot] = BARRED;
    /* The atom's row is probably far from the cache, and the next product needs all of it. */
    const double *row = pc_gram_row(pursuit->gram, slot);
    for (int64_t j = 0; !pursuit->screen && j < pursuit->gram->count; j += 8)
        __builtin_prefetch(row + j, 0, 2);
    if (position == pursuit->limits.rank ||
        !pc_cholesky_push(pursuit->factor, slot, row, DEPENDENT)) {
        pursuit->any_dependent = true;
        return false;
    }
    pursuit->x[position] = 0;
    pursuit->sign[position] = sign;
    /* Real paths are a small multiple of the rank long. */
    if (++pursuit->events > 1000 + 100 * pursuit->limits.rank)
        pc_pursuit_end(pursuit, PAUCA_END_STEPS);
    return true;
}

void pc_pursuit_drop(pc_pursuit *pursuit, int64_t position)
{
    pursuit->barred[pursuit->factor->members[position]] = 0;
    pc_cholesky_remove_one(pursuit->factor, position);
    for (int64_t i = position; i < pursuit->factor->count; i++) {
        pursuit->x[i] = pursuit->x[i + 1];
        pursuit->sign[i] = pursuit->sign[i + 1];
    }
    if (pursuit->any_dependent)
        pc_pursuit_rebar(pursuit);
}
