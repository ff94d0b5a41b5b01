/* The entry points for sparse eigenvectors. pauca/_native.pyi gives their arguments and results. */
#ifndef PAUCA_PYTHON_EIGEN_H
#define PAUCA_PYTHON_EIGEN_H

#include <Python.h>

PyObject *py_eig(PyObject *module, PyObject *args);
PyObject *py_eig_tighten(PyObject *module, PyObject *args);
PyObject *py_pca(PyObject *module, PyObject *args);
PyObject *py_fda(PyObject *module, PyObject *args);
PyObject *py_cca(PyObject *module, PyObject *args);

#endif
