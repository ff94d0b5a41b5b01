/* Writes a matrix as a file of one of several formats. */
#ifndef PAUCA_CLI_CONVERT_WRITE_H
#define PAUCA_CLI_CONVERT_WRITE_H

#include "dataset.h"

typedef enum { WRITE_NPY, WRITE_MTX, WRITE_CSV, WRITE_PNG, WRITE_UNKNOWN } output_format;

/* By the ending of its name. */
output_format format_of_path(const char *path);

typedef struct {
    pauca_matrix X;
    const dataset *named; /* NULL, or where CSV finds names and labels; it must keep its text */
    bool by_column;       /* the order of .npy */
    int dims;             /* 0, or with shape, those of a row-major .npy */
    const int64_t *shape;
    bool deep; /* PNG has 16 bits */
} matrix_output;

/* Has the rows of X, or its columns, as its own columns. Call array_destroy on it. */
array lines_of(const pauca_matrix *X, bool by_column);

/* For output_write, with a matrix_output. */
void matrix_print_csv(FILE *out, const void *content);

/* As output_write. */
exit_status matrix_write(const char *path, output_format format, const matrix_output *matrix);

#endif
