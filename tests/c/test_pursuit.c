/* Seeded pursuits in every storage, judged by plain loops. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmocka_all.h"
#include "support.h"

typedef struct {
    dataset data;
    pauca_matrix A;
    pauca_operator op;
    pauca_pursuit_options options;
    pauca_context *ctx;
    double *x, *r, *c, *norms; /* c holds the correlations of the residual r at x */
    double y_norm;
} problem;

static void open_problem(problem *q, int seed, pauca_method method)
{
    const int64_t shapes[][2] = {{6, 4}, {12, 30}, {40, 25}, {30, 200}, {44, 1200}};
    seed_random((uint64_t)seed);
    int64_t n = shapes[seed % 5][0] + random_below(5);
    int64_t p = shapes[seed % 5][1] + random_below(9);
    *q = (problem){.data = make_dataset(n, p, 0.6, random_below(2) ? 1 : 0.4)};
    memcpy(q->data.X + p / 2 * n, q->data.X, (size_t)n * sizeof(double));
    q->op = operator_of(&q->data);
    int64_t storage = random_below(5);
    q->A = storage == 4 ? pauca_implicit(n, p, &q->op)
                        : store_matrix(&q->data, (pauca_layout)storage, (pauca_type)random_below(4),
                                       PAUCA_INDEX32, false);
    pauca_pursuit_options_init(&q->options);
    q->options.method = method;
    q->options.positive = method != PAUCA_LAR && random_below(4) == 0;
    q->options.fit_intercept = random_below(3) > 0;
    q->ctx = pauca_context_create();
    q->x = zeros(3 * p + n, sizeof(double));
    q->c = q->x + p;
    q->norms = q->c + p;
    q->r = q->norms + p;
    for (int64_t j = 0; j < p; j++) {
        const double *a = q->data.X + j * n;
        double mean = 0;
        for (int64_t i = 0; q->options.fit_intercept && i < n; i++)
            mean += a[i] / (double)n;
        for (int64_t i = 0; i < n; i++)
            q->norms[j] = hypot(q->norms[j], a[i] - mean);
    }
    for (int64_t i = 0; i < n; i++)
        q->y_norm = hypot(q->y_norm, q->data.y[i]);
}

static void close_problem(problem *q)
{
    free_dataset(&q->data);
    free_matrix(&q->A);
    free(q->x);
    pauca_context_destroy(q->ctx);
}

/* Sets r and c from x, and returns the residual's norm. */
static double correlate(problem *q, double intercept)
{
    int64_t n = q->data.n;
    double norm = 0;
    q->op.forward(&q->data, 1, q->x, q->r);
    for (int64_t i = 0; i < n; i++) {
        q->r[i] = q->data.y[i] - intercept - q->r[i];
        norm = hypot(norm, q->r[i]);
    }
    q->op.adjoint(&q->data, 1, q->r, q->c);
    return norm;
}

static double load_code(problem *q, const pauca_codes *codes, int64_t t)
{
    memset(q->x, 0, (size_t)q->data.p * sizeof *q->x);
    for (int64_t k = codes->starts[t]; k < codes->starts[t + 1]; k++) {
        assert_true(k == codes->starts[t] || codes->indices[k] > codes->indices[k - 1]);
        assert_true(q->options.positive ? codes->values[k] > 0 : codes->values[k] != 0);
        q->x[codes->indices[k]] = codes->values[k];
    }
    double norm = correlate(q, codes->intercepts[t]);
    assert_at_most(fabs(norm - codes->residual_norms[t]), 1e-6 * q->y_norm);
    return norm;
}

static double pull(const problem *q, int64_t j)
{
    return q->options.positive ? q->c[j] : fabs(q->c[j]);
}

/* A penalty of 0 tests a least-squares fit. */
static void assert_on_path(const problem *q, double penalty, bool whole)
{
    for (int64_t j = 0; j < q->data.p; j++) {
        double slack = 1e-9 * q->y_norm * (q->norms[j] + 1);
        double signed_c =
            q->options.method == PAUCA_LAR ? fabs(q->c[j]) : copysign(1, q->x[j]) * q->c[j];
        if (q->x[j] != 0)
            assert_at_most(fabs(signed_c - penalty), slack);
        else if (whole)
            assert_at_most(pull(q, j), penalty + slack);
    }
}

static pauca_codes *trace(problem *q)
{
    pauca_codes *path = NULL;
    if (pauca_pursuit_path(q->ctx, &q->A, q->data.y, &q->options, &path) != PAUCA_OK)
        fail_msg("%s", pauca_context_error(q->ctx));
    return path;
}

static void omp_adds_the_best_atom_and_refits(void **state)
{
    (void)state;
    for (int seed = 0; seed < 150; seed++) {
        problem q;
        open_problem(&q, seed, PAUCA_OMP);
        q.options.nonzeros = seed % 3 == 0 ? 1 + random_below(q.data.p < 20 ? q.data.p : 20) : 0;
        q.options.max_residual = seed % 3 == 1 ? 0.02 * q.y_norm : 0;
        pauca_codes *path = trace(&q);
        for (int64_t t = 0; t < path->count; t++) {
            double norm = load_code(&q, path, t);
            bool last = t == path->count - 1;
            assert_on_path(&q, 0, last && path->endings[0] == PAUCA_END_EXHAUSTED);
            assert_true(q.options.max_residual == 0 ||
                        (norm <= q.options.max_residual) ==
                            (last && path->endings[0] == PAUCA_END_RESIDUAL));
            double best = 0;
            double chosen = 0;
            for (int64_t j = 0; j < q.data.p; j++)
                best = fmax(best, q.norms[j] > 1e-9 ? pull(&q, j) / q.norms[j] : 0);
            for (int64_t k = path->starts[t + 1]; !last && k < path->starts[t + 2]; k++)
                chosen = fmax(chosen, pull(&q, path->indices[k]) / q.norms[path->indices[k]]);
            assert_true(last || chosen >= best - 1e-10 * q.y_norm);
        }
        assert_true(path->endings[0] != PAUCA_END_NONZEROS ||
                    path->active_count == q.options.nonzeros);
        assert_int_not_equal(path->endings[0], PAUCA_END_STEPS);
        pauca_codes_destroy(path);
        close_problem(&q);
    }
}

static void paths_are_optimal_at_and_between_knots(void **state)
{
    (void)state;
    for (int seed = 0; seed < 150; seed++) {
        problem q;
        open_problem(&q, seed, seed % 4 ? PAUCA_LASSO_LARS : PAUCA_LAR);
        q.options.nonzeros = seed % 7 == 0 ? 3 : 0;
        pauca_codes *path = trace(&q);
        for (int64_t t = 0; t < path->count; t++) {
            load_code(&q, path, t);
            assert_on_path(&q, path->penalties[t], true);
            if (t == 0)
                continue;
            assert_true(path->penalties[t] < path->penalties[t - 1]);
            for (int64_t j = 0; j < q.data.p; j++)
                q.x[j] /= 2;
            for (int64_t k = path->starts[t - 1]; k < path->starts[t]; k++)
                q.x[path->indices[k]] += path->values[k] / 2;
            correlate(&q, (path->intercepts[t - 1] + path->intercepts[t]) / 2);
            assert_on_path(&q, (path->penalties[t - 1] + path->penalties[t]) / 2, true);
        }
        if (path->endings[0] == PAUCA_END_NONZEROS)
            assert_int_equal(path->active_count, 3);
        else
            assert_true(path->penalties[path->count - 1] == 0 &&
                        path->endings[0] == (path->residual_norms[path->count - 1] < 1e-9 * q.y_norm
                                                 ? PAUCA_END_RESIDUAL
                                                 : PAUCA_END_EXHAUSTED));
        pauca_codes_destroy(path);
        close_problem(&q);
    }
}

static void bpdn_meets_its_bound_on_the_path(void **state)
{
    (void)state;
    for (int seed = 0; seed < 100; seed++) {
        problem q;
        open_problem(&q, seed, PAUCA_LASSO_LARS);
        pauca_codes *path = trace(&q);
        double least = load_code(&q, path, path->count - 1);
        double most = path->residual_norms[0];
        bool exact = least < 1e-9 * q.y_norm;
        q.options.max_residual =
            exact && seed % 3 == 0 ? 0 : least + (most - least) * pow(1e-6, random_uniform());
        pauca_bpdn_report report;
        pauca_bpdn_report_init(&report);
        assert_int_equal(pauca_bpdn(q.ctx, &q.A, q.data.y, &q.options, q.x, &report), PAUCA_OK);
        assert_at_most(fabs(correlate(&q, report.intercept) - q.options.max_residual),
                       1e-11 * q.y_norm);
        assert_on_path(&q, report.penalty, true);
        double l1_norm = 0;
        for (int64_t j = 0; j < q.data.p; j++)
            l1_norm += fabs(q.x[j]);
        assert_at_most(fabs(report.l1_norm - l1_norm), 1e-12 * l1_norm);
        assert_at_most(report.gap, 1e-8 * l1_norm);
        if (!exact) {
            q.options.max_residual = 0.999 * least;
            assert_int_equal(pauca_bpdn(q.ctx, &q.A, q.data.y, &q.options, q.x, &report),
                             PAUCA_INVALID_DATA);
            const char *words = "feasible max_residual is ";
            const char *message = strstr(pauca_context_error(q.ctx), words);
            assert_non_null(message);
            assert_at_most(fabs(strtod(message + strlen(words), NULL) - least), 1e-7 * least);
        }
        pauca_codes_destroy(path);
        close_problem(&q);
    }
}

/* Enough signals for a dense dictionary's Gram matrix to pay. The last is the problem's own. */
static void batches_and_coders_agree_with_the_path(void **state)
{
    (void)state;
    enum { SIGNALS = 300 };
    for (int seed = 0; seed < 30; seed++) {
        problem q;
        open_problem(&q, seed, (pauca_method)(seed % 3));
        int64_t n = q.data.n;
        q.options.nonzeros = seed % 2 ? 4 : 0;
        q.options.max_residual = seed % 2 ? 0 : 0.03 * q.y_norm;
        double *values = zeros(SIGNALS * n, sizeof *values);
        for (int64_t k = n; k < SIGNALS * n; k++)
            values[k] = k < (SIGNALS - 1) * n ? random_normal() : q.data.y[k % n];
        pauca_matrix signals = pauca_dense(SIGNALS, n, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, values);
        pauca_codes *codes = NULL;
        assert_int_equal(pauca_encode(q.ctx, &q.A, &signals, &q.options, &codes), PAUCA_OK);
        assert_true(codes->count == SIGNALS && codes->starts[1] == 0);
        pauca_codes *path = trace(&q);
        double expected = load_code(&q, path, path->count - 1);
        assert_at_most(fabs(load_code(&q, codes, SIGNALS - 1) - expected), 1e-9 * q.y_norm);
        assert_on_path(&q, q.options.method == PAUCA_OMP ? 0 : codes->penalties[SIGNALS - 1],
                       false);
        assert_int_equal(codes->endings[SIGNALS - 1], path->endings[0]);

        pauca_coder *coder = NULL;
        if (pauca_coder_create(q.ctx, &q.A, &q.options, &coder) == PAUCA_OK) {
            int64_t *indices = zeros(pauca_coder_capacity(coder), sizeof *indices);
            double *code = zeros(pauca_coder_capacity(coder), sizeof *code);
            pauca_code_report report;
            pauca_code_report_init(&report);
            assert_int_equal(pauca_coder_encode(coder, q.data.y, indices, code, &report), PAUCA_OK);
            memset(q.x, 0, (size_t)q.data.p * sizeof *q.x);
            for (int64_t k = 0; k < report.count; k++)
                q.x[indices[k]] = code[k];
            assert_at_most(fabs(correlate(&q, report.intercept) - expected), 1e-9 * q.y_norm);
            values[0] = NAN;
            assert_int_equal(pauca_coder_encode(coder, values, indices, code, &report),
                             PAUCA_INVALID_DATA);
            free(indices);
            free(code);
        } else {
            assert_true(q.A.layout >= PAUCA_CSC);
        }
        pauca_coder_destroy(coder);
        pauca_codes_destroy(codes);
        pauca_codes_destroy(path);
        free(values);
        close_problem(&q);
    }
}

static bool twice_the_adjoint(void *user, int64_t count, const double *in, double *out)
{
    operator_of(user).adjoint(user, count, in, out);
    for (int64_t k = 0; k < count * ((dataset *)user)->p; k++)
        out[k] *= 2;
    return true;
}

static void an_operator_is_checked(void **state)
{
    (void)state;
    problem q;
    open_problem(&q, 1, PAUCA_OMP);
    pauca_operator op = q.op;
    pauca_matrix A = pauca_implicit(q.data.n, q.data.p, &op);
    pauca_codes *path = NULL;
    op.adjoint = twice_the_adjoint;
    assert_int_equal(pauca_pursuit_path(q.ctx, &A, q.data.y, NULL, &path), PAUCA_INVALID_DATA);
    assert_non_null(strstr(pauca_context_error(q.ctx), "adjoint"));

    op.adjoint = q.op.adjoint;
    op.column_norms = q.c;
    for (int64_t k = 0; k < q.data.n * q.data.p; k++)
        q.c[k / q.data.n] = hypot(q.c[k / q.data.n], q.data.X[k]);
    assert_int_equal(pauca_pursuit_path(q.ctx, &A, q.data.y, NULL, &path), PAUCA_OK);
    assert_at_most(path->residual_norms[path->count - 1], 1e-12 * q.y_norm);
    pauca_codes_destroy(path);
    q.c[3] *= 2;
    assert_int_equal(pauca_pursuit_path(q.ctx, &A, q.data.y, NULL, &path), PAUCA_INVALID_DATA);
    assert_non_null(strstr(pauca_context_error(q.ctx), "column_norms"));
    close_problem(&q);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(omp_adds_the_best_atom_and_refits),
                                       cmocka_unit_test(paths_are_optimal_at_and_between_knots),
                                       cmocka_unit_test(bpdn_meets_its_bound_on_the_path),
                                       cmocka_unit_test(batches_and_coders_agree_with_the_path),
                                       cmocka_unit_test(an_operator_is_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
