/* Python's buffers as the library's arrays. The library trusts the lengths that it is told, so
 * every one is checked here. Functions that return false have set an exception. */
#ifndef PAUCA_PYTHON_BUFFERS_H
#define PAUCA_PYTHON_BUFFERS_H

#include <Python.h>

#include "operator.h"
#include "pauca.h"

/* A bytearray, which NumPy wraps as a writable array. */
#define COPY_OF(array, count)                                                                      \
    PyByteArray_FromStringAndSize((const char *)(array), (count) * (Py_ssize_t)sizeof *(array))

/* The buffers that one call holds. While they are held, their owners cannot free or resize them. */
enum { MOST_LOANS = 16 };
typedef struct {
    Py_buffer views[MOST_LOANS];
    int count;
    python_operator implicit; /* what the matrix points to, if it is an operator */
    pauca_convolution bank;   /* or if it is a bank of filters */
} loans;

void loans_return(loans *held);

typedef enum {
    VECTOR_FLOAT64 = 0,
    VECTOR_INT64 = 1,
    VECTOR_BOOL = 2,
    VECTOR_WRITABLE = 4,
    VECTOR_OPTIONAL = 8 /* None gives NULL */
} vector_flags;

enum { ANY_LENGTH = -1 };

typedef struct {
    void *data;
    int64_t length;
} vector;

/* The length of `count` runs of `each` values. No buffer has it if it is negative or overflows. */
int64_t stacked(int64_t count, int64_t each);

/* A C-contiguous buffer of any shape that holds `length` elements. */
bool borrow_vector(loans *held, PyObject *source, const char *name, int flags, int64_t length,
                   vector *out);

/* A two-dimensional buffer. */
bool borrow_dense(loans *held, PyObject *source, const char *name, pauca_matrix *X);

/* The tuple (filters, axes, boundary, mask), where each axis of the grid is (length, origin). */
bool borrow_filter_bank(loans *held, PyObject *parts, pauca_matrix *X);

/* Either of those, the tuple (is_csr, rows, cols, values, indices, starts), or the tuple (rows,
 * cols, forward, adjoint, column_norms). */
bool borrow_matrix(loans *held, PyObject *source, pauca_matrix *X);

PyObject *py_readable_in_place(PyObject *module, PyObject *array);

#endif
