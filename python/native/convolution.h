/* Convolution's entry points. pauca/_native.pyi gives their arguments and results. */
#ifndef PAUCA_PYTHON_CONVOLUTION_H
#define PAUCA_PYTHON_CONVOLUTION_H

#include <Python.h>

PyObject *py_convolve(PyObject *module, PyObject *args);
PyObject *py_convolutional_encode(PyObject *module, PyObject *args);

#endif
