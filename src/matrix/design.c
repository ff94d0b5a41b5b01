#include "matrix/design.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/subset.h"

/* Within these, sums over the rows cannot overflow and scales are finite. */
static const double LARGEST_VALUE = 1e290;
static const double SMALLEST_SPREAD = 1e-290;

/* Room for element n, and no multiple of 4096 bytes, which would make vectors share cache sets. */
static int64_t step_for(int64_t n)
{
    int64_t step = round_up(n + 1, 8);
    return step % 512 ? step : step + 8;
}

static const pc_storage *storage_for(const pc_source *X)
{
    if (X->is_sparse)
        return X->is_convolution ? pc_convolution_storage() : pc_sparse_storage();
    if (X->is_operator)
        return pc_operator_storage();
    return X->impulse ? pc_augmented_storage() : pc_dense_storage();
}

bool pc_design_init(pc_design *design, pauca_context *ctx, const pc_source *X,
                    const double *weights, bool centred)
{
    int64_t n = X->n;
    *design = (pc_design){.ctx = ctx, .X = X, .n = n, .p = X->p, .centred = centred};
    design->storage = storage_for(X);
    design->step = step_for(n);
    if (!weights)
        return true;
    if (!NEW(ctx, design->root, n))
        return false;
    double largest = 0;
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        largest = max_real(largest, weights[i]);
    for (int64_t i = 0; i < n; i++)
        sum += weights[i] / largest;
    for (int64_t i = 0; i < n; i++)
        design->root[i] = sqrt(weights[i] / largest * ((double)n / sum));
    return true;
}

void pc_design_free(pc_design *design)
{
    free(design->root);
    free(design->centre);
    free(design->scale);
    free(design->deviation);
    free(design->low);
    free(design->high);
}

static double root_of(const pc_design *design, int64_t i)
{
    return design->root ? design->root[i] : 1;
}

/* The heaviest row. Its value is never far from the mean, so sums about it keep their digits. */
static int64_t typical_row(const pc_design *design)
{
    int64_t typical = 0;
    for (int64_t i = 1; design->root && i < design->n; i++)
        if (design->root[i] > design->root[typical])
            typical = i;
    return typical;
}

/* `size` is the root mean square about 0. */
static pc_measure measure_of(const pc_design *design, double mean, double deviation, double size)
{
    /* A spread within the rounding of the values is not information. */
    if (deviation <= 2 * DBL_EPSILON * fabs(mean) || deviation < SMALLEST_SPREAD)
        deviation = 0;
    double norm = (design->centred ? deviation : size) * sqrt((double)design->n);
    return (pc_measure){design->centred ? mean : 0, norm < SMALLEST_SPREAD ? 0 : 1 / norm,
                        deviation};
}

static bool reject_value(const pc_design *design, double value, const char *name, int64_t row,
                         int64_t column)
{
    const char *what = isnan(value)   ? "NaN"
                       : isinf(value) ? "infinity"
                                      : "a value beyond the limit of 1e290";
    if (column < 0)
        return pc_fail(design->ctx, PAUCA_INVALID_DATA, "%s contains %s at index %" PRId64, name,
                       what, row);
    bool swap = design->X->transposed;
    return pc_fail(design->ctx, PAUCA_INVALID_DATA,
                   "%s contains %s at row %" PRId64 ", column %" PRId64 " (counting from 0)", name,
                   what, swap ? column : row, swap ? row : column);
}

bool pc_design_normalise(const pc_design *design, double *x, const char *name, int64_t column,
                         pc_measure *measure)
{
    int64_t n = design->n;
    double shift = x[typical_row(design)];
    double sum = 0;
    for (int64_t i = 0; i < n; i++) {
        if (!(fabs(x[i]) <= LARGEST_VALUE))
            return reject_value(design, x[i], name, i, column);
        sum += root_of(design, i) * root_of(design, i) * (x[i] - shift);
    }
    double mean = shift + sum / (double)n;
    double largest = SMALLEST_SPREAD;
    for (int64_t i = 0; i < n; i++)
        largest = max_real(largest, root_of(design, i) * fabs(x[i] - mean));
    double shrink = 1 / largest;
    double squares = 0;
    for (int64_t i = 0; i < n; i++) {
        double d = root_of(design, i) * (x[i] - mean) * shrink;
        squares += d * d;
    }
    double deviation = largest * sqrt(squares / (double)n);
    *measure = measure_of(design, mean, deviation, hypot(mean, deviation));
    for (int64_t i = 0; i < n; i++)
        x[i] = root_of(design, i) * (x[i] - measure->centre) * measure->scale;
    return true;
}

typedef struct {
    pc_design *design;
    int64_t block, typical_row;
    const double *r, *w, *v;
    double v_sum;
    double *correlations;
} measure_job;

/* Fails where one pass may have met a bad value, overflowed, underflowed or cancelled. */
static bool measure_from_sums(const measure_job *job, double shift, const pc_moments *m, int64_t k,
                              pc_measure *measure, double *correlation)
{
    double n = (double)job->design->n;
    double offset = m->sum[k] / n;
    double squares = m->squares[k] / n;
    double variance = squares - offset * offset;
    double mean = shift + offset;
    bool constant = squares == 0 && m->low[k] == m->high[k];
    double tolerated_loss = job->design->X->is_sparse ? 20 : 1e3;
    if (!constant && !(squares > 1e-200 && squares < tolerated_loss * variance))
        return false;
    double size = sqrt(variance + mean * mean);
    if (!(m->low[k] > -1e100 && m->high[k] < 1e100 && size < 1e100 && (size > 1e-100 || mean == 0)))
        return false;
    *measure = measure_of(job->design, mean, sqrt(variance), size);
    *correlation = measure->scale * (m->dot[k] + (shift - measure->centre) * job->v_sum);
    return true;
}

static void measure_block(void *arg, int64_t task, void *scratch)
{
    const measure_job *job = arg;
    pc_design *design = job->design;
    int64_t block = job->block;
    int64_t first = task * block;
    int64_t count = min_int(block, design->p - first);
    double *shift = scratch;
    pc_moments m = {shift + block, shift + 2 * block, shift + 3 * block, shift + 4 * block,
                    shift + 5 * block};
    double *x = shift + 6 * block;
    design->storage->moments(design, first, count, job->typical_row, job->w, job->v, shift, &m);
    for (int64_t k = 0; k < count; k++) {
        int64_t j = first + k;
        pc_measure measure = {0};
        if (!measure_from_sums(job, shift[k], &m, k, &measure, &job->correlations[j])) {
            design->storage->read(design, j, x);
            if (!pc_design_normalise(design, x, design->X->name, j, &measure) ||
                !pc_alive(design->ctx))
                return;
            job->correlations[j] = pc_dot(design->n, x, job->r);
        }
        design->centre[j] = measure.centre;
        design->scale[j] = measure.scale;
        design->deviation[j] = measure.deviation;
    }
    if (design->low) {
        COPY(design->low + first, m.low, count);
        COPY(design->high + first, m.high, count);
    }
}

bool pc_design_measure(pc_design *design, const double *r, double *correlations)
{
    pauca_context *ctx = design->ctx;
    int64_t n = design->n;
    int64_t p = design->p;
    pc_probe probe = {0};
    double *w = NULL;
    bool ok = NEW(ctx, design->centre, p) && NEW(ctx, design->scale, p) &&
              NEW(ctx, design->deviation, p) &&
              (design->X->is_sparse || (NEW(ctx, design->low, p) && NEW(ctx, design->high, p))) &&
              (!design->root || NEW(ctx, w, n)) && pc_probe_set(design, &probe, r, 1);
    if (ok) {
        for (int64_t i = 0; w && i < n; i++)
            w[i] = design->root[i] * design->root[i];
        measure_job job = {design, pc_design_block(design), typical_row(design), r,
                           w,      probe.weighted[0],       probe.sum[0],        correlations};
        ok = pc_parallel_for(ctx, divide_up(p, job.block), 2 * pc_design_cost(design),
                             (size_t)(6 * job.block + n) * sizeof(double), measure_block, &job);
    }
    free(w);
    pc_probe_free(&probe);
    return ok;
}

double pc_design_along_root(const pc_design *design, const double *r)
{
    return design->root ? pc_dot(design->n, design->root, r) : pc_sum(design->n, r);
}

void pc_design_add_root(const pc_design *design, double a, double *r)
{
    int64_t n = design->n;
    if (design->root)
        pc_axpy(n, a, design->root, r);
    for (int64_t i = 0; !design->root && i < n; i++)
        r[i] += a;
}

void pc_design_recentre(const pc_design *design, double *r)
{
    if (design->centred)
        pc_design_add_root(design, -pc_design_along_root(design, r) / (double)design->n, r);
}

bool pc_design_rows(const pc_design *parent, const int64_t *rows, int64_t count, double *root,
                    pc_design *design)
{
    *design = *parent;
    design->n = count;
    design->step = step_for(count);
    design->rows = rows;
    design->root = root;
    if (!parent->X->is_sparse)
        return true;
    if (!NEW(parent->ctx, design->position, parent->n))
        return false;
    for (int64_t i = 0; i < parent->n; i++)
        design->position[i] = -1;
    for (int64_t k = 0; k < count; k++)
        design->position[rows[k]] = (int32_t)k;
    return true;
}

void pc_design_rows_free(pc_design *design)
{
    free(design->position);
}
