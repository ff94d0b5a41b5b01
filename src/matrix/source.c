#include "matrix/source.h"

#include <inttypes.h>
#include <math.h>

#include "core/numbers.h"
#include "matrix/operator.h"

static bool is_sparse(const pauca_matrix *X)
{
    return X->layout == PAUCA_CSC || X->layout == PAUCA_CSR;
}

static bool check_dense(pauca_context *ctx, pauca_matrix *X)
{
    bool row_major = X->layout == PAUCA_ROW_MAJOR;
    int64_t length = row_major ? X->cols : X->rows;
    if (X->stride == 0)
        X->stride = length;
    if (X->stride < length)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "X has stride %" PRId64 ", less than the %" PRId64 " elements of a %s",
                       X->stride, length, row_major ? "row" : "column");
    if ((double)X->stride * (double)(row_major ? X->rows : X->cols) > 0x1p56)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X is larger than any memory: check its shape");
    return X->values || pc_fail(ctx, PAUCA_INVALID_OPTION, "X has no values: they are NULL");
}

static bool check_sparse(pauca_context *ctx, const pauca_matrix *X)
{
    if (X->rows > INT32_MAX || X->cols > INT32_MAX)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "X is %" PRId64 " x %" PRId64 ", but a sparse X may have at most %d rows "
                       "and as many columns",
                       X->rows, X->cols, INT32_MAX);
    if (X->index_type != PAUCA_INDEX32 && X->index_type != PAUCA_INDEX64)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X has the unknown index type %d",
                       (int)X->index_type);
    if (!X->starts || X->stored < 0 || (X->stored > 0 && (!X->indices || !X->values)))
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X lacks its starts, indices or values");
    return true;
}

static bool check_convolution(pauca_context *ctx, const pauca_matrix *X)
{
    pc_convolution A;
    if (!pc_read_convolution(ctx, X->convolution, &A))
        return false;
    int64_t points = pc_volume(A.stencil.shape);
    if (X->rows != points || X->cols != points * A.stencil.filter_count)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X does not have the shape of its convolution");
    /* Unlike a stored matrix, it may be vast although its description is small. */
    return pc_check_memory(ctx, 14 * sizeof(double) * (double)X->cols, "this convolution, as X,",
                           "convolutional coding needs far less");
}

bool pc_check_shape(pauca_context *ctx, int64_t rows, int64_t cols)
{
    return (rows > 0 && cols > 0) ||
           pc_fail(ctx, PAUCA_INVALID_DATA,
                   "X is %" PRId64 " x %" PRId64 ", but needs at least one row and one column",
                   rows, cols);
}

bool pc_read_matrix(pauca_context *ctx, const pauca_matrix *given, pauca_matrix *X)
{
    *X = (pauca_matrix){0};
    if (!given)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X is NULL");
    if (!pc_read_sized(ctx, "X", given, X, sizeof *X))
        return false;
    if (X->ranks)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "X is sharded, which only the Lasso, its path and its cross-validation "
                       "support");
    if (X->layout == PAUCA_CONVOLUTION)
        return check_convolution(ctx, X);
    if (!pc_check_shape(ctx, X->rows, X->cols))
        return false;
    if ((unsigned)X->type > PAUCA_INT8)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X has the unknown type %d", (int)X->type);
    if ((unsigned)X->layout > PAUCA_CONVOLUTION)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "X has the unknown layout %d", (int)X->layout);
    if (X->layout == PAUCA_OPERATOR)
        return X->op || pc_fail(ctx, PAUCA_INVALID_OPTION, "X has no operator: it is NULL");
    return is_sparse(X) ? check_sparse(ctx, X) : check_dense(ctx, X);
}

double pc_matrix_cost(const pauca_matrix *X)
{
    if (X->layout == PAUCA_OPERATOR)
        return 0;
    if (X->layout == PAUCA_CONVOLUTION)
        return 10 * (double)X->cols;
    return is_sparse(X) ? (double)X->stored + 10 * (double)X->cols
                        : 0.15 * (double)X->rows * (double)X->cols;
}

static bool open_operator(pauca_context *ctx, const pauca_matrix *X, pc_source *source)
{
    source->is_operator = true;
    source->dense = (pc_block){PAUCA_FLOAT64, true, NULL, X->rows, X->cols, X->cols};
    if (!pc_read_sized(ctx, "the operator", X->op, &source->op, sizeof source->op))
        return false;
    if (!source->op.forward || !source->op.adjoint)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "the operator lacks its forward or adjoint product");
    return pc_operator_check(ctx, source);
}

bool pc_source_open(pauca_context *ctx, const pauca_matrix *X, pc_source *source)
{
    *source = (pc_source){.n = X->rows, .p = X->cols, .is_sparse = is_sparse(X), .name = "X"};
    if (X->layout == PAUCA_OPERATOR)
        return open_operator(ctx, X, source);
    if (X->layout == PAUCA_CONVOLUTION) {
        source->is_convolution = source->is_sparse = true;
        return pc_read_convolution(ctx, X->convolution, &source->convolution);
    }
    if (source->is_sparse)
        return pc_compress(ctx, X, &source->sparse);
    source->dense =
        (pc_block){X->type, X->layout == PAUCA_ROW_MAJOR, X->values, X->rows, X->cols, X->stride};
    source->per_element = 1 / ((double)X->rows * (double)X->cols);
    return true;
}

void pc_source_plan_memory(pauca_context *ctx, pc_source *source)
{
    if (source->is_sparse || source->is_operator)
        return;
    double n = (double)source->n;
    double p = (double)source->p;
    double bytes = n * p * (double)pc_type_size(source->dense.type);
    double spare = pc_spare_memory(bytes);
    if (spare >= bytes)
        return;
    ctx->frugal = true;
    /* The arrays by column, the residuals and the slabs must be had. Then comes what the working
     * set needs, since without it each of its many passes would read the file. */
    double vectors = min_real(max_real(floor(spare / (120 * n)), 1), 8);
    double room = max_real(0.95 * spare - 170 * p - (60 + 40 * vectors) * n - 12e6, 0.25 * spare);
    double set = min_real(p, 1.6 * n + 64);
    double gram = GRAM_BYTES * (set + 40) * (set + 40);
    gram = min_real(gram, (p <= n ? 0.7 : 0.5) * room);
    double cache = min_real(1.5 * set * bytes / p, 0.25 * room);
    double shadow = min_real(1.02 * n * p, room - gram - cache);
    double rest = 0.8 * (room - gram - cache - shadow);
    double to_cache = (source->dense.row_major ? 0.8 : 0.4) * rest;
    source->budget = (pc_budget){true, shadow, cache + to_cache, gram + rest - to_cache, vectors};
}

void pc_source_close(pc_source *source)
{
    pc_compressed_free(&source->sparse);
    free(source->impulse);
}
