#include "pursuit.h"

#include "buffers.h"
#include "call.h"

/* ---- Arguments ----------------------------------------------------------------------------- */

typedef struct {
    loans held;
    pauca_matrix A;
    PyObject *signals; /* borrowed; a matrix or a vector, as the entry point needs */
    pauca_pursuit_options options;
    call_settings settings;
} problem;

/* The caller returns p->held, whether this succeeds or not. */
static bool read_problem(problem *p, PyObject *args)
{
    p->held.count = 0;
    p->settings = (call_settings){0};
    pauca_pursuit_options *options = &p->options;
    pauca_pursuit_options_init(options);
    PyObject *matrix_source;
    int method, positive, fit_intercept;
    long long nonzeros, max_steps;
    if (!PyArg_ParseTuple(args, "OO(ippLdddLi)O", &matrix_source, &p->signals, &method, &positive,
                          &fit_intercept, &nonzeros, &options->max_residual, &options->noise,
                          &options->penalty, &max_steps, &p->settings.threads,
                          &p->settings.observer))
        return false;
    options->method = (pauca_method)method;
    options->positive = positive;
    options->fit_intercept = fit_intercept;
    options->nonzeros = nonzeros;
    options->max_steps = max_steps;
    return borrow_matrix(&p->held, matrix_source, &p->A);
}

static bool borrow_signal(problem *p, vector *b)
{
    return borrow_vector(&p->held, p->signals, "the signal", VECTOR_FLOAT64, p->A.rows, b);
}

/* ---- Results ------------------------------------------------------------------------------- */

static PyObject *copy_indices(const int64_t *indices, int64_t count, bool wide)
{
    if (wide)
        return COPY_OF(indices, count);
    PyObject *copy = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)sizeof(int32_t));
    int32_t *narrow = copy ? (void *)PyByteArray_AsString(copy) : NULL;
    for (int64_t k = 0; narrow && k < count; k++)
        narrow[k] = (int32_t)indices[k];
    return copy;
}

/* Indices get the width that SciPy would choose, so that this is their only copy. */
static PyObject *from_codes(const pauca_codes *codes, int64_t atoms)
{
    int64_t count = codes->count, stored = codes->starts[count];
    bool wide = stored > INT32_MAX || atoms > INT32_MAX || count > INT32_MAX;
    return Py_BuildValue("LONNNNNNNNN", (long long)atoms, wide ? Py_True : Py_False,
                         copy_indices(codes->starts, count + 1, wide),
                         copy_indices(codes->indices, stored, wide), COPY_OF(codes->values, stored),
                         COPY_OF(codes->intercepts, count), COPY_OF(codes->residual_norms, count),
                         COPY_OF(codes->penalties, count), COPY_OF(codes->steps, count),
                         COPY_OF(codes->endings, count),
                         COPY_OF(codes->active, codes->active_count));
}

/* ---- Entry points -------------------------------------------------------------------------- */

PyObject *py_encode(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *result = NULL;
    problem p;
    pauca_matrix signals;
    library_call call;
    if (read_problem(&p, args) && borrow_matrix(&p.held, p.signals, &signals) &&
        call_begin(&call, &p.settings)) {
        pauca_codes *codes;
        if (call_end(&call, pauca_encode(call.ctx, &p.A, &signals, &p.options, &codes)))
            result = from_codes(codes, p.A.cols);
        pauca_codes_destroy(codes);
    }
    loans_return(&p.held);
    return result;
}

PyObject *py_pursuit_path(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *result = NULL;
    problem p;
    vector b;
    library_call call;
    if (read_problem(&p, args) && borrow_signal(&p, &b) && call_begin(&call, &p.settings)) {
        pauca_codes *path;
        if (call_end(&call, pauca_pursuit_path(call.ctx, &p.A, b.data, &p.options, &path)))
            result = from_codes(path, p.A.cols);
        pauca_codes_destroy(path);
    }
    loans_return(&p.held);
    return result;
}

PyObject *py_bpdn(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *problem_tuple, *x_source, *result = NULL;
    if (!PyArg_ParseTuple(args, "O!O", &PyTuple_Type, &problem_tuple, &x_source))
        return NULL;

    problem p;
    vector b, x;
    library_call call;
    if (read_problem(&p, problem_tuple) && borrow_signal(&p, &b) &&
        borrow_vector(&p.held, x_source, "x", VECTOR_WRITABLE, p.A.cols, &x) &&
        call_begin(&call, &p.settings)) {
        pauca_bpdn_report report;
        pauca_bpdn_report_init(&report);
        if (call_end(&call, pauca_bpdn(call.ctx, &p.A, b.data, &p.options, x.data, &report)))
            result = Py_BuildValue("dddi", report.penalty, report.residual_norm, report.gap,
                                   (int)report.converged);
    }
    loans_return(&p.held);
    return result;
}
