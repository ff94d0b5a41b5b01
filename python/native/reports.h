/* The library's reports on fits, for Python. Functions that return NULL have set an exception. */
#ifndef PAUCA_PYTHON_REPORTS_H
#define PAUCA_PYTHON_REPORTS_H

#include <Python.h>

#include "pauca.h"

/* Initialised, and freed with PyMem_Free. */
pauca_report *create_reports(Py_ssize_t count);

/* The tuple (intercept, gap, iterations, converged), or a list of them. */
PyObject *from_report(const pauca_report *report);
PyObject *from_reports(const pauca_report *reports, Py_ssize_t count);

/* For batches, which may be long: bytearrays of the objectives, gaps, iterations and converged. */
PyObject *report_columns(const pauca_report *reports, Py_ssize_t count);

#endif
