/* The caller's matrix, checked, in one of the forms that the rest of the library reads. */
#ifndef PAUCA_MATRIX_SOURCE_H
#define PAUCA_MATRIX_SOURCE_H

#include "matrix/compressed.h"
#include "matrix/filter_bank.h"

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
} pc_source;

static inline bool pc_is_dense(const pauca_matrix *X)
{
    return X->layout == PAUCA_COLUMN_MAJOR || X->layout == PAUCA_ROW_MAJOR;
}

/* Checks the description alone, without reading the arrays. */
bool pc_read_matrix(pauca_context *ctx, const pauca_matrix *given, pauca_matrix *X);

/* Of one pass over X. It is 0 for an operator, whose calls must stay on one thread. */
double pc_matrix_cost(const pauca_matrix *X);

bool pc_source_open(pauca_context *ctx, const pauca_matrix *X, pc_source *source);
void pc_source_close(pc_source *source);

/* Makes a sparse or column-major A into [A I], without storing a dense I. */
bool pc_source_augment(pauca_context *ctx, pc_source *source);

#endif
