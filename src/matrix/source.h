/* The caller's matrix, checked, in one of the forms that the rest of the library reads. */
#ifndef PAUCA_MATRIX_SOURCE_H
#define PAUCA_MATRIX_SOURCE_H

#include "matrix/compressed.h"
#include "matrix/filter_bank.h"

/* For each entry of a Gram matrix, with its factor and their room to grow. */
#define GRAM_BYTES 16.0

/* How a solver shares out its memory, in bytes, where a dense X is larger than what there is. Such
 * an X is a mapped file, which is slow to read. All zeros otherwise. */
typedef struct {
    bool tight;
    double shadow, cache, gram;
    double vectors; /* how many residuals to hold at once, if that is fewer than usual */
} pc_budget;

typedef struct {
    int64_t n, p;
    bool is_sparse;
    bool is_operator;    /* then `dense` says row-major doubles, and has no values */
    bool is_convolution; /* then it is sparse too, but `sparse` is empty */
    pc_block dense;
    void *impulse;        /* NULL, or for the identity columns that follow the dense ones */
    pc_compressed sparse; /* rows rise strictly within each column */
    pauca_operator op;
    pc_convolution convolution;
    const char *name; /* in messages */
    bool transposed;  /* so messages call its columns rows */
    pc_budget budget;
    double per_element; /* what reading one element of the caller's dense X adds to the tally */

    struct pc_shards *shards; /* NULL, unless other ranks hold the rest */
    int64_t first_col;        /* of a part, in the whole matrix */
} pc_source;

static inline bool pc_is_dense(const pauca_matrix *X)
{
    return X->layout == PAUCA_COLUMN_MAJOR || X->layout == PAUCA_ROW_MAJOR;
}

/* Checks the description alone, without reading the arrays. */
bool pc_read_matrix(pauca_context *ctx, const pauca_matrix *given, pauca_matrix *X);

bool pc_check_shape(pauca_context *ctx, int64_t rows, int64_t cols);

/* Of one pass over X. It is 0 for an operator, whose calls must stay on one thread. */
double pc_matrix_cost(const pauca_matrix *X);

bool pc_source_open(pauca_context *ctx, const pauca_matrix *X, pc_source *source);
void pc_source_close(pc_source *source);

/* Sets the budget of an open source, by the memory that is spare now. */
void pc_source_plan_memory(pauca_context *ctx, pc_source *source);

/* Makes a sparse or column-major A into [A I], without storing a dense I. */
bool pc_source_augment(pauca_context *ctx, pc_source *source);

#endif
