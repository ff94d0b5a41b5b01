/* A level lies above the top eigenvalue exactly if level G - H is positive definite. So one
 * factorisation either lowers the top of a bracket, and then serves for inverse iteration, or fails
 * and yields a vector that reaches the level. */
#include "eigen/small.h"

#include "eigen/plane.h"

enum { LARGEST_INVERTED = 112, MOST_LEVELS = 400, ITERATIONS_PER_LEVEL = 8, MOST_SWEEPS = 200 };
enum { HX, GX, RESIDUAL, TRIAL, KEPT, SCALES, VECTORS };

static double *vector(const pc_small *small, int which)
{
    return small->vectors + which * small->step;
}

bool pc_small_resize(pc_small *small, int64_t size, bool has_g)
{
    int64_t step = pc_padded_count(size) | (size > LARGEST_INVERTED ? 8 : 0);
    double *memory = pc_reserve(small->ctx, &small->memory,
                                ((2 + has_g) * size + VECTORS + 1) * step, sizeof *memory);
    if (!memory)
        return false;
    small->size = size;
    small->step = step;
    small->x = memory;
    small->vectors = memory + step;
    small->H = small->vectors + VECTORS * step;
    small->G = has_g ? small->H + size * step : NULL;
    small->M = small->H + (1 + has_g) * size * step;
    CLEAR(memory, (VECTORS + 1) * step);
    for (int64_t i = 0; i < (1 + has_g) * size; i++)
        CLEAR(small->H + i * step + size, step - size);
    return true;
}

void pc_small_free(pc_small *small)
{
    free(small->memory.data);
    free(small->order_memory.data);
    pc_cholesky_free(&small->factor);
}

bool pc_small_select(pc_small *small, const pc_small *whole, const int64_t *positions,
                     int64_t count)
{
    if (!pc_small_resize(small, count, whole->G != NULL))
        return false;
    for (int64_t a = 0; a < count; a++) {
        for (int64_t b = 0; b < count; b++) {
            int64_t from = positions[a] * whole->step + positions[b];
            small->H[a * small->step + b] = whole->H[from];
            if (whole->G)
                small->G[a * small->step + b] = whole->G[from];
        }
    }
    return true;
}

static double g_entry(const pc_small *small, int64_t i, int64_t j)
{
    return small->G ? small->G[i * small->step + j] : i == j;
}

static void product(const pc_small *small, const double *M, const double *x, double *out)
{
    if (M)
        pc_kernel()->symmetric_product(small->size, small->step, M, x, out);
    else
        COPY(out, x, small->size);
    *small->work += 10 + 0.07 * (double)(small->size * small->step);
}

/* Normalises x, and sets its value, products and residual. False if x'Gx is not above 0. */
static bool measure(pc_small *small)
{
    double *x = small->x;
    double *Hx = vector(small, HX);
    double *Gx = vector(small, GX);
    product(small, small->H, x, Hx);
    product(small, small->G, x, Gx);
    double norm = pc_dot(small->step, x, Gx);
    if (!(norm > 0 && norm < INFINITY))
        return false;
    double value = small->value = pc_dot(small->step, x, Hx) / norm;
    double scale = 1 / sqrt(norm);
    double *residual = vector(small, RESIDUAL);
    for (int64_t i = 0; i < small->size; i++) {
        x[i] *= scale;
        Hx[i] *= scale;
        Gx[i] *= scale;
        residual[i] = Hx[i] - value * Gx[i];
    }
    return true;
}

static bool refuse_indefinite(const pc_small *small)
{
    return pc_fail(small->ctx, PAUCA_INVALID_DATA, "C is not positive definite");
}

static double rounding(const pc_small *small)
{
    double size = fabs(small->value);
    for (int64_t i = 0; i < small->size; i++)
        size += small->x[i] * small->x[i] *
                (fabs(small->H[i * (small->step + 1)]) + fabs(small->value) * g_entry(small, i, i));
    return (small->size > LARGEST_INVERTED ? 128 : 4) * DBL_EPSILON * size + NEGLIGIBLE;
}

static void subtract_from_level(const pc_small *small, double level)
{
    int64_t entries = small->size * small->step;
    pc_kernel()->scale(entries, -1, &(pc_column){PAUCA_FLOAT64, small->H, 0, NULL}, small->M);
    if (small->G)
        pc_axpy(entries, level, small->G, small->M);
    for (int64_t i = 0; !small->G && i < small->size; i++)
        small->M[i * (small->step + 1)] += level;
}

static int64_t invert(const pc_small *small)
{
    double size = (double)small->size;
    *small->work += size * size * (1.5 + 0.04 * size) + 20;
    return pc_kernel()->invert(small->size, small->step, small->M);
}

static void scaled_entries(const void *arg, int64_t member, const int64_t *members, int64_t count,
                           double *row)
{
    const pc_small *small = arg;
    const double *scales = vector(small, SCALES);
    for (int64_t k = 0; k < count; k++)
        row[k] = small->M[member * small->step + members[k]] * scales[member] * scales[members[k]];
}

/* The factor wants a diagonal near 1, and passes over the rows that would make it fail. */
static bool factor_large(pc_small *small, double level, int64_t *accepted)
{
    pc_cholesky *factor = &small->factor;
    int64_t size = small->size;
    int64_t *order = pc_reserve(small->ctx, &small->order_memory, size, sizeof *order);
    if (!order)
        return false;
    double *scales = vector(small, SCALES);
    for (int64_t i = 0; i < size; i++) {
        order[i] = i;
        scales[i] = 1 / sqrt(fabs(small->H[i * (small->step + 1)]) +
                             fabs(level) * g_entry(small, i, i) + NEGLIGIBLE);
    }
    factor->count = 0;
    *small->work += (double)(size * size) * (15 + 0.006 * (double)size);
    if (!pc_cholesky_append(small->ctx, factor, order, size, (pc_admission){0, DBL_EPSILON},
                            scaled_entries, small))
        return false;
    *accepted = 0;
    while (*accepted < factor->count && factor->members[*accepted] == *accepted)
        ++*accepted;
    factor->count = *accepted;
    return true;
}

/* out = M^-1 v, on the rows that the factor has. */
static void solve(const pc_small *small, const double *v, double *out)
{
    if (small->size <= LARGEST_INVERTED) {
        product(small, small->M, v, out);
        return;
    }
    const double *scales = vector(small, SCALES);
    for (int64_t i = 0; i < small->factor.count; i++)
        out[i] = v[i] * scales[i];
    pc_cholesky_solve(&small->factor, out);
    for (int64_t i = 0; i < small->factor.count; i++)
        out[i] *= scales[i];
    *small->work += 0.2 * (double)(small->size * small->size);
}

/* Moves to TRIAL, unless that loses more than `tolerance`. */
static void try_trial(pc_small *small, double tolerance)
{
    double before = small->value;
    COPY(vector(small, KEPT), small->x, small->size);
    COPY(small->x, vector(small, TRIAL), small->size);
    if (!measure(small) || !(small->value >= before - tolerance)) {
        COPY(small->x, vector(small, KEPT), small->size);
        measure(small);
    }
}

/* The pivot that failed is y'My for this y. */
static void try_witness(pc_small *small, int64_t failed)
{
    double *y = vector(small, TRIAL);
    const double *row = small->M + failed * small->step;
    CLEAR(y, small->step);
    if (small->size <= LARGEST_INVERTED) {
        COPY(y, row, failed);
    } else {
        solve(small, row, y);
        for (int64_t i = 0; i < failed; i++)
            y[i] = -y[i];
    }
    y[failed] = 1;
    try_trial(small, 0);
}

/* Returns the last gain. Solving for a correction to x forgives the errors of the inverse. */
static double iterate_inverse(pc_small *small)
{
    double gain = INFINITY;
    for (int k = 0; k < ITERATIONS_PER_LEVEL && gain > rounding(small); k++) {
        double before = small->value;
        double *y = vector(small, TRIAL);
        solve(small, vector(small, RESIDUAL), y);
        for (int64_t i = 0; i < small->size; i++)
            y[i] += small->x[i];
        try_trial(small, rounding(small));
        gain = small->value - before;
    }
    return gain;
}

static double residual_norm(const pc_small *small)
{
    return sqrt(pc_dot(small->step, vector(small, RESIDUAL), vector(small, RESIDUAL)));
}

bool pc_small_bisect(pc_small *small, bool certain)
{
    if (!measure(small))
        return refuse_indefinite(small);
    double low = small->value;
    double high = INFINITY;
    double rise = residual_norm(small) / 2;
    if (small->size == 1 || (!certain && rise <= rounding(small) && small->value != 0))
        return true;
    for (int levels = 0; levels < MOST_LEVELS; levels++) {
        rise = min_real(max_real(rise, rounding(small)), (high - low) / 2);
        double level = low + rise;
        int64_t accepted = 0;
        subtract_from_level(small, level);
        if (small->size <= LARGEST_INVERTED)
            accepted = invert(small);
        else if (!factor_large(small, level, &accepted))
            return false;
        if (accepted < small->size) {
            try_witness(small, accepted);
            low = max_real(level, small->value);
            rise = max_real(4 * rise, residual_norm(small) / 2);
        } else {
            high = level;
            double gain = iterate_inverse(small);
            if (!certain && gain <= rounding(small))
                return true;
            low = max_real(low, small->value);
            rise = 4 * gain;
        }
        if (high - low <= 2 * rounding(small))
            return true;
    }
    return high < INFINITY || refuse_indefinite(small);
}

/* One exact step along coordinate i. x keeps its norm of 1, and Hx and Gx follow it. */
static void ascend_along(pc_small *small, int64_t i, bool positive)
{
    double *x = small->x;
    double *Hx = vector(small, HX);
    double *Gx = vector(small, GX);
    const double *H_row = small->H + i * small->step;
    pc_plane p = {H_row[i], g_entry(small, i, i), Hx[i], Gx[i], small->value, 1};
    double kept = 0;
    double added = 0;
    pc_plane_top(p, &kept, &added);
    if (positive && kept * x[i] + added < 0) { /* the better end of the arc that is allowed */
        double norm = 1 - x[i] * (2 * p.Cv_i - x[i] * p.C_ii);
        double value = p.vAv - x[i] * (2 * p.Av_i - x[i] * p.A_ii);
        kept = norm > 1e-14 && value * p.C_ii >= p.A_ii * norm ? 1 / sqrt(norm) : 0;
        added = kept > 0 ? -kept * x[i] : 1 / sqrt(p.C_ii);
    }
    for (int64_t j = 0; j < small->size; j++) {
        x[j] *= kept;
        Hx[j] = kept * Hx[j] + added * H_row[j];
        Gx[j] = kept * Gx[j] + added * g_entry(small, i, j);
    }
    x[i] = positive ? max_real(x[i] + added, 0) : x[i] + added;
    small->value = kept * (kept * p.vAv + 2 * added * p.Av_i) + added * added * p.A_ii;
}

bool pc_small_ascend(pc_small *small, bool positive)
{
    if (!measure(small))
        return refuse_indefinite(small);
    for (int sweep = 0; sweep < MOST_SWEEPS && pc_alive(small->ctx); sweep++) {
        double before = small->value;
        for (int64_t i = 0; i < small->size; i++)
            ascend_along(small, i, positive);
        *small->work += (double)small->size * (30 + (double)small->size);
        if (!measure(small))
            return refuse_indefinite(small);
        if (small->value - before <= 1e-12 * fabs(before))
            break;
    }
    return pc_alive(small->ctx);
}

/* Adding weight (Gx)(Gx)' fills the null space, and adds xx' / weight to the inverse. */
bool pc_small_pseudo_inverse(pc_small *small)
{
    if (!measure(small))
        return false;
    const double *Gx = vector(small, GX);
    double weight = fabs(small->value) + rounding(small) / DBL_EPSILON / 1024;
    subtract_from_level(small, small->value + 16 * rounding(small));
    for (int64_t i = 0; i < small->size; i++)
        pc_axpy(small->step, weight * Gx[i], Gx, small->M + i * small->step);
    if (invert(small) < small->size)
        return false;
    for (int64_t i = 0; i < small->size; i++)
        pc_axpy(small->step, -small->x[i] / weight, small->x, small->M + i * small->step);
    return true;
}
