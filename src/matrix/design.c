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

bool pc_design_init(pc_design *design, pauca_context *ctx, const pc_source *X,
                    const double *weights, bool centred)
{
    int64_t n = X->n;
    *design = (pc_design){.ctx = ctx, .X = X, .n = n, .p = X->p, .centred = centred};
    design->storage = X->is_sparse     ? pc_sparse_storage()
                      : X->is_operator ? pc_operator_storage()
                                       : pc_dense_storage();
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
    return pc_fail(design->ctx, PAUCA_INVALID_DATA,
                   "%s contains %s at row %" PRId64 ", column %" PRId64 " (counting from 0)", name,
                   what, row, column);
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

static double sum_of(int64_t n, const double *x)
{
    double sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += x[i + k];
    for (; i < n; i++)
        sums[0] += x[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

double pc_design_along_root(const pc_design *design, const double *r)
{
    return design->root ? pc_dot(design->n, design->root, r) : sum_of(design->n, r);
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

bool pc_probe_set(const pc_design *design, pc_probe *probe, const double *R, int64_t count)
{
    int64_t n = design->n;
    int64_t step = design->step;
    double *weighted = NULL;
    if (design->root &&
        !(weighted = pc_reserve(design->ctx, &probe->weighted_memory, count * step, sizeof *R)))
        return false;
    for (int64_t t = 0; t < count; t++) {
        if (weighted)
            pc_kernel()->scale(n, 1, &(pc_column){PAUCA_FLOAT64, R + t * step, 0, design->root},
                               weighted + t * step);
        probe->weighted[t] = (weighted ? weighted : R) + t * step;
        probe->sum[t] = sum_of(n, probe->weighted[t]);
    }
    bool sparse = design->X->is_sparse;
    probe->count = count;
    probe->width = !sparse || count <= 2 ? count : round_up(count, 4);
    probe->interleaved = probe->weighted[0];
    if (count == 1 || design->X->is_operator || !(sparse || design->X->dense.row_major))
        return true;
    int64_t width = probe->width;
    double *rows = pc_reserve(design->ctx, &probe->interleaved_memory, n * width + 8, sizeof *R);
    if (!rows)
        return false;
    for (int64_t i = 0; i < n; i++)
        for (int64_t t = 0; t < width; t++)
            rows[i * width + t] = t < count ? probe->weighted[t][i] : 0;
    CLEAR(rows + n * width, 8);
    probe->interleaved = rows;
    return true;
}

void pc_probe_free(pc_probe *probe)
{
    free(probe->weighted_memory.data);
    free(probe->interleaved_memory.data);
}

int64_t pc_design_block(const pc_design *design)
{
    if (design->X->is_operator)
        return design->p;
    bool row_major = !design->X->is_sparse && design->X->dense.row_major;
    int64_t share = divide_up(design->p, 16);
    if (row_major) /* memory streams only in long runs */
        return min_int(max_int(round_up(share, PANEL_COLS), 256), 1024);
    if (share < PANEL_COLS && design->n > 1024)
        return round_up(share, 6);
    return min_int(round_up(share, 3 * (int64_t)PANEL_COLS), 768);
}

void pc_design_correlate(const pc_design *design, int64_t first, int64_t count,
                         const pc_probe *probe, double *out, int64_t out_step)
{
    design->storage->correlate_range(design, first, count, probe, out, out_step);
    for (int64_t t = 0; t < probe->count; t++)
        for (int64_t j = 0; j < count; j++)
            out[t * out_step + j] *= design->scale[first + j];
}

double pc_design_cost(const pc_design *design)
{
    const pc_source *X = design->X;
    if (X->is_sparse)
        return 0.5 * (double)X->sparse.csc.starts[X->p] + 8 * (double)X->p;
    return ((X->dense.type == PAUCA_FLOAT64 ? 0.12 : 0.07) * (double)X->n + 3) * (double)X->p;
}
