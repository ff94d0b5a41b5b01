/* The exchanges call mpi4py directly. In a Python frame a signal handler could raise, just before
 * or just after the collective, and the ranks would no longer know whether they are in step. */
#include "ranks.h"

#include "call.h"

/* A rank whose observer has raised must still tell the others, so its exception is set aside. */
typedef struct {
    PyGILState_STATE state;
    PyObject *type, *value, *traceback;
} interlude;

static interlude begin_exchange(void)
{
    interlude saved = {.state = PyGILState_Ensure()};
    PyErr_Fetch(&saved.type, &saved.value, &saved.traceback);
    return saved;
}

static bool end_exchange(interlude saved, PyObject *result)
{
    Py_XDECREF(result);
    if (saved.type)
        PyErr_Restore(saved.type, saved.value, saved.traceback);
    PyGILState_Release(saved.state);
    return result != NULL;
}

static bool sum(void *user, double *values, int length)
{
    const python_ranks *link = user;
    interlude saved = begin_exchange();
    PyObject *view =
        PyMemoryView_FromMemory((char *)values, length * (Py_ssize_t)sizeof *values, PyBUF_WRITE);
    return end_exchange(saved, PyObject_CallMethod(link->comm, "Allreduce", "O[NO]", link->in_place,
                                                   view, link->double_type));
}

static PyObject *list_of(const int *values, int count)
{
    PyObject *list = PyList_New(count);
    for (int k = 0; list && k < count; k++) {
        PyObject *value = PyLong_FromLong(values[k]);
        if (!value || PyList_SetItem(list, k, value) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static bool gather(void *user, void *buffer, const int *lengths, const int *offsets)
{
    const python_ranks *link = user;
    int count = link->ranks.count;
    interlude saved = begin_exchange();
    PyObject *view =
        PyMemoryView_FromMemory(buffer, offsets[count - 1] + lengths[count - 1], PyBUF_WRITE);
    return end_exchange(saved, PyObject_CallMethod(link->comm, "Allgatherv", "O[NNNO]",
                                                   link->in_place, view, list_of(lengths, count),
                                                   list_of(offsets, count), link->byte_type));
}

bool ranks_read(python_ranks *link, PyObject *tuple)
{
    PyObject *flag;
    pauca_ranks_init(&link->ranks);
    link->ranks.sum = sum;
    link->ranks.gather = gather;
    link->ranks.user = link;
    if (!PyArg_Parse(tuple, "(iiOOOOY)", &link->ranks.rank, &link->ranks.count, &link->comm,
                     &link->in_place, &link->double_type, &link->byte_type, &flag))
        return false;
    link->parted = PyByteArray_AsString(flag);
    if (PyByteArray_Size(flag) != 1)
        PyErr_SetString(PyExc_ValueError, "the link's flag must be one byte");
    return !PyErr_Occurred();
}

PyObject *py_meet(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *tuple, *collective, *value;
    python_ranks link;
    library_call call;
    if (!PyArg_ParseTuple(args, "O!OO", &PyTuple_Type, &tuple, &collective, &value) ||
        !ranks_read(&link, tuple) ||
        !call_begin(&call, &(call_settings){
                               .observer = Py_None, .unprofiled = true, .failed = link.parted}))
        return NULL;
    pauca_status own = collective == Py_None ? PAUCA_CANCELLED : PAUCA_OK;
    return call_end(&call, pauca_agree(call.ctx, &link.ranks, own, "an exception was raised"))
               ? PyObject_CallFunctionObjArgs(collective, value, NULL)
               : NULL;
}
