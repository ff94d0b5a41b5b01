/* A matrix that Python knows only by its products. */
#ifndef PAUCA_PYTHON_OPERATOR_H
#define PAUCA_PYTHON_OPERATOR_H

#include <Python.h>

#include "pauca.h"

typedef struct {
    pauca_operator op;
    int64_t rows, cols;
    /* Borrowed. Each takes a bytearray of vectors, and returns a float64 buffer of their images. */
    PyObject *forward, *adjoint;
} python_operator;

/* Describes it to the library. A product that fails leaves its exception set. */
pauca_matrix operator_matrix(python_operator *source, const double *column_norms);

#endif
