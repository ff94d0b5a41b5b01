#include "matrix/compressed.h"

#include <inttypes.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "core/threads.h"

enum { IMPORT_COLS = 2048, MOST_BANDS = 4 };

bool pc_append_identity(pauca_context *ctx, pc_compressed *X)
{
    pc_csc A = X->csc;
    int64_t stored = A.starts[A.cols];
    pc_compressed both = {0};
    bool ok = NEW(ctx, both.starts, A.cols + A.rows + 1) &&
              NEW(ctx, both.indices, stored + A.rows) && NEW(ctx, both.values, stored + A.rows);
    if (ok) {
        COPY(both.starts, A.starts, A.cols + 1);
        for (int64_t k = 0; k < stored + A.rows; k++) {
            both.indices[k] = k < stored ? A.indices[k] : (int32_t)(k - stored);
            both.values[k] = k < stored ? A.values[k] : 1;
        }
        for (int64_t i = 1; i <= A.rows; i++)
            both.starts[A.cols + i] = stored + i;
        both.csc = (pc_csc){A.rows, A.cols + A.rows, both.starts, both.indices, both.values};
    }
    pc_compressed_free(X);
    *X = both;
    return ok;
}

void pc_compressed_free(pc_compressed *X)
{
    free(X->starts);
    free(X->indices);
    free(X->values);
    *X = (pc_compressed){0};
}

static int64_t index_at(const pauca_matrix *X, const void *array, int64_t k)
{
    return X->index_type == PAUCA_INDEX32 ? ((const int32_t *)array)[k]
                                          : ((const int64_t *)array)[k];
}

typedef struct {
    pauca_context *ctx;
    const pauca_matrix *X;
    pc_compressed *out;
    atomic_bool unsorted;
} import_job;

static void import_columns(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    import_job *job = arg;
    const pauca_matrix X = *job->X;
    const pc_compressed out = *job->out;
    int64_t first = task * IMPORT_COLS;
    int64_t last = min_int(first + IMPORT_COLS, out.csc.cols);
    int64_t begin = out.starts[first];
    int64_t end = out.starts[last];
    for (int64_t k = begin; out.values && k < end; k++)
        out.values[k] = pc_element(X.type, X.values, k);
    for (int64_t k = begin; out.indices && k < end; k++) {
        uint64_t wide = ((const uint64_t *)X.indices)[k];
        out.indices[k] = wide > INT32_MAX ? -1 : (int32_t)wide;
    }

    /* Counting, without branches, keeps the usual case fast: indices fall only between columns. */
    const int32_t *indices = out.csc.indices;
    uint32_t rows = (uint32_t)out.csc.rows;
    uint32_t outside = begin < end && (uint32_t)indices[begin] >= rows;
    uint32_t falls = 0;
    for (int64_t k = begin + 1; k < end; k++) {
        outside |= (uint32_t)indices[k] >= rows;
        falls += indices[k] <= indices[k - 1];
    }
    for (int64_t j = first + 1; j < last; j++) {
        int64_t k = out.starts[j];
        falls -= k > begin && k < out.starts[j + 1] && indices[k] <= indices[k - 1];
    }
    if (falls)
        job->unsorted = true;
    for (int64_t k = begin; outside && k < end; k++)
        if ((uint32_t)indices[k] >= rows)
            pc_fail(job->ctx, PAUCA_INVALID_DATA,
                    "X stores the %s index %" PRId64 ", outside 0 to %" PRId64,
                    X.layout == PAUCA_CSC ? "row" : "column", index_at(&X, X.indices, k),
                    out.csc.rows - 1);
}

/* Reads CSR as the compressed columns of the transpose. */
static bool import(pauca_context *ctx, const pauca_matrix *X, pc_compressed *out, bool *unsorted)
{
    bool by_column = X->layout == PAUCA_CSC;
    int64_t cols = by_column ? X->cols : X->rows;
    if (!NEW(ctx, out->starts, cols + 1))
        return false;
    for (int64_t j = 0; j <= cols; j++) {
        int64_t start = out->starts[j] = index_at(X, X->starts, j);
        if (j == 0 ? start != 0 : start < out->starts[j - 1] || start > X->stored)
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "X has offset %" PRId64 " at position %" PRId64 " of its starts "
                           "(indptr), which must rise from 0 to at most its %" PRId64 " entries",
                           start, j, X->stored);
    }
    int64_t stored = out->starts[cols];
    if ((X->index_type != PAUCA_INDEX32 && !NEW(ctx, out->indices, stored)) ||
        (X->type != PAUCA_FLOAT64 && !NEW(ctx, out->values, stored)))
        return false;
    out->csc =
        (pc_csc){by_column ? X->rows : X->cols, cols, out->starts,
                 out->indices ? out->indices : X->indices, out->values ? out->values : X->values};
    import_job job = {ctx, X, out, false};
    bool ok = pc_parallel_for(ctx, divide_up(cols, IMPORT_COLS), 0.3 * (double)stored, 0,
                              import_columns, &job);
    *unsorted = job.unsorted;
    return ok;
}

/* Each band of columns counts, and then fills, its own part of every row. */
typedef struct {
    const pc_csc *X;
    pc_compressed *out;
    int64_t width;
    int64_t *cursors; /* [band][row] */
} transpose_job;

static void count_band(void *arg, int64_t band, void *scratch)
{
    (void)scratch;
    const transpose_job *job = arg;
    pc_csc X = *job->X;
    int64_t *counts = job->cursors + band * X.rows;
    CLEAR(counts, X.rows);
    int64_t end = X.starts[min_int((band + 1) * job->width, X.cols)];
    for (int64_t k = X.starts[band * job->width]; k < end; k++)
        counts[X.indices[k]]++;
}

static void fill_band(void *arg, int64_t band, void *scratch)
{
    (void)scratch;
    const transpose_job *job = arg;
    pc_csc X = *job->X;
    pc_compressed out = *job->out;
    int64_t *cursors = job->cursors + band * X.rows;
    int64_t last = min_int((band + 1) * job->width, X.cols);
    for (int64_t j = band * job->width; j < last; j++) {
        for (int64_t k = X.starts[j], end = X.starts[j + 1]; k < end; k++) {
            int64_t to = cursors[X.indices[k]]++;
            out.indices[to] = (int32_t)j;
            out.values[to] = X.values[k];
        }
    }
}

bool pc_transpose(pauca_context *ctx, const pc_csc *X, pc_compressed *out)
{
    int64_t stored = X->starts[X->cols] - X->starts[0];
    transpose_job job = {X, out, 0, NULL};
    job.width = divide_up(X->cols, min_int(MOST_BANDS, 1 + stored / (16 * X->rows)));
    int64_t bands = divide_up(X->cols, job.width);
    bool ok = NEW(ctx, out->starts, X->rows + 1) && NEW(ctx, out->indices, stored) &&
              NEW(ctx, out->values, stored) && NEW(ctx, job.cursors, bands * X->rows) &&
              pc_parallel_for(ctx, bands, (double)stored, 0, count_band, &job);
    if (ok) {
        int64_t total = 0;
        for (int64_t i = 0; i < X->rows; i++) {
            out->starts[i] = total;
            for (int64_t band = 0; band < bands; band++) {
                int64_t count = job.cursors[band * X->rows + i];
                job.cursors[band * X->rows + i] = total;
                total += count;
            }
        }
        out->starts[X->rows] = total;
        out->csc = (pc_csc){X->cols, X->rows, out->starts, out->indices, out->values};
        ok = pc_parallel_for(ctx, bands, 4 * (double)stored, 0, fill_band, &job);
    }
    free(job.cursors);
    return ok;
}

static bool transpose_in_place(pauca_context *ctx, pc_compressed *X)
{
    pc_compressed old = *X;
    *X = (pc_compressed){0};
    bool ok = pc_transpose(ctx, &old.csc, X);
    pc_compressed_free(&old);
    return ok;
}

static void sum_duplicates(pc_compressed *X)
{
    int64_t kept = 0;
    for (int64_t j = 0, k = 0; j < X->csc.cols; j++) {
        for (int64_t first = kept; k < X->starts[j + 1]; k++) {
            if (kept > first && X->indices[kept - 1] == X->indices[k]) {
                X->values[kept - 1] += X->values[k];
            } else {
                X->indices[kept] = X->indices[k];
                X->values[kept++] = X->values[k];
            }
        }
        X->starts[j + 1] = kept;
    }
}

static bool compress(pauca_context *ctx, const pauca_matrix *X, pauca_layout wanted,
                     pc_compressed *out)
{
    bool unsorted = false;
    if (!import(ctx, X, out, &unsorted))
        return false;
    /* Transposing sorts. */
    int transposes = X->layout != wanted ? 1 : (unsorted ? 2 : 0);
    for (int k = 0; k < transposes; k++)
        if (!transpose_in_place(ctx, out))
            return false;
    if (unsorted)
        sum_duplicates(out);
    return true;
}

bool pc_compress(pauca_context *ctx, const pauca_matrix *X, pc_compressed *out)
{
    return compress(ctx, X, PAUCA_CSC, out);
}

bool pc_compress_rows(pauca_context *ctx, const pauca_matrix *X, pc_compressed *out)
{
    return compress(ctx, X, PAUCA_CSR, out);
}
