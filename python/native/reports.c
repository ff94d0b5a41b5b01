#include "reports.h"

#include <stddef.h>
#include <string.h>

pauca_report *create_reports(Py_ssize_t count)
{
    pauca_report *reports = PyMem_Calloc((size_t)count, sizeof *reports);
    if (!reports)
        PyErr_NoMemory();
    for (Py_ssize_t k = 0; reports && k < count; k++)
        pauca_report_init(&reports[k]);
    return reports;
}

PyObject *from_report(const pauca_report *report)
{
    return Py_BuildValue("ddLO", report->intercept, report->gap, (long long)report->iterations,
                         report->converged ? Py_True : Py_False);
}

PyObject *from_reports(const pauca_report *reports, Py_ssize_t count)
{
    PyObject *list = PyList_New(count);
    for (Py_ssize_t k = 0; list && k < count; k++) {
        PyObject *item = from_report(&reports[k]);
        if (!item || PyList_SetItem(list, k, item) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *column(const pauca_report *reports, Py_ssize_t count, size_t offset, size_t size)
{
    PyObject *values = PyByteArray_FromStringAndSize(NULL, count * (Py_ssize_t)size);
    char *bytes = values ? PyByteArray_AsString(values) : NULL;
    for (Py_ssize_t k = 0; bytes && k < count; k++)
        memcpy(bytes + (size_t)k * size, (const char *)&reports[k] + offset, size);
    return values;
}

PyObject *report_columns(const pauca_report *reports, Py_ssize_t count)
{
#define COLUMN(field) column(reports, count, offsetof(pauca_report, field), sizeof reports->field)
    return Py_BuildValue("NNNN", COLUMN(objective), COLUMN(gap), COLUMN(iterations),
                         COLUMN(converged));
#undef COLUMN
}
