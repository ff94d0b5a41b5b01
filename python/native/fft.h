/* SciPy's FFT as the library's, so that the module links no FFTW, which is under the GPL. */
#ifndef PAUCA_PYTHON_FFT_H
#define PAUCA_PYTHON_FFT_H

#include <Python.h>

#include "pauca.h"

/* What the transforms of one call share. They may run on any of its threads. */
typedef struct {
    unsigned long caller;
    PyObject *error;      /* the first exception of a transform; guarded by the GIL */
    _Atomic bool refused; /* because the interpreter is exiting */
} python_fft;

void fft_attach(python_fft *fft, pauca_context *ctx);

/* Raises on the calling thread whatever made a transform fail, unless an exception is set. */
void fft_raise(python_fft *fft);

PyObject *py_set_fft(PyObject *module, PyObject *function);
PyObject *py_pause_fft(PyObject *module, PyObject *no_arguments);
PyObject *py_resume_fft(PyObject *module, PyObject *in_child);
PyObject *py_close_fft(PyObject *module, PyObject *no_arguments);

#endif
