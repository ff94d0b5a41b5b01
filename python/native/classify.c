#include "classify.h"

#include "buffers.h"
#include "call.h"
#include "reports.h"

typedef struct {
    loans held, held_samples; /* one set has room for the description of one matrix */
    pauca_matrix training, samples;
    vector labels;
    long long classes;
    pauca_classify_options options;
    call_settings settings;
    pauca_classification results;
} problem;

static bool borrow_results(problem *p, PyObject *tuple)
{
    enum { OUTPUT = VECTOR_WRITABLE | VECTOR_OPTIONAL };
    int64_t count = p->samples.rows;
    PyObject *sources[4];
    vector predicted, residuals, codes, occlusions;
    if (!PyArg_ParseTuple(tuple, "OOOO", &sources[0], &sources[1], &sources[2], &sources[3]) ||
        !borrow_vector(&p->held, sources[0], "predicted", OUTPUT | VECTOR_INT64, count,
                       &predicted) ||
        !borrow_vector(&p->held, sources[1], "residuals", OUTPUT, stacked(count, p->classes),
                       &residuals) ||
        !borrow_vector(&p->held, sources[2], "codes", OUTPUT, stacked(count, p->training.rows),
                       &codes) ||
        !borrow_vector(&p->held, sources[3], "occlusions", OUTPUT, stacked(count, p->training.cols),
                       &occlusions))
        return false;
    p->results.predicted = predicted.data;
    p->results.residuals = residuals.data;
    p->results.codes = codes.data;
    p->results.occlusions = occlusions.data;
    p->results.reports = create_reports(count);
    return p->results.reports != NULL;
}

/* The caller returns the loans and frees the reports, whether this succeeds or not. */
static bool read_problem(problem *p, PyObject *args)
{
    p->held.count = p->held_samples.count = 0;
    p->settings = (call_settings){.observer = Py_None};
    pauca_classify_options_init(&p->options);
    pauca_classification_init(&p->results);
    PyObject *training, *labels, *samples, *results;
    int occlusion;
    long long max_iter;
    if (!PyArg_ParseTuple(args, "OOLO(dpdL)(ii)O!|O", &training, &labels, &p->classes, &samples,
                          &p->options.alpha, &occlusion, &p->options.tol, &max_iter,
                          &p->settings.threads, &p->settings.device, &PyTuple_Type, &results,
                          &p->settings.observer))
        return false;
    p->options.occlusion = occlusion;
    p->options.max_iter = max_iter;
    return borrow_matrix(&p->held, training, &p->training) &&
           borrow_vector(&p->held, labels, "labels", VECTOR_INT64, p->training.rows, &p->labels) &&
           borrow_matrix(&p->held_samples, samples, &p->samples) && borrow_results(p, results);
}

PyObject *py_classify(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *result = NULL;
    problem p;
    library_call call;
    if (read_problem(&p, args) && call_begin(&call, &p.settings)) {
        pauca_status status = pauca_classify(call.ctx, &p.training, p.labels.data, p.classes,
                                             &p.samples, &p.options, &p.results);
        if (call_end(&call, status))
            result = report_columns(p.results.reports, p.samples.rows);
    }
    loans_return(&p.held);
    loans_return(&p.held_samples);
    PyMem_Free(p.results.reports);
    return result;
}
