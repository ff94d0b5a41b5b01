/* M is symmetric if M v = M'v for a v in general position. Both products come from one pass in the
 * order of memory, which is several times faster than visiting each entry's mirror image. */
#include "eigen/symmetry.h"

#include <inttypes.h>
#include <math.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/random.h"
#include "core/threads.h"
#include "matrix/dense.h"

enum { PARTS = 8, GROUP = 6 };
static const double LARGEST_SIZE = 1e300;

double pc_source_entry(const pc_source *M, int64_t row, int64_t column)
{
    if (!M->is_sparse)
        return pc_element(M->dense.type, pc_dense_at(&M->dense, row, column), 0);
    const pc_csc *X = &M->sparse.csc;
    int64_t low = X->starts[column];
    for (int64_t high = X->starts[column + 1]; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (X->indices[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low < X->starts[column + 1] && X->indices[low] == row ? X->values[low] : 0;
}

bool pc_is_diagonal(const pc_source *M)
{
    const pc_csc *X = &M->sparse.csc;
    for (int64_t i = 0; i < M->n; i++) {
        for (int64_t k = M->is_sparse ? X->starts[i] : 0; M->is_sparse && k < X->starts[i + 1]; k++)
            if (X->indices[k] != i && X->values[k] != 0)
                return false;
        for (int64_t j = 0; !M->is_sparse && j < i; j++)
            if (pc_element(M->dense.type, pc_line(M, i), j) != 0)
                return false;
    }
    return true;
}

typedef struct {
    const pc_source *M;
    const double *v;
    double *along;  /* each line's product with v */
    double *across; /* for each part, its lines combined by v */
} inspection_job;

static void multiply_part(void *arg, int64_t part, void *scratch)
{
    (void)scratch;
    const inspection_job *job = arg;
    const pc_source *M = job->M;
    const pc_csc *X = &M->sparse.csc;
    int64_t share = divide_up(M->n, PARTS);
    int64_t end = min_int((part + 1) * share, M->n);
    double *across = job->across + part * M->n;
    for (int64_t j = part * share; M->is_sparse && j < end; j++) {
        job->along[j] = pc_sparse_dot(X, j, job->v);
        for (int64_t k = X->starts[j]; k < X->starts[j + 1]; k++)
            across[X->indices[k]] += X->values[k] * job->v[j];
    }
    for (int64_t first = part * share; !M->is_sparse && first < end; first += GROUP) {
        const void *lines[GROUP];
        pc_vectors group = {M->dense.type, min_int(GROUP, end - first), lines, NULL};
        for (int64_t k = 0; k < group.count; k++)
            lines[k] = pc_line(M, first + k);
        pc_kernel()->cross(M->n, &group, &job->v, 1, 1, job->along + first, 1, 0);
        pc_kernel()->combine(M->n, &group, NULL, job->v + first, 1, across, 0);
    }
}

/* Row i or column i has a value that is not finite, or so large that a product is not. */
static bool refuse_value(pauca_context *ctx, const pc_source *M, int64_t i)
{
    for (int64_t k = 0; k < 2 * M->n; k++) {
        int64_t row = k < M->n ? i : k - M->n;
        int64_t column = k < M->n ? k : i;
        double entry = pc_source_entry(M, row, column);
        if (!isfinite(entry))
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "%s contains %s at row %" PRId64 ", column %" PRId64
                           " (counting from 0)",
                           M->name, isnan(entry) ? "NaN" : "infinity", row, column);
    }
    return pc_fail(ctx, PAUCA_INVALID_DATA,
                   "row %" PRId64
                   " of %s (counting from 0), over C's diagonal, is beyond the limit "
                   "of %g: use other units",
                   i, M->name, LARGEST_SIZE);
}

static bool refuse_asymmetry(pauca_context *ctx, const pc_source *M, const double *unit, int64_t i)
{
    int64_t worst = 0;
    double largest = 0;
    for (int64_t j = 0; j < M->n; j++) {
        double difference = fabs(pc_source_entry(M, i, j) - pc_source_entry(M, j, i)) * unit[j];
        worst = difference > largest ? j : worst;
        largest = max_real(largest, difference);
    }
    return pc_fail(ctx, PAUCA_INVALID_DATA,
                   "%s is not symmetric: it has %.12g at row %" PRId64 ", column %" PRId64
                   ", but %.12g at row %" PRId64 ", column %" PRId64 " (counting from 0)",
                   M->name, pc_source_entry(M, i, worst), i, worst, pc_source_entry(M, worst, i),
                   worst, i);
}

static bool compare(pauca_context *ctx, const inspection_job *job, pauca_type type,
                    const double *unit, pc_inspection *found)
{
    const pc_source *M = job->M;
    int64_t worst = 0;
    *found = (pc_inspection){0};
    for (int64_t i = 0; i < M->n; i++) {
        double along = job->along[i] * unit[i];
        double across = 0;
        for (int64_t part = 0; part < PARTS; part++)
            across += job->across[part * M->n + i];
        across *= unit[i];
        if (!(fabs(along) + fabs(across) <= 2 * LARGEST_SIZE))
            return refuse_value(ctx, M, i);
        worst = fabs(along - across) > found->asymmetry ? i : worst;
        found->asymmetry = max_real(found->asymmetry, fabs(along - across));
        found->size = max_real(found->size, fabs(along));
        uint64_t bits = 0;
        memcpy(&bits, &along, sizeof bits);
        found->checksum = next_random(&found->checksum) ^ bits;
    }
    return found->asymmetry <= (type == PAUCA_FLOAT32 ? 1e-5 : 1e-9) * found->size ||
           refuse_asymmetry(ctx, M, unit, worst);
}

bool pc_inspect(pauca_context *ctx, const pc_source *M, pauca_type type, const double *unit,
                pc_inspection *inspection)
{
    int64_t n = M->n;
    double *v = NULL;
    if (!NEW_ZEROS(ctx, v, (PARTS + 2) * n))
        return false;
    uint64_t random = 0;
    for (int64_t i = 0; i < n; i++) {
        double u = 2 * next_uniform(&random) - 1;
        v[i] = unit[i] * (copysign(1, u) + u); /* none is small, so no entry can hide */
    }
    inspection_job job = {M, v, v + n, v + 2 * n};
    double entries = M->is_sparse ? 5 * (double)M->sparse.csc.starts[n] : (double)n * (double)n;
    bool ok = pc_parallel_for(ctx, PARTS, 0.3 * entries, 0, multiply_part, &job) &&
              compare(ctx, &job, type, unit, inspection);
    free(v);
    return ok;
}
