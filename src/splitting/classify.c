/* Classification by sparse representation (Wright, Yang, Ganesh, Sastry and Ma, 2009).
 *
 * The codes are Lasso solutions on [A I]. The processor finds them with the engine, since few atoms
 * are active. A device runs DL-ADMM on a whole wave of samples, as matrix products. */
#include <inttypes.h>
#include <stdio.h>

#include "core/threads.h"
#include "lasso/solvers.h"
#include "matrix/dense.h"
#include "matrix/gram_parent.h"

enum { MOST_GRAM_ATOMS = 4096, DEVICE_WAVE_ELEMENTS = 1 << 24 };

typedef struct {
    pc_request request;         /* its X is the training matrix transposed */
    pauca_matrix given_samples; /* transposed too */
    pauca_classify_options options;
    pauca_classification results;
    const int64_t *labels;
    int64_t classes, atoms, count, wave;

    pc_source source, samples;
    void *repacked;
    pc_design sample_reader;
    pc_problem problem;
    pc_gram gram;
    pc_gram_parent whole;
} classify_call;

static bool read_sample(classify_call *call, int64_t index, double *y, pc_response *response)
{
    char name[40];
    (void)snprintf(name, sizeof name, "sample %" PRId64, index);
    call->sample_reader.storage->read(&call->sample_reader, index, y);
    bool ok = pc_response_read(response, &call->problem, y, name);
    response->unit = 1; /* the problem is stated for unit samples */
    return ok;
}

/* The root of twice the least that |r - e|^2 / 2 + alpha |e|_1 can be, which is Huber's loss. The
 * published rule takes the e of the whole fit for every class, and errs more often. */
static double misfit(const classify_call *call, const double *r)
{
    double bound = call->options.occlusion ? call->options.alpha : INFINITY;
    double sums[8] = {0};
    int64_t n = call->source.n;
    for (int64_t first = 0; first < n; first += 8) {
        for (int64_t k = 0; k < (first + 8 <= n ? 8 : n - first); k++) {
            double kept = min_real(fabs(r[first + k]), bound);
            sums[k] += kept * (2 * fabs(r[first + k]) - kept);
        }
    }
    return sqrt(pc_sum(8, sums));
}

static int64_t class_of(const classify_call *call, int64_t column)
{
    return column < call->atoms ? call->labels[column] : -1;
}

/* `r` has room for a vector and a value for each class. */
static void decide(const classify_call *call, int64_t index, const pc_response *response,
                   const pc_point *code, double *r)
{
    const pc_design *design = &call->problem.design;
    double *residuals = r + design->step;
    pc_subset used = {.design = design};
    if (pc_subset_select(&used, code->columns, code->count)) {
        for (int64_t c = 0; c < call->classes; c++)
            residuals[c] = -1;
        for (int64_t first = 0; first < code->count; first++) {
            int64_t c = class_of(call, code->columns[first]);
            if (c < 0 || residuals[c] >= 0)
                continue;
            COPY(r, response->y, design->n + 1);
            for (int64_t k = first; k < code->count; k++)
                if (class_of(call, code->columns[k]) == c)
                    design->storage->axpy(&used, k, -code->values[k], r);
            residuals[c] = misfit(call, r);
        }
        double unexplained = misfit(call, response->y);
        int64_t best = 0;
        bool coded = false;
        for (int64_t c = 0; c < call->classes; c++) {
            coded |= residuals[c] >= 0;
            residuals[c] = residuals[c] < 0 ? unexplained : residuals[c];
            best = residuals[c] < residuals[best] ? c : best;
        }
        if (call->results.predicted)
            call->results.predicted[index] = coded ? best : -1;
        if (call->results.residuals)
            COPY(call->results.residuals + index * call->classes, residuals, call->classes);
    }
    pc_subset_free(&used);
}

static void write_results(const classify_call *call, int64_t index, const pc_response *response,
                          pc_solution *solution, double *room)
{
    const pauca_classification *out = &call->results;
    int64_t n = call->source.n;
    pc_point *code = &solution->coef;
    if (out->codes)
        CLEAR(out->codes + index * call->atoms, call->atoms);
    if (out->occlusions)
        CLEAR(out->occlusions + index * n, n);
    for (int64_t k = 0; k < code->count; k++) {
        int64_t j = code->columns[k];
        code->values[k] /= pc_coefficient_unit(&call->problem, response, j);
        if (j < call->atoms && out->codes)
            out->codes[index * call->atoms + j] = code->values[k];
        if (j >= call->atoms && out->occlusions)
            out->occlusions[index * n + j - call->atoms] = code->values[k];
    }
    if (out->reports)
        pc_write_report(out->reports, index, solution->report);
    decide(call, index, response, code, room);
}

static void classify_wave(void *arg, int64_t wave, void *scratch)
{
    (void)scratch;
    classify_call *call = arg;
    pauca_context *ctx = call->request.ctx;
    int64_t first = wave * call->wave;
    int64_t count = min_int(call->wave, call->count - first);
    pc_response *responses = NULL;
    pc_solution *solutions = NULL;
    pc_job *jobs = NULL;
    double *room = NULL;
    bool ok = NEW_ZEROS(ctx, responses, count) && NEW_ZEROS(ctx, solutions, count) &&
              NEW(ctx, jobs, count) && NEW(ctx, room, call->problem.design.step + call->classes);
    for (int64_t t = 0; ok && t < count; t++) {
        ok = read_sample(call, first + t, room, &responses[t]);
        jobs[t] = (pc_job){&call->problem, &responses[t], NULL, true, 1, &call->options.alpha, 1};
    }
    /* Only the engine starts from the correlations. */
    ok = ok &&
         (ctx->device != PAUCA_CPU || pc_responses_correlate(responses, count, &call->problem)) &&
         pc_solve_jobs(jobs, count, solutions);
    for (int64_t t = 0; ok && t < count; t++)
        write_results(call, first + t, &responses[t], &solutions[t], room);
    for (int64_t t = 0; responses && t < count; t++)
        pc_response_free(&responses[t]);
    pc_solutions_free(solutions, count);
    free(responses);
    free(jobs);
    free(room);
}

/* Every sample returns to the same atoms, so they are worth laying out one after another. */
static bool repack(classify_call *call)
{
    pauca_context *ctx = call->request.ctx;
    pc_block *A = &call->source.dense;
    if (call->source.is_sparse || !A->row_major)
        return true;
    int64_t bytes = A->rows * pc_type_size(A->type);
    int64_t *columns = NULL;
    void **to = NULL;
    pc_design raw;
    bool ok = (call->repacked = pc_allocate(ctx, A->cols, (size_t)bytes)) &&
              NEW(ctx, columns, A->cols) && NEW(ctx, to, A->cols) &&
              pc_design_init(&raw, ctx, &call->source, NULL, false);
    for (int64_t j = 0; ok && j < A->cols; j++) {
        columns[j] = j;
        to[j] = (char *)call->repacked + j * bytes;
    }
    ok = ok && pc_dense_gather_parallel(&raw, &(pc_gather){0, A->rows, A->cols, columns, to});
    *A = (pc_block){A->type, false, call->repacked, A->rows, A->cols, A->rows};
    free(columns);
    free((void *)to);
    return ok;
}

/* Otherwise each sample would form its own part of the Gram matrix, of some hundred atoms. */
static bool share_gram(classify_call *call)
{
    pc_design *design = &call->problem.design;
    if (call->source.is_sparse || call->atoms > MOST_GRAM_ATOMS ||
        call->atoms * call->atoms > 20000 * call->count)
        return true;
    pc_design stored = *design;
    stored.p = call->atoms;
    stored.storage = pc_dense_storage();
    if (!pc_gram_of_all(&stored, &call->gram))
        return false;
    call->whole = (pc_gram_parent){.design = design, .gram = &call->gram};
    if (call->options.occlusion)
        design->stored_gram = &call->gram;
    else
        design->parent = &call->whole;
    return true;
}

static bool set_up(classify_call *call)
{
    pauca_context *ctx = call->request.ctx;
    pc_response unused = {0};
    double *zeros = NULL;
    bool ok = pc_source_open(ctx, &call->given_samples, &call->samples) &&
              pc_design_init(&call->sample_reader, ctx, &call->samples, NULL, false) &&
              pc_source_open(ctx, &call->request.X, &call->source) && repack(call) &&
              (!call->options.occlusion || pc_source_augment(ctx, &call->source)) &&
              NEW_ZEROS(ctx, zeros, call->source.n);
    call->source.name = "the training data";
    call->source.transposed = true;
    call->request.y = zeros;
    ok = ok && pc_problem_init(&call->problem, &call->request, &call->source, NULL, &unused);
    /* The penalty is on the unit columns. */
    for (int64_t j = 0; ok && j < call->source.p; j++)
        call->problem.entry[j] = call->problem.entry[j] > 0;
    pc_response_free(&unused);
    free(zeros);
    return ok;
}

static bool classify(void *arg)
{
    classify_call *call = arg;
    pauca_context *ctx = call->request.ctx;
    if (!set_up(call))
        return false;
    if (ctx->device == PAUCA_CPU) {
        call->wave = call->count < 8 * MOST_PROBES ? 1 : MOST_PROBES;
        return share_gram(call) && pc_problem_add_shadow(&call->problem) &&
               pc_parallel_jobs(ctx, divide_up(call->count, call->wave), classify_wave, call);
    }
    call->request.solver = SOLVER_DL_ADMM;
    call->wave = 1 + DEVICE_WAVE_ELEMENTS / (call->source.n + call->source.p);
    for (int64_t wave = 0; wave * call->wave < call->count && pc_alive(ctx); wave++)
        classify_wave(call, wave, NULL);
    return pc_alive(ctx);
}

static bool read_transposed(pauca_context *ctx, const char *name, const pauca_matrix *given,
                            pauca_matrix *T)
{
    static const pauca_layout flipped[] = {PAUCA_ROW_MAJOR, PAUCA_COLUMN_MAJOR, PAUCA_CSR,
                                           PAUCA_CSC};
    if (!pc_read_matrix(ctx, given, T))
        return false;
    if (T->layout > PAUCA_CSR)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "the %s must be a dense or sparse matrix", name);
    int64_t rows = T->rows;
    T->rows = T->cols;
    T->cols = rows;
    T->layout = flipped[T->layout];
    return true;
}

static bool check_problem(const classify_call *call)
{
    pauca_context *ctx = call->request.ctx;
    pauca_report unused;
    if (call->given_samples.rows != call->request.X.rows)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "the samples have %" PRId64 " features, but the training data have %" PRId64,
                       call->given_samples.rows, call->request.X.rows);
    if (!call->labels || call->classes < 1)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "%s",
                       call->labels ? "classes must be at least 1" : "labels is NULL");
    for (int64_t j = 0; j < call->atoms; j++)
        if (call->labels[j] < 0 || call->labels[j] >= call->classes)
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "labels has %" PRId64 " at index %" PRId64 ", outside 0 to %" PRId64,
                           call->labels[j], j, call->classes - 1);
    return pc_check_positive(ctx, "alpha", call->options.alpha) &&
           (call->options.alpha < 1 ||
            pc_fail(ctx, PAUCA_INVALID_OPTION,
                    "alpha must be below 1, since from there up every code is 0")) &&
           pc_check_stopping(ctx, call->options.tol, call->options.max_iter) &&
           pc_read_sized(ctx, "report", call->results.reports, &unused, sizeof unused);
}

pauca_status pauca_classify(pauca_context *ctx, const pauca_matrix *training, const int64_t *labels,
                            int64_t classes, const pauca_matrix *samples,
                            const pauca_classify_options *options,
                            const pauca_classification *results)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    pc_begin(ctx);
    classify_call call = {.request = {.ctx = ctx}, .labels = labels, .classes = classes};
    pauca_classify_options_init(&call.options);
    if (!read_transposed(ctx, "training data", training, &call.request.X) ||
        !read_transposed(ctx, "samples", samples, &call.given_samples) ||
        !pc_read_sized(ctx, "options", options, &call.options, sizeof call.options) ||
        !(results || pc_fail(ctx, PAUCA_INVALID_OPTION, "results is NULL")) ||
        !pc_read_sized(ctx, "results", results, &call.results, sizeof call.results))
        return ctx->status;
    call.atoms = call.request.X.cols;
    ctx->total = call.count = call.given_samples.cols;
    pauca_lasso_options_init(&call.request.options);
    call.request.options.fit_intercept = false;
    call.request.options.tol = call.options.tol;
    call.request.options.max_iter = call.options.max_iter;
    if (check_problem(&call))
        pc_with_threads(ctx, (8 * pc_matrix_cost(&call.request.X) + 2e4) * (double)call.count,
                        classify, &call);
    free(call.gram.values);
    pc_problem_free(&call.problem);
    pc_source_close(&call.source);
    pc_source_close(&call.samples);
    free(call.repacked);
    return ctx->status;
}
