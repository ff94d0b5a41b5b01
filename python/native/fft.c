#include "fft.h"

#include <stdatomic.h>
#include <time.h>

/* Takes (inverse, shape, values, spectra). pauca/_fft.py sets it when the package is imported. */
static PyObject *transformer;

/* ---- The gate ------------------------------------------------------------------------------ */

/* A child that is forked during another thread's transform can inherit a held lock, and a thread
 * that asks for the GIL after the interpreter has gone crashes. So both wait for the transforms
 * that are running, and keep others from starting. */
static atomic_int running, forks;
static _Thread_local int running_here; /* a signal handler may fork inside a transform */
static atomic_ulong exiting_thread;

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

static void enter(void)
{
    for (running++; forks > 0 && running_here == 0; running++) {
        running--;
        nap();
    }
    running_here++;
}

static void leave(void)
{
    running_here--;
    running--;
}

static void wait_for_other_threads(void)
{
    PyThreadState *thread = PyEval_SaveThread();
    while (running > running_here)
        nap();
    PyEval_RestoreThread(thread);
}

PyObject *py_pause_fft(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(no_arguments))
{
    forks++;
    wait_for_other_threads();
    Py_RETURN_NONE;
}

PyObject *py_resume_fft(PyObject *Py_UNUSED(module), PyObject *in_child)
{
    if (in_child == Py_True) {
        running = running_here;
        forks = 0;
    } else {
        forks--;
    }
    Py_RETURN_NONE;
}

PyObject *py_close_fft(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(no_arguments))
{
    exiting_thread = PyThread_get_thread_ident();
    wait_for_other_threads();
    Py_RETURN_NONE;
}

/* ---- Transforms ---------------------------------------------------------------------------- */

static PyObject *view_of(double *array, int64_t length)
{
    return PyMemoryView_FromMemory((char *)array, length * (Py_ssize_t)sizeof *array, PyBUF_WRITE);
}

static bool call_transformer(bool inverse, int dims, const int64_t *shape, int64_t count,
                             double *values, double *spectra)
{
    static const char *const formats[PAUCA_MOST_DIMS] = {"(LL)", "(LLL)", "(LLLL)"};
    long long lengths[PAUCA_MOST_DIMS] = {0};
    int64_t lines = count, last = shape[dims - 1];
    for (int axis = 0; axis < dims; axis++) {
        lengths[axis] = shape[axis];
        lines *= axis < dims - 1 ? shape[axis] : 1;
    }
    PyObject *result = PyObject_CallFunction(
        transformer, "ONNN", inverse ? Py_True : Py_False,
        Py_BuildValue(formats[dims - 1], (long long)count, lengths[0], lengths[1], lengths[2]),
        view_of(values, lines * last), view_of(spectra, lines * 2 * (last / 2 + 1)));
    Py_XDECREF(result);
    return result != NULL;
}

/* The frames of a traceback would keep views of arrays that the library is about to free. */
static void keep_exception(python_fft *fft)
{
    PyObject *type, *error, *traceback;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    PyException_SetTraceback(error, Py_None);
    PyException_SetContext(error, NULL);
    PyException_SetCause(error, NULL);
    if (!fft->error)
        fft->error = Py_NewRef(error);
    Py_DECREF(type);
    Py_DECREF(error);
    Py_XDECREF(traceback);
}

static bool transform(void *user, bool inverse, int dims, const int64_t *shape, int64_t count,
                      double *in, double *out)
{
    python_fft *fft = user;
    enter();
    bool ok = !exiting_thread || exiting_thread == fft->caller;
    if (ok) {
        PyGILState_STATE state = PyGILState_Ensure();
        ok = !fft->error && !PyErr_Occurred();
        if (ok && !call_transformer(inverse, dims, shape, count, inverse ? out : in,
                                    inverse ? in : out)) {
            keep_exception(fft);
            ok = false;
        }
        PyGILState_Release(state);
    } else {
        fft->refused = true;
    }
    leave();
    return ok;
}

void fft_attach(python_fft *fft, pauca_context *ctx)
{
    *fft = (python_fft){.caller = PyThread_get_thread_ident()};
    pauca_context_set_fft(ctx, transform, fft);
}

void fft_raise(python_fft *fft)
{
    if (fft->error && !PyErr_Occurred())
        PyErr_SetObject((PyObject *)Py_TYPE(fft->error), fft->error);
    if (fft->refused && !PyErr_Occurred())
        PyErr_SetNone(PyExc_SystemExit); /* which ends a daemon thread quietly */
    Py_CLEAR(fft->error);
}

PyObject *py_set_fft(PyObject *Py_UNUSED(module), PyObject *function)
{
    PyObject *previous = transformer;
    transformer = Py_NewRef(function);
    Py_XDECREF(previous);
    Py_RETURN_NONE;
}
