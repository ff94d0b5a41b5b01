/* The pursuits' entry points. pauca/_native.pyi gives their arguments and results. */
#ifndef PAUCA_PYTHON_PURSUIT_H
#define PAUCA_PYTHON_PURSUIT_H

#include <Python.h>

PyObject *py_encode(PyObject *module, PyObject *args);
PyObject *py_pursuit_path(PyObject *module, PyObject *args);
PyObject *py_bpdn(PyObject *module, PyObject *args);

#endif
