/* The Lasso's entry points. pauca/_native.pyi gives their arguments and results. */
#ifndef PAUCA_PYTHON_LASSO_H
#define PAUCA_PYTHON_LASSO_H

#include <Python.h>

PyObject *py_lasso(PyObject *module, PyObject *args);
PyObject *py_lasso_path(PyObject *module, PyObject *args);
PyObject *py_lasso_cv(PyObject *module, PyObject *args);

#endif
