/* Brings sparse input to sorted compressed columns, copying only the arrays that differ. */
#ifndef PAUCA_MATRIX_COMPRESSED_H
#define PAUCA_MATRIX_COMPRESSED_H

#include "core/context.h"
#include "kernel/kernel.h"

typedef struct {
    pc_csc csc;
    /* Those of csc's arrays that are not borrowed. */
    int64_t *starts;
    int32_t *indices;
    double *values;
} pc_compressed;

/* Free `out` after a failure too. */
bool pc_compress(pauca_context *ctx, const pauca_matrix *X, pc_compressed *out);
/* The same for X'. */
bool pc_compress_rows(pauca_context *ctx, const pauca_matrix *X, pc_compressed *out);
bool pc_transpose(pauca_context *ctx, const pc_csc *X, pc_compressed *out);
bool pc_append_identity(pauca_context *ctx, pc_compressed *X);
void pc_compressed_free(pc_compressed *X);

#endif
