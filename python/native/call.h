/* One call into the library: its context, the GIL, signals, progress and errors. */
#ifndef PAUCA_PYTHON_CALL_H
#define PAUCA_PYTHON_CALL_H

#include <Python.h>

#include "fft.h"
#include "pauca.h"

typedef struct {
    int threads;
    int device;         /* a pauca_device */
    PyObject *observer; /* borrowed; None, or called with every progress record */
    bool unprofiled;    /* leaves the profile of the last fit in place */
    char *failed;       /* NULL, or set to 1 if the library returns an error */
} call_settings;

typedef struct {
    pauca_context *ctx;
    call_settings settings;
    python_fft fft;
    PyObject *owner;       /* the capsule that destroys ctx */
    PyThreadState *thread; /* saved while the GIL is released */
    double last_poll;      /* when signals were last looked at, on the call's own clock */
    bool raised;           /* by the observer, a signal handler, an operator or a transform */
} library_call;

/* Makes call->ctx and releases the GIL, or returns false with an exception set. */
bool call_begin(library_call *call, const call_settings *settings);

/* Takes the GIL back. Returns false, with an exception set, if the call failed. */
bool call_end(library_call *call, pauca_status status);

PyObject *py_last_profile(PyObject *module, PyObject *no_arguments);
PyObject *py_last_tallies(PyObject *module, PyObject *no_arguments);

#endif
