#include "convolution.h"

#include "buffers.h"
#include "call.h"
#include "reports.h"

PyObject *py_convolve(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *bank, *in_source, *out_source;
    int adjoint;
    long long count;
    if (!PyArg_ParseTuple(args, "O!pLOO", &PyTuple_Type, &bank, &adjoint, &count, &in_source,
                          &out_source))
        return NULL;

    loans held;
    held.count = 0;
    pauca_matrix A;
    vector in, out;
    library_call call;
    bool ok =
        borrow_filter_bank(&held, bank, &A) &&
        borrow_vector(&held, in_source, "the vectors", VECTOR_FLOAT64,
                      stacked(count, adjoint ? A.rows : A.cols), &in) &&
        borrow_vector(&held, out_source, "the product", VECTOR_WRITABLE,
                      stacked(count, adjoint ? A.cols : A.rows), &out) &&
        call_begin(&call, &(call_settings){.observer = Py_None, .unprofiled = true}) &&
        call_end(&call, pauca_convolve(call.ctx, A.convolution, adjoint, count, in.data, out.data));
    loans_return(&held);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyObject *py_convolutional_encode(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *bank, *signal_source, *mask_source, *x_source, *result = NULL;
    Py_ssize_t count;
    double alpha;
    int positive;
    long long max_iter;
    pauca_convolutional_options options;
    pauca_convolutional_options_init(&options);
    call_settings settings = {0};
    if (!PyArg_ParseTuple(args, "O!Ond(pdLsO)(ii)OO", &PyTuple_Type, &bank, &signal_source, &count,
                          &alpha, &positive, &options.tol, &max_iter, &options.solver, &mask_source,
                          &settings.threads, &settings.device, &settings.observer, &x_source))
        return NULL;
    options.positive = positive;
    options.max_iter = max_iter;
    pauca_report *reports = create_reports(count);
    if (!reports)
        return NULL;

    loans held;
    held.count = 0;
    pauca_matrix A;
    vector signals, masks, x;
    library_call call;
    if (borrow_filter_bank(&held, bank, &A) &&
        borrow_vector(&held, signal_source, "signal", VECTOR_FLOAT64, stacked(count, A.rows),
                      &signals) &&
        borrow_vector(&held, mask_source, "mask", VECTOR_BOOL | VECTOR_OPTIONAL, signals.length,
                      &masks) &&
        borrow_vector(&held, x_source, "x", VECTOR_WRITABLE, stacked(count, A.cols), &x) &&
        call_begin(&call, &settings)) {
        options.masks = masks.data;
        pauca_status status = pauca_convolutional_encode(call.ctx, A.convolution, signals.data,
                                                         count, alpha, &options, x.data, reports);
        if (call_end(&call, status))
            result = report_columns(reports, count);
    }
    loans_return(&held);
    PyMem_Free(reports);
    return result;
}
