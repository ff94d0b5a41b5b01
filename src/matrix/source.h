/* The caller's matrix, checked, in one of the two forms that the rest of the library reads. */
#ifndef PAUCA_MATRIX_SOURCE_H
#define PAUCA_MATRIX_SOURCE_H

#include "matrix/compressed.h"

typedef struct {
    int64_t n, p;
    bool is_sparse;
    pc_block dense;
    pc_compressed sparse; /* rows rise strictly within each column */
} pc_source;

/* Checks the description alone, without reading the arrays. */
bool pc_read_matrix(pauca_context *ctx, const pauca_matrix *given, pauca_matrix *X);

/* Of one pass over X. */
double pc_matrix_cost(const pauca_matrix *X);

bool pc_source_open(pauca_context *ctx, const pauca_matrix *X, pc_source *source);
void pc_source_close(pc_source *source);

#endif
