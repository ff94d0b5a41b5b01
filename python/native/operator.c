#include "operator.h"

#include <string.h>

#include "buffers.h"

/* Python gets a copy of the input, since an operator or a traceback may keep what it is given. */
static bool call_product(PyObject *product, const double *in, int64_t in_length, double *out,
                         int64_t out_length)
{
    PyObject *result = PyObject_CallFunction(product, "N", COPY_OF(in, in_length));
    if (!result)
        return false;
    loans held;
    held.count = 0;
    vector images;
    bool ok = borrow_vector(&held, result, "a product", VECTOR_FLOAT64, out_length, &images);
    if (ok)
        memcpy(out, images.data, (size_t)out_length * sizeof *out);
    loans_return(&held);
    Py_DECREF(result);
    return ok;
}

/* The library calls this on the thread that released the GIL, so an exception waits there. */
static bool apply(PyObject *product, const double *in, int64_t in_length, double *out,
                  int64_t out_length)
{
    PyGILState_STATE state = PyGILState_Ensure();
    bool ok = !PyErr_Occurred() && call_product(product, in, in_length, out, out_length);
    PyGILState_Release(state);
    return ok;
}

static bool forward(void *user, int64_t count, const double *in, double *out)
{
    const python_operator *source = user;
    return apply(source->forward, in, count * source->cols, out, count * source->rows);
}

static bool adjoint(void *user, int64_t count, const double *in, double *out)
{
    const python_operator *source = user;
    return apply(source->adjoint, in, count * source->rows, out, count * source->cols);
}

pauca_matrix operator_matrix(python_operator *source, const double *column_norms)
{
    pauca_operator_init(&source->op);
    source->op.forward = forward;
    source->op.adjoint = adjoint;
    source->op.user = source;
    source->op.column_norms = column_norms;
    return pauca_implicit(source->rows, source->cols, &source->op);
}
