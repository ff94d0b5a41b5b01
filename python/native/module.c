/* The extension module pauca._native. It needs only Python's stable ABI and reads arrays through
 * the buffer protocol, so one build serves every later Python and any NumPy. */
#include "buffers.h"
#include "call.h"
#include "lasso.h"
#include "pursuit.h"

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
    {"encode", py_encode, METH_VARARGS, "Codes each signal by a pursuit."},
    {"pursuit_path", py_pursuit_path, METH_VARARGS, "Gives every step of one pursuit."},
    {"bpdn", py_bpdn, METH_VARARGS, "Finds the least l1 norm within a residual bound."},
    {NULL, NULL, 0, NULL},
};

/* Python's slots hold functions as object pointers, which POSIX allows and ISO C does not. */
static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, __extension__(void *) add_pursuit_constants},
    {0, NULL},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, .m_name = "pauca._native", .m_doc = "The pauca library, over buffers.",
    .m_methods = methods,  .m_slots = slots,
};

PyMODINIT_FUNC PyInit__native(void)
{
    return PyModuleDef_Init(&definition);
}
