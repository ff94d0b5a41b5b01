/* The extension module pauca._native. It needs only Python's stable ABI and reads arrays through
 * the buffer protocol, so one build serves every later Python and any NumPy. */
#include "buffers.h"
#include "call.h"
#include "lasso.h"

static PyObject *py_version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(no_arguments))
{
    return PyUnicode_FromString(pauca_version());
}

static PyObject *py_kernels(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(no_arguments))
{
    return PyUnicode_FromString(pauca_kernels());
}

static PyMethodDef methods[] = {
    {"version", py_version, METH_NOARGS, "The version of the library."},
    {"kernels", py_kernels, METH_NOARGS,
     "kernels($module, /)\n--\n\n"
     "The vector kernels in use: 'portable', 'avx2', 'avx512' or 'neon'."},
    {"last_profile", py_last_profile, METH_NOARGS,
     "last_profile($module, /)\n--\n\n"
     "The seconds that this thread's last successful fit or path spent in each phase, by name."},
    {"readable_in_place", py_readable_in_place, METH_O,
     "Whether the library can read a dense matrix without a copy."},
    {"lasso", py_lasso, METH_VARARGS, "Fits one penalty to each response."},
    {"lasso_path", py_lasso_path, METH_VARARGS, "Fits a grid of penalties."},
    {"lasso_cv", py_lasso_cv, METH_VARARGS, "Chooses a penalty by cross-validation and fits it."},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "pauca._native",
    .m_doc = "The pauca library, over buffers.",
    .m_methods = methods,
};

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
