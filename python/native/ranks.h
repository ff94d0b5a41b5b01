/* An mpi4py communicator as the library's ranks. */
#ifndef PAUCA_PYTHON_RANKS_H
#define PAUCA_PYTHON_RANKS_H

#include <Python.h>

#include "pauca.h"

typedef struct {
    pauca_ranks ranks;
    PyObject *comm, *in_place, *double_type, *byte_type; /* borrowed */
    char *parted; /* to be set when a call fails, which every rank then knows */
} python_ranks;

/* From Link, in _native.pyi. Returns false with an exception set. */
bool ranks_read(python_ranks *link, PyObject *tuple);

PyObject *py_meet(PyObject *module, PyObject *args);

#endif
