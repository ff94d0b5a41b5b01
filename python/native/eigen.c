#define PY_SSIZE_T_CLEAN
#include "eigen.h"

#include "buffers.h"
#include "call.h"

/* Each matrix has loans of its own, which have room for one operator. */
typedef struct {
    loans held, held_second;
    pauca_matrix first, second;
    PyObject *other; /* borrowed: the second matrix, the labels or None */
    pauca_eig_options options;
    int threads;
    PyObject *observer;
} problem;

/* The caller releases p, whether this succeeds or not. */
static bool read_problem(problem *p, PyObject *args)
{
    p->held.count = p->held_second.count = 0;
    pauca_eig_options *o = &p->options;
    pauca_eig_options_init(o);
    PyObject *matrix_source, *sweep_source, *start_source;
    long long nonzeros, y_nonzeros, components, random_indices, swap_indices, max_work;
    unsigned long long seed;
    int positive, tight_bounds, standardize, largest, check_definite;
    vector sweep, start;
    if (!PyArg_ParseTuple(args, "OO(LLOLss(LL)LKpppdppOi)O", &matrix_source, &p->other, &nonzeros,
                          &y_nonzeros, &sweep_source, &components, &o->method, &o->surrogate,
                          &random_indices, &swap_indices, &max_work, &seed, &positive,
                          &tight_bounds, &standardize, &o->ridge, &largest, &check_definite,
                          &start_source, &p->threads, &p->observer) ||
        !borrow_matrix(&p->held, matrix_source, &p->first) ||
        !borrow_vector(&p->held, sweep_source, "n_nonzero", VECTOR_INT64 | VECTOR_OPTIONAL,
                       ANY_LENGTH, &sweep) ||
        !borrow_vector(&p->held, start_source, "x0", VECTOR_OPTIONAL, p->first.cols, &start))
        return false;
    o->nonzeros = nonzeros;
    o->y_nonzeros = y_nonzeros;
    o->sweep = sweep.data;
    o->sweep_count = sweep.length;
    o->components = components;
    o->random_indices = random_indices;
    o->swap_indices = swap_indices;
    o->max_work = max_work;
    o->seed = seed;
    o->positive = positive;
    o->tight_bounds = tight_bounds;
    o->standardize = standardize;
    o->largest = largest;
    o->check_definite = check_definite;
    o->start = start.data;
    return true;
}

static bool borrow_second(problem *p)
{
    return p->other == Py_None || borrow_matrix(&p->held_second, p->other, &p->second);
}

static const pauca_matrix *second_of(const problem *p)
{
    return p->other == Py_None ? NULL : &p->second;
}

static PyObject *release(problem *p, PyObject *result)
{
    loans_return(&p->held);
    loans_return(&p->held_second);
    return result;
}

/* Ends the call, and converts and destroys its result. */
static PyObject *finish(library_call *call, pauca_status status, pauca_eigenvectors *v)
{
    if (!call_end(call, status)) {
        pauca_eigenvectors_destroy(v);
        return NULL;
    }
    int64_t stored = v->starts[v->count];
    int64_t measured = v->means ? v->variables : 0;
    PyObject *result = Py_BuildValue(
        "LdKdNNNNNNNNNNN", (long long)v->variables, v->ridge, (unsigned long long)v->checksum,
        v->total_variance, COPY_OF(v->starts, v->count + 1), COPY_OF(v->indices, stored),
        COPY_OF(v->values, stored), COPY_OF(v->objectives, v->count), COPY_OF(v->bounds, v->count),
        COPY_OF(v->optimal, v->count), COPY_OF(v->explained, v->explained ? v->count : 0),
        COPY_OF(v->means, measured), COPY_OF(v->scales, measured),
        COPY_OF(v->class_weights, v->classes * v->variables),
        COPY_OF(v->class_intercepts, v->classes));
    pauca_eigenvectors_destroy(v);
    return result;
}

typedef pauca_status (*two_matrix_fn)(pauca_context *, const pauca_matrix *, const pauca_matrix *,
                                      const pauca_eig_options *, pauca_eigenvectors **);

static PyObject *call_with_two(two_matrix_fn function, PyObject *args)
{
    problem p;
    library_call call;
    if (!read_problem(&p, args) || !borrow_second(&p) ||
        !call_begin(&call, &(call_settings){.threads = p.threads, .observer = p.observer}))
        return release(&p, NULL);
    pauca_eigenvectors *vectors = NULL;
    pauca_status status = function(call.ctx, &p.first, second_of(&p), &p.options, &vectors);
    return release(&p, finish(&call, status, vectors));
}

PyObject *py_eig(PyObject *Py_UNUSED(module), PyObject *args)
{
    return call_with_two(pauca_eig, args);
}

PyObject *py_cca(PyObject *Py_UNUSED(module), PyObject *args)
{
    return call_with_two(pauca_cca, args);
}

PyObject *py_pca(PyObject *Py_UNUSED(module), PyObject *args)
{
    problem p;
    library_call call;
    if (!read_problem(&p, args) ||
        !call_begin(&call, &(call_settings){.threads = p.threads, .observer = p.observer}))
        return release(&p, NULL);
    pauca_eigenvectors *vectors = NULL;
    pauca_status status = pauca_pca(call.ctx, &p.first, &p.options, &vectors);
    return release(&p, finish(&call, status, vectors));
}

PyObject *py_fda(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *problem_tuple;
    long long classes;
    if (!PyArg_ParseTuple(args, "O!L", &PyTuple_Type, &problem_tuple, &classes))
        return NULL;
    problem p;
    vector labels;
    library_call call;
    if (!read_problem(&p, problem_tuple) ||
        !borrow_vector(&p.held, p.other, "y", VECTOR_INT64, p.first.rows, &labels) ||
        !call_begin(&call, &(call_settings){.threads = p.threads, .observer = p.observer}))
        return release(&p, NULL);
    pauca_eigenvectors *vectors = NULL;
    pauca_status status = pauca_fda(call.ctx, &p.first, labels.data, classes, &p.options, &vectors);
    return release(&p, finish(&call, status, vectors));
}

PyObject *py_eig_tighten(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *problem_tuple, *objective_source, *bound_source;
    unsigned long long checksum;
    const char *optimal;
    Py_ssize_t count;
    if (!PyArg_ParseTuple(args, "O!KOOy#", &PyTuple_Type, &problem_tuple, &checksum,
                          &objective_source, &bound_source, &optimal, &count))
        return NULL;
    problem p;
    vector objectives, bounds;
    library_call call;
    if (!read_problem(&p, problem_tuple) || !borrow_second(&p) ||
        !borrow_vector(&p.held, objective_source, "values", VECTOR_FLOAT64, count, &objectives) ||
        !borrow_vector(&p.held, bound_source, "bounds", VECTOR_WRITABLE, count, &bounds) ||
        !call_begin(&call, &(call_settings){.threads = p.threads, .observer = p.observer}))
        return release(&p, NULL);
    pauca_eigenvectors vectors = {.count = count,
                                  .objectives = objectives.data,
                                  .bounds = bounds.data,
                                  .optimal = (bool *)optimal,
                                  .checksum = checksum};
    pauca_status status =
        pauca_eig_tighten(call.ctx, &p.first, second_of(&p), &p.options, &vectors);
    return release(&p, call_end(&call, status) ? Py_NewRef(Py_None) : NULL);
}
