/* The classifier's entry point. pauca/_native.pyi gives its arguments and results. */
#ifndef PAUCA_PYTHON_CLASSIFY_H
#define PAUCA_PYTHON_CLASSIFY_H

#include <Python.h>

PyObject *py_classify(PyObject *module, PyObject *args);

#endif
