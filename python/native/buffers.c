#include "buffers.h"

#include <string.h>

void loans_return(loans *held)
{
    while (held->count > 0)
        PyBuffer_Release(&held->views[--held->count]);
}

static const Py_buffer *borrow(loans *held, PyObject *source, int request)
{
    if (held->count == MOST_LOANS) {
        PyErr_SetString(PyExc_SystemError, "too many buffers in one call");
        return NULL;
    }
    if (PyObject_GetBuffer(source, &held->views[held->count], request | PyBUF_FORMAT) < 0)
        return NULL;
    return &held->views[held->count++];
}

/* Whether the elements are aligned, in the machine's byte order, `size` bytes long, and of a type
 * that the struct module spells with one of `codes`. */
static bool holds(const Py_buffer *view, const char *codes, Py_ssize_t size)
{
    const char *format = view->format ? view->format : "B";
    if (*format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>'))
        format++;
    return strlen(format) == 1 && strchr(codes, *format) && view->itemsize == size &&
           (view->len == 0 || (uintptr_t)view->buf % (size_t)size == 0);
}

static bool holds_integers(const Py_buffer *view, Py_ssize_t size)
{
    return holds(view, "ilq", size);
}

static bool find_type(const Py_buffer *view, pauca_type *type)
{
    if (holds(view, "d", sizeof(double)))
        *type = PAUCA_FLOAT64;
    else if (holds(view, "f", sizeof(float)))
        *type = PAUCA_FLOAT32;
    else if (holds(view, "B?", 1))
        *type = PAUCA_UINT8;
    else if (holds(view, "b", 1))
        *type = PAUCA_INT8;
    else
        return false;
    return true;
}

static int64_t length_of(const Py_buffer *view)
{
    return view->len / view->itemsize;
}

static bool refuse_type(const char *name)
{
    PyErr_Format(PyExc_TypeError, "%s has a type or a layout that cannot be read in place", name);
    return false;
}

static bool check_length(const Py_buffer *view, const char *name, int64_t length)
{
    if (length_of(view) == length)
        return true;
    PyErr_Format(PyExc_ValueError, "%s has %lld values, where %lld are needed", name,
                 (long long)length_of(view), (long long)length);
    return false;
}

int64_t stacked(int64_t count, int64_t each)
{
    int64_t length;
    return __builtin_mul_overflow(count, each, &length) || length < 0 ? INT64_MAX : length;
}

static bool holds_elements(const Py_buffer *view, int flags)
{
    if (flags & VECTOR_INT64)
        return holds_integers(view, sizeof(int64_t));
    return flags & VECTOR_BOOL ? holds(view, "?", 1) : holds(view, "d", sizeof(double));
}

bool borrow_vector(loans *held, PyObject *source, const char *name, int flags, int64_t length,
                   vector *out)
{
    *out = (vector){NULL, 0};
    if (source == Py_None && (flags & VECTOR_OPTIONAL))
        return true;
    int request = PyBUF_C_CONTIGUOUS | (flags & VECTOR_WRITABLE ? PyBUF_WRITABLE : 0);
    const Py_buffer *view = borrow(held, source, request);
    if (!view)
        return false;
    if (!holds_elements(view, flags))
        return refuse_type(name);
    *out = (vector){view->buf, length_of(view)};
    return length == ANY_LENGTH || check_length(view, name, length);
}

/* The library reads packed columns or packed rows that follow each other at a fixed distance. */
static bool describe_dense(const Py_buffer *view, pauca_matrix *X)
{
    pauca_type type;
    if (view->ndim != 2 || !view->strides || !find_type(view, &type))
        return false;
    const Py_ssize_t *shape = view->shape, *strides = view->strides, size = view->itemsize;
    for (int along = 0; along < 2; along++) {
        /* The stride of an axis of length 1 means nothing. */
        int across = 1 - along;
        Py_ssize_t distance = shape[across] > 1 ? strides[across] : shape[along] * size;
        bool packed = shape[along] <= 1 || strides[along] == size;
        if (packed && distance % size == 0 && distance / size >= shape[along]) {
            pauca_layout layout = along == 0 ? PAUCA_COLUMN_MAJOR : PAUCA_ROW_MAJOR;
            *X = pauca_dense(shape[0], shape[1], layout, type, view->buf);
            X->stride = distance / size;
            return true;
        }
    }
    return false;
}

static bool check_shape(long long rows, long long cols)
{
    if (rows >= 0 && cols >= 0 && rows < INT64_MAX && cols < INT64_MAX)
        return true;
    PyErr_Format(PyExc_ValueError, "X cannot have the shape (%lld, %lld)", rows, cols);
    return false;
}

/* The library checks the offsets and the indices themselves. */
static bool borrow_sparse(loans *held, PyObject *parts, pauca_matrix *X)
{
    int is_csr;
    long long rows, cols;
    PyObject *sources[3];
    if (!PyArg_ParseTuple(parts, "pLLOOO", &is_csr, &rows, &cols, &sources[0], &sources[1],
                          &sources[2]) ||
        !check_shape(rows, cols))
        return false;
    const Py_buffer *views[3];
    for (int k = 0; k < 3; k++) {
        views[k] = borrow(held, sources[k], PyBUF_C_CONTIGUOUS);
        if (!views[k])
            return false;
    }
    const Py_buffer *values = views[0], *indices = views[1], *starts = views[2];

    pauca_type type;
    if (!find_type(values, &type))
        return refuse_type("X.data");
    bool wide = holds_integers(indices, sizeof(int64_t));
    if (!wide && !holds_integers(indices, sizeof(int32_t)))
        return refuse_type("X.indices");
    if (!holds_integers(starts, indices->itemsize))
        return refuse_type("X.indptr");
    *X = pauca_sparse(rows, cols, is_csr ? PAUCA_CSR : PAUCA_CSC, type, values->buf,
                      length_of(values), wide ? PAUCA_INDEX64 : PAUCA_INDEX32, starts->buf,
                      indices->buf);
    return check_length(indices, "X.indices", X->stored) &&
           check_length(starts, "X.indptr", (is_csr ? rows : cols) + 1);
}

static bool borrow_operator(loans *held, PyObject *parts, pauca_matrix *X)
{
    python_operator *source = &held->implicit;
    long long rows, cols;
    PyObject *norm_source;
    vector norms;
    if (!PyArg_ParseTuple(parts, "LLOOO", &rows, &cols, &source->forward, &source->adjoint,
                          &norm_source) ||
        !check_shape(rows, cols) ||
        !borrow_vector(held, norm_source, "column_norms", VECTOR_OPTIONAL, cols, &norms))
        return false;
    source->rows = rows;
    source->cols = cols;
    *X = operator_matrix(source, norms.data);
    return true;
}

/* The library checks the filters and the origin against the grid. */
bool borrow_filter_bank(loans *held, PyObject *parts, pauca_matrix *X)
{
    PyObject *filter_source, *axes, *mask_source;
    int boundary;
    if (!PyArg_ParseTuple(parts, "OO!iO", &filter_source, &PyTuple_Type, &axes, &boundary,
                          &mask_source))
        return false;
    const Py_buffer *filters = borrow(held, filter_source, PyBUF_C_CONTIGUOUS);
    if (!filters)
        return false;
    Py_ssize_t dims = PyTuple_Size(axes);
    if (dims > PAUCA_MOST_DIMS || filters->ndim != dims + 1 ||
        !holds_elements(filters, VECTOR_FLOAT64))
        return refuse_type("filters");

    pauca_convolution *bank = &held->bank;
    pauca_convolution_init(bank);
    int64_t points = 1;
    for (int axis = 0; axis < dims; axis++) {
        long long length, origin;
        if (!PyArg_Parse(PyTuple_GetItem(axes, axis), "(LL)", &length, &origin))
            return false;
        bank->shape[axis] = length;
        bank->origin[axis] = origin;
        bank->filter_shape[axis] = filters->shape[axis + 1];
        points = stacked(points, length);
    }
    vector mask;
    if (!borrow_vector(held, mask_source, "mask", VECTOR_BOOL | VECTOR_OPTIONAL, points, &mask))
        return false;
    bank->dims = (int)dims;
    bank->filter_count = filters->shape[0];
    bank->filters = filters->buf;
    bank->boundary = (pauca_boundary)boundary;
    bank->mask = mask.data;
    *X = pauca_filter_bank(bank);
    return check_shape(X->rows, X->cols);
}

bool borrow_dense(loans *held, PyObject *source, const char *name, pauca_matrix *X)
{
    const Py_buffer *view = borrow(held, source, PyBUF_STRIDES);
    return view && (describe_dense(view, X) || refuse_type(name));
}

bool borrow_matrix(loans *held, PyObject *source, pauca_matrix *X)
{
    enum { BANK_PARTS = 4, OPERATOR_PARTS = 5 };
    if (!PyTuple_Check(source))
        return borrow_dense(held, source, "X", X);
    if (PyTuple_Size(source) == BANK_PARTS)
        return borrow_filter_bank(held, source, X);
    return PyTuple_Size(source) == OPERATOR_PARTS ? borrow_operator(held, source, X)
                                                  : borrow_sparse(held, source, X);
}

PyObject *py_readable_in_place(PyObject *Py_UNUSED(module), PyObject *array)
{
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_STRIDES | PyBUF_FORMAT) < 0)
        return NULL;
    pauca_matrix X;
    bool readable = describe_dense(&view, &X);
    PyBuffer_Release(&view);
    return PyBool_FromLong(readable);
}
