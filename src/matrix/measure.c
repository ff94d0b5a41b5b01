/* The set-up pass: the columns' centres and scales, and the search for bad values. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/shadow.h"
#include "matrix/shards.h"

/* Within these, sums over the rows cannot overflow and scales are finite. */
static const double LARGEST_VALUE = 1e290;
static const double SMALLEST_SPREAD = 1e-290;
/* How many times its variance a mean square may be, which magnifies the rounding as much. */
static const double USUAL_LOSS = 1e3;
static const double STRICT_LOSS = 20;

static double root_of(const pc_design *design, int64_t i)
{
    return design->root ? design->root[i] : 1;
}

/* `size` is the root mean square about 0. */
static pc_measure measure_of(const pc_design *design, double mean, double deviation, double size)
{
    /* A spread within the rounding of the values is not information. */
    if (deviation <= 2 * DBL_EPSILON * fabs(mean) || deviation < SMALLEST_SPREAD)
        deviation = 0;
    double norm = (design->centred ? deviation : size) * sqrt((double)pc_all_rows(design));
    return (pc_measure){design->centred ? mean : 0, norm < SMALLEST_SPREAD ? 0 : 1 / norm,
                        deviation};
}

static bool reject_value(const pc_design *design, double value, const char *name, int64_t row,
                         int64_t column)
{
    const char *what = isnan(value)   ? "NaN"
                       : isinf(value) ? "infinity"
                                      : "a value beyond the limit of 1e290";
    row += design->first_row;
    if (column < 0)
        return pc_fail(design->ctx, PAUCA_INVALID_DATA, "%s contains %s at index %" PRId64, name,
                       what, row);
    column += design->X->first_col;
    bool swap = design->X->transposed;
    return pc_fail(design->ctx, PAUCA_INVALID_DATA,
                   "%s contains %s at row %" PRId64 ", column %" PRId64 " (counting from 0)", name,
                   what, swap ? column : row, swap ? row : column);
}

/* Fails where one pass may have met a bad value, overflowed, underflowed or cancelled. */
static bool measure_from_sums(const pc_design *design, double shift, const pc_moments *m, int64_t k,
                              double tolerated_loss, pc_measure *measure)
{
    double n = (double)pc_all_rows(design);
    double offset = m->sum[k] / n;
    double squares = m->squares[k] / n;
    double variance = squares - offset * offset;
    double mean = shift + offset;
    bool constant = squares == 0 && m->low[k] == m->high[k];
    if (!constant && !(squares > 1e-200 && squares < tolerated_loss * variance))
        return false;
    double size = sqrt(variance + mean * mean);
    if (!(m->low[k] > -1e100 && m->high[k] < 1e100 && size < 1e100 && (size > 1e-100 || mean == 0)))
        return false;
    *measure = measure_of(design, mean, sqrt(variance), size);
    return true;
}

/* They follow the shifts, `step` apart. */
static pc_moments moments_after(double *shift, int64_t step)
{
    return (pc_moments){shift + step, shift + 2 * step, shift + 3 * step, shift + 4 * step,
                        shift + 5 * step};
}

static bool normalise_in_one_pass(const pc_design *design, double *x, pc_measure *measure)
{
    int64_t n = design->n;
    double sums[6] = {x[0]};
    pc_moments m = moments_after(sums, 1);
    pc_kernel()->moments(&(pc_block){PAUCA_FLOAT64, false, x, n, 1, n}, sums, NULL, x, &m);
    if (!measure_from_sums(design, sums[0], &m, 0, STRICT_LOSS, measure))
        return false;
    pc_kernel()->scale(n, measure->scale, &(pc_column){PAUCA_FLOAT64, x, measure->centre, NULL}, x);
    return true;
}

bool pc_design_normalise(const pc_design *design, double *x, const char *name, int64_t column,
                         pc_measure *measure)
{
    if (!design->root && !design->by_rows && normalise_in_one_pass(design, x, measure))
        return true;
    int64_t n = design->n;
    double rows = (double)pc_all_rows(design);
    /* The heaviest row's value is never far from the mean, so sums about it keep their digits. */
    double shift = pc_total_over_rows(design, design->typical_row < 0 ? 0 : x[design->typical_row]);
    double sum = 0;
    for (int64_t i = 0; i < n; i++) {
        if (!(fabs(x[i]) <= LARGEST_VALUE))
            return reject_value(design, x[i], name, i, column);
        sum += root_of(design, i) * root_of(design, i) * (x[i] - shift);
    }
    double mean = shift + pc_total_over_rows(design, sum) / rows;
    double largest = SMALLEST_SPREAD;
    for (int64_t i = 0; i < n; i++)
        largest = max_real(largest, root_of(design, i) * fabs(x[i] - mean));
    largest = pc_max_over_rows(design, largest);
    double shrink = 1 / largest;
    double squares = 0;
    for (int64_t i = 0; i < n; i++) {
        double d = root_of(design, i) * (x[i] - mean) * shrink;
        squares += d * d;
    }
    double deviation = largest * sqrt(pc_total_over_rows(design, squares) / rows);
    *measure = measure_of(design, mean, deviation, hypot(mean, deviation));
    for (int64_t i = 0; i < n; i++)
        x[i] = root_of(design, i) * (x[i] - measure->centre) * measure->scale;
    return !design->by_rows || pc_alive(design->ctx);
}

typedef struct {
    pc_design *design;
    pc_shadow *shadow;
    int64_t block;
    const double *r, *w, *v;
    double v_sum;
    double *correlations;
    double *sums; /* split by rows: the shifts and the moments of every column */
} measure_job;

/* From the moments of columns first to first + count - 1. x has room for a column. */
static bool measure_columns(const measure_job *job, int64_t first, int64_t count,
                            const double *shift, const pc_moments *m, double *x)
{
    pc_design *design = job->design;
    for (int64_t k = 0; k < count; k++) {
        int64_t j = first + k;
        pc_measure measure = {0};
        if (measure_from_sums(design, shift[k], m, k,
                              design->X->is_sparse ? STRICT_LOSS : USUAL_LOSS, &measure)) {
            job->correlations[j] =
                measure.scale * (m->dot[k] + (shift[k] - measure.centre) * job->v_sum);
        } else {
            design->storage->read(design, j, x);
            if (!pc_design_normalise(design, x, design->X->name, j, &measure) ||
                !pc_alive(design->ctx))
                return false;
            job->correlations[j] = pc_total_over_rows(design, pc_dot(design->n, x, job->r));
        }
        design->centre[j] = measure.centre;
        design->scale[j] = measure.scale;
        design->deviation[j] = measure.deviation;
    }
    return true;
}

static void measure_block(void *arg, int64_t task, void *scratch)
{
    const measure_job *job = arg;
    pc_design *design = job->design;
    int64_t first = task * job->block;
    int64_t count = min_int(job->block, design->p - first);
    double *shift = job->sums ? job->sums + first : scratch;
    pc_moments m = moments_after(shift, job->sums ? design->p : job->block);
    double *x = (double *)scratch + 6 * job->block;
    design->storage->moments(design, first, count, design->typical_row, job->w, job->v, shift, &m);
    pc_tally_reads(design, design->n, count);
    if (!job->sums && !measure_columns(job, first, count, shift, &m, x))
        return;
    if (design->low) {
        COPY(design->low + first, m.low, count);
        COPY(design->high + first, m.high, count);
    }
    if (job->shadow)
        pc_shadow_fill(job->shadow, design, first, count, scratch);
}

static bool measure_blocks(measure_job *job)
{
    const pc_design *design = job->design;
    job->block = pc_design_block(design);
    if (job->shadow) /* a block should still be in the cache when it is rounded */
        job->block = design->X->dense.row_major ? round_up(job->block, PANEL_COLS) : PANEL_COLS;
    return pc_parallel_for(
        design->ctx, divide_up(design->p, job->block), 2 * pc_design_cost(design),
        (size_t)(6 * job->block + design->n) * sizeof(double), measure_block, job);
}

/* Ranges cannot be summed, so the sum of the ranks' reaches from the shift bounds the range. */
static bool sum_moments(const pc_design *design, const double *shift, const pc_moments *m)
{
    for (int64_t j = 0; j < design->p; j++)
        m->low[j] = fabs(m->low[j] - shift[j]) + fabs(m->high[j] - shift[j]);
    if (!pc_sum_over_rows(design, m->sum, 4 * design->p))
        return false;
    for (int64_t j = 0; j < design->p; j++) {
        m->high[j] = shift[j] + m->low[j];
        m->low[j] = shift[j] - m->low[j];
    }
    return true;
}

/* Any column may need exchanges of its own, so they are finished on the calling thread. */
static bool measure_across_ranks(measure_job *job)
{
    const pc_design *design = job->design;
    int64_t p = design->p;
    if (!NEW(design->ctx, job->sums, 6 * p + design->n))
        return false;
    pc_moments m = moments_after(job->sums, p);
    job->v_sum = pc_total_over_rows(design, job->v_sum);
    bool ok = pc_shards_typical_values(design, job->sums) && measure_blocks(job) &&
              sum_moments(design, job->sums, &m) &&
              measure_columns(job, 0, p, job->sums, &m, job->sums + 6 * p);
    free(job->sums);
    return ok;
}

static bool measure_own(pc_design *design, const double *r, double *correlations, pc_shadow *shadow)
{
    pauca_context *ctx = design->ctx;
    pc_probe probe = {0};
    double *w = NULL;
    bool ok = (design->X->is_sparse ||
               (NEW(ctx, design->low, design->p) && NEW(ctx, design->high, design->p))) &&
              (!design->root || NEW(ctx, w, design->n)) && pc_probe_set(design, &probe, r, 1);
    if (ok) {
        for (int64_t i = 0; w && i < design->n; i++)
            w[i] = design->root[i] * design->root[i];
        measure_job job = {design,       shadow,       0,   r, w, probe.weighted[0],
                           probe.sum[0], correlations, NULL};
        ok = design->by_rows ? measure_across_ranks(&job) : measure_blocks(&job);
    }
    free(w);
    pc_probe_free(&probe);
    return ok;
}

bool pc_design_measure_into(pc_design *design, const double *r, double *correlations,
                            pc_shadow *shadow)
{
    pauca_context *ctx = design->ctx;
    if (!NEW(ctx, design->centre, design->p) || !NEW(ctx, design->scale, design->p) ||
        !NEW(ctx, design->deviation, design->p))
        return false;
    pc_design *part = design->part;
    if (!part)
        return measure_own(design, r, correlations, shadow);
    int64_t first = part->X->first_col;
    part->centre = design->centre + first;
    part->scale = design->scale + first;
    part->deviation = design->deviation + first;
    return measure_own(part, r, correlations + first, shadow) &&
           pc_shards_complete(design, design->centre) &&
           pc_shards_complete(design, design->scale) &&
           pc_shards_complete(design, design->deviation) &&
           pc_shards_complete(design, correlations);
}

bool pc_design_measure(pc_design *design, const double *r, double *correlations)
{
    return pc_design_measure_into(design, r, correlations, NULL);
}
