/* Sparse matrices as SciPy and MATLAB store them. */
#ifndef PAUCA_CLI_COMPRESSED_H
#define PAUCA_CLI_COMPRESSED_H

#include "read/formats/raw.h"

typedef enum { STORED_CSC, STORED_CSR, STORED_BSR, STORED_COO, STORED_DIA } sparse_storage;

typedef struct {
    sparse_storage storage;
    int64_t rows, columns;
    raw_array data;
    raw_array indices; /* in COO, the columns; in DIA, the offsets of the diagonals */
    raw_array starts;  /* in COO, the rows; in DIA, unused */
} stored_sparse;

/* Checks every index. */
exit_status array_from_stored(array *values, const stored_sparse *stored, const char *name);

#endif
