#include "lasso/residuals.h"

bool pc_compute_residuals(pc_residuals *residuals, pc_working_set *set,
                          const pc_point *const *points, int64_t count)
{
    const pc_design *design = &set->problem->design;
    int64_t m = set->count;
    double *R = residuals->R =
        pc_reserve(set->ctx, &residuals->memory, count * design->step, sizeof *R);
    double *coef = pc_reserve(set->ctx, &residuals->coefficients, count * m, sizeof *coef);
    int64_t *slots = pc_reserve(set->ctx, &residuals->slots, m, sizeof *slots);
    if (!R || !coef || !slots)
        return false;
    CLEAR(coef, count * m);
    for (int64_t t = 0; t < count; t++) {
        const pc_point *point = points[t];
        for (int64_t k = 0; k < point->count; k++)
            coef[set->slot_of[point->columns[k]] * count + t] = -point->values[k];
        COPY(R + t * design->step, set->response->y, design->n + 1);
    }
    int64_t used = 0;
    for (int64_t k = 0; k < m; k++) {
        bool any = false;
        for (int64_t t = 0; t < count; t++)
            any |= (coef[used * count + t] = coef[k * count + t]) != 0;
        slots[used] = k;
        used += any;
    }
    if (!design->storage->add(&set->subset, (pc_positions){used, slots}, coef, count, R))
        return false;
    for (int64_t t = 0; t < count; t++)
        pc_design_recentre(design, R + t * design->step);
    return true;
}

void pc_residuals_free(pc_residuals *residuals)
{
    free(residuals->memory.data);
    free(residuals->coefficients.data);
    free(residuals->slots.data);
}
