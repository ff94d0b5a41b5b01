/* The extension module pauca._native. It needs only Python's stable ABI and reads arrays through
 * the buffer protocol, so one build serves every later Python and any NumPy. */
#include "buffers.h"
#include "call.h"
#include "classify.h"
#include "convolution.h"
#include "eigen.h"
#include "fft.h"
#include "lasso.h"
#include "pursuit.h"
#include "ranks.h"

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
    {"last_tallies", py_last_tallies, METH_NOARGS,
     "last_tallies($module, /)\n--\n\n"
     "Of this thread's last successful Lasso: the engine's 'rounds'; the 'reads' of a dense X, in\n"
     "multiples of its size; the 'exchanges' with other ranks, and the 'bytes' in them."},
    {"meet", py_meet, METH_VARARGS, "Makes a collective call, unless a rank has failed."},
    {"readable_in_place", py_readable_in_place, METH_O,
     "Whether the library can read a dense matrix without a copy."},
    {"lasso", py_lasso, METH_VARARGS, "Fits one penalty to each response."},
    {"lasso_path", py_lasso_path, METH_VARARGS, "Fits a grid of penalties."},
    {"lasso_cv", py_lasso_cv, METH_VARARGS, "Chooses a penalty by cross-validation and fits it."},
    {"encode", py_encode, METH_VARARGS, "Codes each signal by a pursuit."},
    {"pursuit_path", py_pursuit_path, METH_VARARGS, "Gives every step of one pursuit."},
    {"bpdn", py_bpdn, METH_VARARGS, "Finds the least l1 norm within a residual bound."},
    {"convolve", py_convolve, METH_VARARGS, "Applies a bank of filters, or its adjoint."},
    {"convolutional_encode", py_convolutional_encode, METH_VARARGS, "Codes signals by filters."},
    {"classify", py_classify, METH_VARARGS, "Classifies samples by sparse representation."},
    {"set_fft", py_set_fft, METH_O, "Sets the function that computes the library's transforms."},
    {"pause_fft", py_pause_fft, METH_NOARGS, "Keeps transforms out of the way of a fork."},
    {"resume_fft", py_resume_fft, METH_O, "Lets them run again, in the parent or the child."},
    {"close_fft", py_close_fft, METH_NOARGS, "Ends the transforms of other threads, for exit."},
    {"eig", py_eig, METH_VARARGS, "Finds sparse eigenvectors of a pair of matrices."},
    {"eig_tighten", py_eig_tighten, METH_VARARGS, "Bounds their values closely."},
    {"pca", py_pca, METH_VARARGS, "Finds sparse principal components."},
    {"fda", py_fda, METH_VARARGS, "Finds sparse discriminants."},
    {"cca", py_cca, METH_VARARGS, "Finds sparse canonical pairs."},
    {NULL, NULL, 0, NULL},
};

static int add_constants(PyObject *module)
{
    static const struct {
        const char *name;
        int value;
    } constants[] = {
        {"CPU", PAUCA_CPU},
        {"CUDA", PAUCA_CUDA},
        {"CIRCULAR", PAUCA_CIRCULAR},
        {"ZERO", PAUCA_ZERO},
        {"MOST_DIMS", PAUCA_MOST_DIMS},
        {"OMP", PAUCA_OMP},
        {"LAR", PAUCA_LAR},
        {"LASSO_LARS", PAUCA_LASSO_LARS},
        {"THRESHOLD", PAUCA_THRESHOLD},
        {"END_NONZEROS", PAUCA_END_NONZEROS},
        {"END_EXHAUSTED", PAUCA_END_EXHAUSTED},
        {"END_STEPS", PAUCA_END_STEPS},
    };
    for (size_t k = 0; k < sizeof constants / sizeof *constants; k++)
        if (PyModule_AddIntConstant(module, constants[k].name, constants[k].value) < 0)
            return -1;
    return 0;
}

/* Python's slots hold functions as object pointers, which POSIX allows and ISO C does not. */
static PyModuleDef_Slot slots[] = {
    {Py_mod_exec, __extension__(void *) add_constants},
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
