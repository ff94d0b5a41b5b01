/* Products with a whole dense or sparse design on the processor. The forward one reads only the
 * columns that x uses. */
#include "core/numbers.h"
#include "matrix/design_map.h"

static double *vectors_for(pc_design_map *map)
{
    return pc_reserve(map->design->ctx, &map->vectors, MOST_PROBES * map->design->step,
                      sizeof(double));
}

/* Selecting may cost as much as a few products, so a list serves until it lacks a column, or a
 * quarter of it is idle. */
static bool list_columns(pc_design_map *map, int64_t count, const double *x)
{
    int64_t p = map->design->p;
    bool *used = map->listed + p;
    CLEAR(used, p);
    for (int64_t t = 0; t < count; t++)
        for (int64_t j = 0; j < p; j++)
            used[j] |= x[t * p + j] != 0;
    int64_t needed = 0;
    int64_t missing = 0;
    for (int64_t j = 0; j < p; j++) {
        needed += used[j];
        missing += used[j] > map->listed[j];
    }
    if (missing == 0 && 4 * needed >= 3 * map->subset.count)
        return true;
    COPY(map->listed, used, p);
    for (int64_t j = 0, k = 0; k < needed; j++) {
        map->columns[k] = j;
        k += used[j];
    }
    return pc_subset_select(&map->subset, map->columns, needed);
}

static void forward(pc_linear *A, int64_t count, const double *x, double *u)
{
    pc_design_map *map = (pc_design_map *)A;
    const pc_design *design = map->design;
    double *R = vectors_for(map);
    for (int64_t first = 0; R && first < count; first += MOST_PROBES) {
        int64_t width = min_int(MOST_PROBES, count - first);
        const double *own = x + first * A->cols;
        if (!pc_backend_ok(A->backend) || !list_columns(map, width, own))
            return;
        int64_t listed = map->subset.count;
        double *coef = pc_reserve(design->ctx, &map->coefficients, listed * width, sizeof *coef);
        if (!coef)
            return;
        for (int64_t k = 0; k < listed; k++)
            for (int64_t t = 0; t < width; t++)
                coef[k * width + t] = own[t * A->cols + map->columns[k]];
        CLEAR(R, width * design->step);
        if (listed > 0)
            design->storage->add(&map->subset, (pc_positions){listed, NULL}, coef, width, R);
        for (int64_t t = 0; t < width; t++)
            COPY(u + (first + t) * A->rows, R + t * design->step, A->rows);
    }
}

static void adjoint(pc_linear *A, int64_t count, const double *y, double *g)
{
    pc_design_map *map = (pc_design_map *)A;
    const pc_design *design = map->design;
    double *R = vectors_for(map);
    for (int64_t first = 0; first < count && pc_backend_ok(A->backend); first += MOST_PROBES) {
        int64_t width = min_int(MOST_PROBES, count - first);
        double *out[MOST_PROBES];
        for (int64_t t = 0; t < width; t++) {
            COPY(R + t * design->step, y + (first + t) * A->rows, A->rows);
            out[t] = g + (first + t) * A->cols;
        }
        pc_design_correlate_all(design, &map->probe, R, width, out);
    }
}

bool pc_map_in_place(pc_design_map *map)
{
    const pc_design *design = map->design;
    map->linear.forward = forward;
    map->linear.adjoint = adjoint;
    map->cache.generous = true;
    map->subset = (pc_subset){.design = design, .cache = &map->cache};
    return NEW(design->ctx, map->columns, design->p) &&
           NEW_ZEROS(design->ctx, map->listed, 2 * design->p);
}
