/* Fails each allocation in turn, and cancels at each progress report in turn. Every such call must
 * end in its own error. Under the sanitizers this also shows that nothing leaks. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cmocka_all.h"
#include "convolution_support.h"
#include "failing_allocation.h"

enum { LASSO_SCENARIOS = 9, PURSUIT_END = 18, SPLITTING_END = 48, SCENARIOS = 50 };

static dataset scenario_data(int scenario, pauca_matrix *X)
{
    seed_random((uint64_t)scenario);
    const pauca_layout layouts[] = {PAUCA_ROW_MAJOR, PAUCA_ROW_MAJOR, PAUCA_CSR};
    dataset data = scenario >= SPLITTING_END ? make_dataset(scenario % 2 ? 30 : 800, 360, 0.5, 1)
                   : scenario >= PURSUIT_END ? make_dataset(12, 10 + 20 * (scenario % 2), 0.5, 0.6)
                   : scenario % 3            ? make_dataset(200, 12, 0.5, 0.6)
                                             : make_dataset(32, 1024, 0.5, 1);
    *X = store_matrix(&data, layouts[scenario % 3], PAUCA_FLOAT32, PAUCA_INDEX64, true);
    return data;
}

static pauca_status pursue(pauca_context *ctx, int scenario, const dataset *data,
                           const pauca_matrix *A)
{
    static double x[1024];
    pauca_pursuit_options options;
    pauca_pursuit_options_init(&options);
    options.method = scenario % 2 ? PAUCA_OMP : PAUCA_LASSO_LARS;
    options.fit_intercept = true;
    options.noise = 12;
    pauca_matrix signals = pauca_dense(3, data->n, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, data->X);
    pauca_bpdn_report report = {.size = sizeof report};
    pauca_codes *codes = NULL;
    pauca_status status = scenario < 12   ? pauca_pursuit_path(ctx, A, data->y, &options, &codes)
                          : scenario < 15 ? pauca_encode(ctx, A, &signals, &options, &codes)
                                          : pauca_bpdn(ctx, A, data->y, &options, x, &report);
    assert_true(status == PAUCA_OK || !codes);
    pauca_codes_destroy(codes);
    return status;
}

/* Five tasks, for each of three matrices, on the processor and on the pretend device. */
static pauca_status split(pauca_context *ctx, int variant, const dataset *data,
                          const pauca_matrix *X)
{
    static double x[4096];
    static const int64_t labels[12] = {1};
    static const char *const solvers[] = {"auto",    "fista",   "fft",
                                          "dl-admm", "pl-admm", "fft-lifted"};
    pauca_report report = {.size = sizeof report};
    int task = variant / 3 % 5;
    pauca_context_set_device(ctx, (pauca_device)(variant / 15));
    if (task < 3) {
        pauca_lasso_options options;
        pauca_lasso_options_init(&options);
        options.solver = solvers[(variant % 3 * 3 + task) % 6];
        options.max_iter = 12;
        return pauca_lasso(ctx, X, data->y, 0.1, &options, x, &report);
    }
    if (task == 3) {
        pauca_matrix samples = pauca_dense(2, data->p, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, data->X);
        return pauca_classify(ctx, X, labels, 2, &samples, NULL,
                              &(pauca_classification){sizeof(pauca_classification), .codes = x});
    }
    seed_random((uint64_t)variant);
    scene s = make_scene(1, 8);
    pauca_convolutional_options options;
    pauca_convolutional_options_init(&options);
    options.solver = solvers[variant % 3];
    pauca_status status =
        pauca_convolutional_encode(ctx, &s.A, s.signal, 1, 1, &options, x, &report);
    free_scene(&s);
    return status;
}

/* A rough Gram matrix, and screened OMP on sparse signals. */
static pauca_status work_in_words(pauca_context *ctx, int scenario, const dataset *data,
                                  const pauca_matrix *X)
{
    static double coef[360];
    if (scenario % 2 == 0) {
        pauca_lasso_options options;
        pauca_lasso_options_init(&options);
        options.max_iter = 1;
        return pauca_lasso(ctx, X, data->y, 0, &options, coef,
                           &(pauca_report){.size = sizeof(pauca_report)});
    }
    dataset rows = {120, data->n, data->X, NULL};
    pauca_matrix signals = store_matrix(&rows, PAUCA_CSC, PAUCA_FLOAT64, PAUCA_INDEX32, false);
    pauca_pursuit_options options;
    pauca_pursuit_options_init(&options);
    options.method = PAUCA_OMP;
    options.nonzeros = 2;
    pauca_codes *codes = NULL;
    pauca_status status = pauca_encode(ctx, X, &signals, &options, &codes);
    pauca_codes_destroy(codes);
    free_matrix(&signals);
    return status;
}

static pauca_status run(pauca_context *ctx, int scenario, const dataset *data,
                        const pauca_matrix *X)
{
    if (scenario >= SPLITTING_END)
        return work_in_words(ctx, scenario, data, X);
    if (scenario >= PURSUIT_END)
        return split(ctx, scenario - PURSUIT_END, data, X);
    if (scenario >= LASSO_SCENARIOS)
        return pursue(ctx, scenario, data, X);
    static double coef[2 * 1024];
    static int64_t groups[200];
    for (int64_t i = 0; i < data->n; i++)
        groups[i] = i / 3;
    pauca_lasso_options options;
    pauca_lasso_options_init(&options);
    options.sample_weight = data->X;
    options.penalty_factor = scenario % 3 ? data->X + data->n : NULL;
    pauca_grid grid = {sizeof grid, 10, NULL, scenario == 3 ? 0.7 : 0.05};
    pauca_cv_options cv_options;
    pauca_cv_options_init(&cv_options);
    cv_options.folds = 2;
    cv_options.groups = groups;
    pauca_report reports[2] = {{.size = sizeof *reports}, {.size = sizeof *reports}};
    pauca_path *path = NULL;
    pauca_cv *cv = NULL;
    pauca_status status = PAUCA_OK;
    if (scenario < 3)
        status = pauca_lasso_multi(ctx, X, data->X, 2, 0.1, &options, coef, reports);
    else if (scenario < 6)
        status = pauca_lasso_path(ctx, X, data->y, &grid, &options, &path);
    else
        status = pauca_lasso_cv(ctx, X, data->y, &grid, &cv_options, &options, coef, reports, &cv);
    assert_true(status == PAUCA_OK || (!path && !cv));
    pauca_path_destroy(path);
    pauca_cv_destroy(cv);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for (int scenario = 0; scenario < SCENARIOS; scenario++) {
        pauca_matrix X;
        dataset data = scenario_data(scenario, &X);
        pauca_context *ctx = pauca_context_create();
        long failing = 0;
        for (;; failing++) {
            allocations_left = failing;
            pauca_status status = run(ctx, scenario, &data, &X);
            if (atomic_exchange(&allocations_left, -1) >= 0) {
                assert_int_equal(status, PAUCA_OK);
                break;
            }
            assert_int_equal(status, PAUCA_OUT_OF_MEMORY);
            assert_non_null(strstr(pauca_context_error(ctx), "out of memory"));
        }
        assert_at_most(20, failing);
        pauca_context_destroy(ctx);
        free_matrix(&X);
        free_dataset(&data);
    }
}

static bool count_down(const pauca_progress *progress, void *user)
{
    long *reports_left = user;
    assert_true(*reports_left >= 0); /* nothing follows a cancellation */
    assert_in_range(progress->done, 0, progress->total);
    assert_true(isnan(progress->gap) ||
                (progress->gap >= 0 && progress->gap <= progress->objective));
    return (*reports_left)-- > 0;
}

static void any_report_may_cancel(void **state)
{
    (void)state;
    for (int scenario = 0; scenario < LASSO_SCENARIOS; scenario++) {
        pauca_matrix X;
        dataset data = scenario_data(scenario, &X);
        pauca_context *ctx = pauca_context_create();
        pauca_context_set_threads(ctx, 1);
        long reports_left = -1;
        pauca_context_set_progress(ctx, count_down, &reports_left);
        long cancelling = 0;
        for (; reports_left < 0; cancelling++) {
            reports_left = cancelling;
            pauca_status status = run(ctx, scenario, &data, &X);
            assert_int_equal(status, reports_left < 0 ? PAUCA_CANCELLED : PAUCA_OK);
        }
        assert_at_most(3, cancelling);
        pauca_context_destroy(ctx);
        free_matrix(&X);
        free_dataset(&data);
    }
}

/* The library allocates only through the two wrapped functions, once it has a context. */
static void a_coder_does_not_allocate(void **state)
{
    (void)state;
    pauca_matrix A;
    dataset data = scenario_data(0, &A);
    pauca_context *ctx = pauca_context_create();
    for (int64_t i = 0; i < data.n; i++)
        data.y[i] = 64 + 16 * random_normal();
    for (int variant = 0; variant < 8; variant++) {
        pauca_pursuit_options options;
        pauca_pursuit_options_init(&options);
        options.method = (pauca_method)(variant / 2);
        options.positive = variant % 2;
        pauca_coder *coder = NULL;
        assert_int_equal(pauca_coder_create(ctx, &A, &options, &coder), PAUCA_OK);
        int64_t *indices = zeros(pauca_coder_capacity(coder), sizeof *indices);
        double *values = zeros(pauca_coder_capacity(coder), sizeof *values);
        pauca_code_report report = {.size = sizeof report};
        allocations_left = 0;
        assert_int_equal(pauca_coder_encode(coder, data.y, indices, values, &report), PAUCA_OK);
        assert_int_equal(atomic_exchange(&allocations_left, -1), 0);
        assert_in_range(report.count, 5, pauca_coder_capacity(coder));
        pauca_coder_destroy(coder);
        free(indices);
        free(values);
    }
    pauca_context_destroy(ctx);
    free_matrix(&A);
    free_dataset(&data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_allocation_may_fail),
                                       cmocka_unit_test(any_report_may_cancel),
                                       cmocka_unit_test(a_coder_does_not_allocate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
