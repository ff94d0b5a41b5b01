#include "call.h"

/* Names the capsules, and the last one's entry in its thread's dictionary. */
static const char CONTEXT[] = "pauca.context";

/* Waiting for the GIL can take milliseconds when other threads are busy, so it is done rarely. */
static const double SECONDS_BETWEEN_POLLS = 0.05;

static bool notify(PyObject *observer, const pauca_progress *progress)
{
    PyObject *result = PyObject_CallFunction(
        observer, "LLLddd", (long long)progress->done, (long long)progress->total,
        (long long)progress->iteration, progress->objective, progress->gap, progress->seconds);
    Py_XDECREF(result);
    return result != NULL;
}

static bool on_progress(const pauca_progress *progress, void *user)
{
    library_call *call = user;
    bool observed = call->settings.observer != Py_None;
    if (!call->raised &&
        (observed || progress->seconds - call->last_poll >= SECONDS_BETWEEN_POLLS)) {
        call->last_poll = progress->seconds;
        PyEval_RestoreThread(call->thread);
        call->raised = PyErr_Occurred() || PyErr_CheckSignals() < 0 ||
                       (observed && !notify(call->settings.observer, progress));
        call->thread = PyEval_SaveThread();
    }
    return !call->raised;
}

static void destroy_context(PyObject *owner)
{
    pauca_context_destroy(PyCapsule_GetPointer(owner, CONTEXT));
}

/* Each call has a context of its own, so an observer may call the library again. */
bool call_begin(library_call *call, const call_settings *settings)
{
    *call = (library_call){.ctx = pauca_context_create(), .settings = *settings};
    if (!call->ctx) {
        PyErr_NoMemory();
        return false;
    }
    call->owner = PyCapsule_New(call->ctx, CONTEXT, destroy_context);
    if (!call->owner) {
        pauca_context_destroy(call->ctx);
        return false;
    }
    pauca_context_set_threads(call->ctx, settings->threads);
    pauca_context_set_device(call->ctx, (pauca_device)settings->device);
    fft_attach(&call->fft, call->ctx);
    pauca_context_set_progress(call->ctx, on_progress, call);
    call->thread = PyEval_SaveThread();
    return true;
}

/* The thread keeps its last context, from which py_last_profile reads the timings. */
static bool remember(PyObject *owner)
{
    PyObject *locals = PyThreadState_GetDict();
    return !locals || PyDict_SetItemString(locals, CONTEXT, owner) == 0;
}

static PyObject *exception_for(pauca_status status)
{
    if (status == PAUCA_OUT_OF_MEMORY)
        return PyExc_MemoryError;
    if (status == PAUCA_CANCELLED) /* by another rank, or there would be an exception already */
        return PyExc_InterruptedError;
    return status == PAUCA_DEVICE_FAILED ? PyExc_RuntimeError : PyExc_ValueError;
}

bool call_end(library_call *call, pauca_status status)
{
    PyEval_RestoreThread(call->thread);
    if (status != PAUCA_OK && call->settings.failed)
        *call->settings.failed = 1;
    fft_raise(&call->fft);
    call->raised = PyErr_Occurred() != NULL; /* an operator may have raised too */
    if (status != PAUCA_OK && !call->raised)
        PyErr_Format(exception_for(status), "%s", pauca_context_error(call->ctx));
    bool ok =
        status == PAUCA_OK && !call->raised && (call->settings.unprofiled || remember(call->owner));
    Py_DECREF(call->owner);
    return ok;
}

static PyObject *last_figures(const char *(*read)(const pauca_context *, int, double *))
{
    PyObject *figures = PyDict_New();
    PyObject *locals = PyThreadState_GetDict();
    PyObject *owner = locals ? PyDict_GetItemString(locals, CONTEXT) : NULL;
    if (!figures || !owner)
        return figures;

    const pauca_context *ctx = PyCapsule_GetPointer(owner, CONTEXT);
    for (int k = 0; figures; k++) {
        double figure;
        const char *name = read(ctx, k, &figure);
        if (!name)
            break;
        PyObject *value = PyFloat_FromDouble(figure);
        if (!value || PyDict_SetItemString(figures, name, value) < 0)
            Py_CLEAR(figures);
        Py_XDECREF(value);
    }
    return figures;
}

PyObject *py_last_profile(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(no_arguments))
{
    return last_figures(pauca_context_phase);
}

PyObject *py_last_tallies(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(no_arguments))
{
    return last_figures(pauca_context_tally);
}
