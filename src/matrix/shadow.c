#include "matrix/shadow.h"

#include <math.h>

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/dense.h"
#include "matrix/shards.h"

/* Correlations shrink as 1 / sqrt(n) and the error bounds do not. Looser bounds are still worth
 * having if they spare a file, up to half the 132,000 rows at which the sums could overflow. */
enum { MOST_ROWS = 16384, MOST_ROWS_OF_FILE = 65536 };

/* Covers the rounding in computing the bounds themselves. */
static const double SAFETY = 1e-9;

bool pc_shadow_suits(const pc_design *design)
{
    int64_t n = pc_all_rows(design);
    if (design->X->is_sparse || design->storage->takes_all_columns || n < 32)
        return false;
    return design->X->budget.tight ? n <= MOST_ROWS_OF_FILE && design->p >= 256
                                   : n <= MOST_ROWS && design->p >= max_int(1024, n);
}

double pc_shadow_cost(const pc_shadow *shadow, const pc_design *design)
{
    const pc_shards *shards = design->X->shards;
    if (shards)
        return (0.012 * (double)shards->most_rows + 2) * (double)shards->most_cols +
               shards->sweep_exchange_cost;
    double left_out = 1 - (double)min_int(shadow->cols, design->p) / (double)design->p;
    return (0.012 * (double)design->n + 2) * (double)min_int(shadow->cols, design->X->dense.cols) +
           left_out * pc_design_cost(design);
}

bool pc_shadow_reserve(pc_shadow *shadow, const pc_design *design)
{
    const pc_design *part = pc_own_part(design);
    const pc_budget *budget = &part->X->budget;
    shadow->quads = divide_up(part->n, 4);
    shadow->cols = part->n > 0 ? part->p : 0;
    int64_t panel_bytes = shadow->quads * PANEL_QUAD_BYTES;
    if (budget->tight && part->n > 0)
        shadow->cols =
            min_int(part->p, (int64_t)(budget->shadow / (double)panel_bytes) * PANEL_COLS);
    int64_t stored = min_int(shadow->cols, part->X->dense.cols);
    return NEW(part->ctx, shadow->step, stored) && NEW(part->ctx, shadow->error, stored) &&
           NEW(part->ctx, shadow->panels, divide_up(stored, PANEL_COLS) * panel_bytes);
}

void pc_shadow_fill(pc_shadow *shadow, const pc_design *design, int64_t first, int64_t count,
                    double *scratch)
{
    count = min_int(count, min_int(shadow->cols, design->X->dense.cols) - first);
    if (count <= 0)
        return;
    pc_block X = pc_dense_columns(&design->X->dense, first, count);
    double *step = shadow->step + first;
    double *error = shadow->error + first;
    double *inverse_step = scratch;
    for (int64_t j = 0; j < X.cols; j++) {
        step[j] =
            max_real((design->high[first + j] - design->low[first + j]) / QUANTISED_LEVELS, 1e-300);
        inverse_step[j] = 1 / step[j];
    }
    pc_kernel()->quantise(&X, design->low + first, inverse_step,
                          shadow->panels + first * 4 * shadow->quads, error);
    for (int64_t j = 0; j < X.cols; j++)
        error[j] = step[j] * (sqrt(error[j]) + SAFETY * sqrt((double)X.rows));
}

typedef struct {
    pc_shadow *shadow;
    const pc_design *design;
    int64_t block;
} build_job;

static void build_block(void *arg, int64_t task, void *scratch)
{
    const build_job *job = arg;
    pc_shadow_fill(job->shadow, job->design, task * job->block, job->block, scratch);
}

bool pc_shadow_build(pc_shadow *shadow, const pc_design *design)
{
    const pc_design *part = pc_own_part(design);
    double since = pc_now();
    build_job job = {shadow, part, round_up(pc_design_block(part), PANEL_COLS)};
    bool ok =
        pc_shadow_reserve(shadow, design) &&
        pc_parallel_for(part->ctx, divide_up(shadow->cols, job.block), 2 * pc_design_cost(part),
                        (size_t)job.block * sizeof(double), build_block, &job);
    pc_tally_reads(part, part->n, shadow->cols);
    pc_charge(part->ctx, PHASE_SHADOW, since);
    return ok;
}

void pc_shadow_free(pc_shadow *shadow)
{
    free(shadow->panels);
    free(shadow->step);
    free(shadow->error);
}

bool pc_shadow_round(const pc_design *design, const pc_probe *probe, pc_rounded_probe *rounded)
{
    enum { LARGEST = DIGIT_BASE * (DIGIT_LIMIT - 1) };
    int64_t n = design->n;
    int64_t padded = round_up(n, 4);
    int8_t *digits = pc_reserve(design->ctx, &rounded->memory, 2 * padded * probe->count, 1);
    if (!digits)
        return false;
    CLEAR(digits, 2 * padded * probe->count);
    for (int64_t t = 0; t < probe->count; t++) {
        const double *v = probe->weighted[t];
        int8_t *high = digits + 2 * t * padded;
        int8_t *low = high + padded;
        double largest = 1e-100;
        for (int64_t i = 0; i < n; i++)
            largest = max_real(largest, fabs(v[i]));
        double per_unit = LARGEST / largest;
        int64_t sum = 0;
        for (int64_t i = 0; i < n; i++) {
            /* Offset to be positive, so that truncation and division round to nearest. */
            int32_t whole = (int32_t)(v[i] * per_unit + (LARGEST + DIGIT_LIMIT + 0.5));
            high[i] = (int8_t)(whole / DIGIT_BASE - LARGEST / DIGIT_BASE);
            low[i] = (int8_t)(whole % DIGIT_BASE - DIGIT_LIMIT);
            sum += whole - (LARGEST + DIGIT_LIMIT);
        }
        double unit = 1 / per_unit;
        rounded->vectors[t].exact = v;
        rounded->vectors[t].high = high;
        rounded->vectors[t].low = low;
        rounded->vectors[t].unit = unit;
        rounded->vectors[t].sum = unit * (double)sum;
        rounded->vectors[t].norm = sqrt(pc_dot(n, v, v)) * (1 + SAFETY);
        rounded->vectors[t].error = unit * (0.5 + SAFETY) * (double)n;
    }
    return true;
}

/* With x~ the rounded column and v~ the rounded vector,
 *
 *     (x - centre)'v = (x~ - centre)'v~ + (x~ - centre)'(v - v~) + e'v.
 *
 * The second term is at most the column's reach from its centre times the sum of |v - v~|. */
void pc_shadow_estimate(const pc_shadow *shadow, const pc_design *design, int64_t first,
                        const pc_rounded_probe *rounded, int64_t t, double *restrict estimates,
                        double *restrict errors)
{
    double unit = rounded->vectors[t].unit;
    double sum = rounded->vectors[t].sum;
    double norm = rounded->vectors[t].norm;
    double error = rounded->vectors[t].error;
    int64_t stored = design->X->dense.cols;
    int64_t count = min_int(PANEL_COLS, stored - first);
    /* Identity columns need no estimate. */
    for (int64_t k = max_int(count, 0); k < min_int(PANEL_COLS, design->p - first); k++) {
        estimates[k] = design->scale[first + k] * rounded->vectors[t].exact[first + k - stored];
        errors[k] = 0;
    }
    if (count <= 0)
        return;
    double dots[PANEL_COLS];
    pc_kernel()->panel_dots(shadow->quads, shadow->panels + first * 4 * shadow->quads,
                            rounded->vectors[t].high, rounded->vectors[t].low, dots);
    for (int64_t k = 0; k < count; k++) {
        int64_t j = first + k;
        double below = design->low[j] - design->centre[j];
        double reach = max_real(-below, design->high[j] - design->centre[j]);
        estimates[k] = design->scale[j] * (shadow->step[j] * (unit * dots[k]) + below * sum);
        errors[k] = design->scale[j] * (shadow->error[j] * norm + reach * error);
    }
}
