#include "lasso.h"

#include "buffers.h"
#include "call.h"
#include "ranks.h"
#include "reports.h"

/* ---- Arguments ----------------------------------------------------------------------------- */

typedef struct {
    loans held;
    pauca_matrix X;
    python_ranks link;
    int64_t cols; /* of the whole, if X is sharded */
    const double *y;
    pauca_lasso_options options;
    call_settings settings;
} problem;

static bool read_options(problem *p, PyObject *tuple, int64_t responses)
{
    pauca_lasso_options *options = &p->options;
    pauca_lasso_options_init(options);
    int fit_intercept, standardize, positive;
    long long max_iter;
    PyObject *weight_source, *factor_source, *start_source;
    vector weights, factors, start;
    if (!PyArg_ParseTuple(tuple, "dpppdLsOOO(ii)", &options->l1_ratio, &fit_intercept, &standardize,
                          &positive, &options->tol, &max_iter, &options->solver, &weight_source,
                          &factor_source, &start_source, &p->settings.threads,
                          &p->settings.device) ||
        !borrow_vector(&p->held, weight_source, "sample_weight", VECTOR_OPTIONAL, p->X.rows,
                       &weights) ||
        !borrow_vector(&p->held, factor_source, "penalty_factor", VECTOR_OPTIONAL, p->cols,
                       &factors) ||
        !borrow_vector(&p->held, start_source, "start", VECTOR_OPTIONAL,
                       stacked(responses, p->cols), &start))
        return false;
    options->fit_intercept = fit_intercept;
    options->standardize = standardize;
    options->positive = positive;
    options->max_iter = max_iter;
    options->sample_weight = weights.data;
    options->penalty_factor = factors.data;
    options->start = start.data;
    return true;
}

/* What borrow_matrix takes, or ShardedMatrix, in _native.pyi. */
static bool read_matrix(problem *p, PyObject *source)
{
    enum { SHARDED_PARTS = 3 };
    PyObject *link = NULL;
    int by_rows = 0;
    long long cols = 0;
    if (PyTuple_Check(source) && PyTuple_Size(source) == SHARDED_PARTS &&
        !(PyArg_ParseTuple(source, "OO!(pL)", &source, &PyTuple_Type, &link, &by_rows, &cols) &&
          ranks_read(&p->link, link)))
        return false;
    if (!borrow_matrix(&p->held, source, &p->X))
        return false;
    p->cols = link ? cols : p->X.cols;
    if (link) {
        p->X = pauca_sharded(p->X, &p->link.ranks, by_rows ? PAUCA_BY_ROWS : PAUCA_BY_COLUMNS);
        p->settings.failed = p->link.parted;
    }
    return true;
}

/* The caller returns p->held, whether this succeeds or not. */
static bool read_problem(problem *p, PyObject *tuple, int64_t responses)
{
    p->held.count = 0;
    p->settings = (call_settings){0};
    PyObject *matrix_source, *y_source, *options;
    vector y;
    if (!PyArg_ParseTuple(tuple, "OOO!O", &matrix_source, &y_source, &PyTuple_Type, &options,
                          &p->settings.observer) ||
        !read_matrix(p, matrix_source) ||
        !borrow_vector(&p->held, y_source, "y", VECTOR_FLOAT64, stacked(responses, p->X.rows), &y))
        return false;
    p->y = y.data;
    return read_options(p, options, responses);
}

static bool borrow_coef(problem *p, PyObject *source, int64_t responses, vector *coef)
{
    return borrow_vector(&p->held, source, "coef", VECTOR_WRITABLE, stacked(responses, p->cols),
                         coef);
}

static bool read_grid(loans *held, PyObject *tuple, pauca_grid *grid)
{
    pauca_grid_init(grid);
    long long count;
    PyObject *source;
    vector alphas;
    if (!PyArg_ParseTuple(tuple, "LOd", &count, &source, &grid->eps) ||
        !borrow_vector(held, source, "alphas", VECTOR_OPTIONAL, ANY_LENGTH, &alphas))
        return false;
    grid->alphas = alphas.data;
    grid->count = source == Py_None ? count : alphas.length;
    return true;
}

/* The training or the test rows of every fold. The library is not told how long the list is. */
static bool read_row_lists(loans *held, PyObject *tuple, int64_t folds, const int64_t **starts,
                           const int64_t **rows)
{
    PyObject *start_source, *row_source;
    vector offsets, list;
    if (!PyArg_ParseTuple(tuple, "OO", &start_source, &row_source) ||
        !borrow_vector(held, start_source, "cv", VECTOR_INT64, ANY_LENGTH, &offsets) ||
        !borrow_vector(held, row_source, "cv", VECTOR_INT64, ANY_LENGTH, &list))
        return false;
    *starts = offsets.data;
    *rows = list.data;
    bool valid = offsets.length - 1 == folds;
    for (int64_t k = 0; valid && k <= folds; k++)
        valid = (*starts)[k] >= 0 && (*starts)[k] <= list.length;
    if (!valid)
        PyErr_SetString(PyExc_ValueError, "the offsets of cv's folds do not match their rows");
    return valid;
}

static bool read_cv_options(loans *held, PyObject *tuple, pauca_cv_options *cv)
{
    pauca_cv_options_init(cv);
    int one_standard_error;
    long long folds;
    PyObject *ratio_source, *train, *test;
    vector ratios;
    if (!PyArg_ParseTuple(tuple, "pOLOO", &one_standard_error, &ratio_source, &folds, &train,
                          &test) ||
        !borrow_vector(held, ratio_source, "l1_ratio", VECTOR_FLOAT64, ANY_LENGTH, &ratios))
        return false;
    cv->rule = one_standard_error ? PAUCA_RULE_1SE : PAUCA_RULE_MIN;
    cv->l1_ratios = ratios.data;
    cv->l1_ratio_count = ratios.length;
    cv->folds = folds;
    cv->shuffle = false;
    return train == Py_None ||
           (read_row_lists(held, train, folds, &cv->train_starts, &cv->train_rows) &&
            read_row_lists(held, test, folds, &cv->test_starts, &cv->test_rows));
}

/* ---- Results ------------------------------------------------------------------------------- */

static PyObject *from_path(const pauca_path *path)
{
    int64_t count = path->count, stored = path->starts[count];
    return Py_BuildValue("NNNNNNN", COPY_OF(path->alphas, count), COPY_OF(path->gaps, count),
                         COPY_OF(path->iterations, count), COPY_OF(path->converged, count),
                         COPY_OF(path->starts, count + 1), COPY_OF(path->indices, stored),
                         COPY_OF(path->values, stored));
}

static PyObject *from_cv(const pauca_cv *cv, const pauca_report *report)
{
    int64_t penalties = cv->ratios * cv->count;
    return Py_BuildValue("NNNddOLd", from_report(report), COPY_OF(cv->alphas, penalties),
                         COPY_OF(cv->errors, penalties * cv->folds), cv->l1_ratio, cv->alpha,
                         cv->at_edge ? Py_True : Py_False, (long long)cv->unconverged,
                         cv->worst_gap);
}

/* ---- Entry points -------------------------------------------------------------------------- */

PyObject *py_lasso(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *problem_tuple, *coef_source, *result = NULL;
    Py_ssize_t responses;
    double alpha;
    if (!PyArg_ParseTuple(args, "O!ndO", &PyTuple_Type, &problem_tuple, &responses, &alpha,
                          &coef_source))
        return NULL;
    pauca_report *reports = create_reports(responses);
    if (!reports)
        return NULL;

    problem p;
    vector coef;
    library_call call;
    if (read_problem(&p, problem_tuple, responses) &&
        borrow_coef(&p, coef_source, responses, &coef) && call_begin(&call, &p.settings)) {
        pauca_status status = pauca_lasso_multi(call.ctx, &p.X, p.y, responses, alpha, &p.options,
                                                coef.data, reports);
        if (call_end(&call, status))
            result = from_reports(reports, responses);
    }
    loans_return(&p.held);
    PyMem_Free(reports);
    return result;
}

PyObject *py_lasso_path(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *problem_tuple, *grid_tuple, *result = NULL;
    if (!PyArg_ParseTuple(args, "O!O!", &PyTuple_Type, &problem_tuple, &PyTuple_Type, &grid_tuple))
        return NULL;

    problem p;
    pauca_grid grid;
    library_call call;
    if (read_problem(&p, problem_tuple, 1) && read_grid(&p.held, grid_tuple, &grid) &&
        call_begin(&call, &p.settings)) {
        pauca_path *path;
        if (call_end(&call, pauca_lasso_path(call.ctx, &p.X, p.y, &grid, &p.options, &path)))
            result = from_path(path);
        pauca_path_destroy(path);
    }
    loans_return(&p.held);
    return result;
}

PyObject *py_lasso_cv(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *problem_tuple, *grid_tuple, *cv_tuple, *coef_source, *result = NULL;
    if (!PyArg_ParseTuple(args, "O!O!O!O", &PyTuple_Type, &problem_tuple, &PyTuple_Type,
                          &grid_tuple, &PyTuple_Type, &cv_tuple, &coef_source))
        return NULL;

    problem p;
    pauca_grid grid;
    pauca_cv_options cv_options;
    vector coef;
    library_call call;
    if (read_problem(&p, problem_tuple, 1) && read_grid(&p.held, grid_tuple, &grid) &&
        read_cv_options(&p.held, cv_tuple, &cv_options) && borrow_coef(&p, coef_source, 1, &coef) &&
        call_begin(&call, &p.settings)) {
        pauca_report report;
        pauca_report_init(&report);
        pauca_cv *cv;
        pauca_status status = pauca_lasso_cv(call.ctx, &p.X, p.y, &grid, &cv_options, &p.options,
                                             coef.data, &report, &cv);
        if (call_end(&call, status))
            result = from_cv(cv, &report);
        pauca_cv_destroy(cv);
    }
    loans_return(&p.held);
    return result;
}
