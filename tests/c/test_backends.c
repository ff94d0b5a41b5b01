/* The splitting solvers, coding and classification, on the processor and on a pretend device. */
#include <math.h>
#include <stdlib.h>

#include "cmocka_all.h"
#include "convolution_support.h"
#include "pretend_device.h"

static const char *const SOLVERS[] = {"auto",    "cd",      "ista", "fista",
                                      "pl-admm", "dl-admm", "fft",  "fft-lifted"};
enum { SOLVER_COUNT = sizeof SOLVERS / sizeof *SOLVERS };

static pauca_context *context_on(int device)
{
    pauca_context *ctx = pauca_context_create();
    pauca_context_set_device(ctx, (pauca_device)device);
    return ctx;
}

/* Returns whether it converged, and the breach of the optimality conditions. */
static bool fit(int device, const char *solver, int trial, double *violation)
{
    seed_random((uint64_t)trial);
    dataset data = make_dataset(7 + random_below(10), 3 + random_below(16), 0.3, 0.7);
    pauca_matrix X = store_matrix(&data, (pauca_layout)(trial % 4), (pauca_type)random_below(4),
                                  PAUCA_INDEX32, false);
    pauca_lasso_options options;
    pauca_lasso_options_init(&options);
    options.solver = solver;
    options.tol = 1e-11;
    options.max_iter = device_gain == 1 ? 0 : 200;
    options.fit_intercept = trial % 3;
    options.standardize = random_below(2);
    options.l1_ratio = random_below(2) ? 1 : 0.7;
    options.sample_weight = random_below(2) ? data.X : NULL;
    double *coef = zeros(data.p, sizeof *coef);
    double alpha = 0.1 * judge(&data, &options, 1, coef, 0).largest_alpha;
    pauca_report report = {.size = sizeof report};
    pauca_context *ctx = context_on(device);
    assert_int_equal(pauca_lasso(ctx, &X, data.y, alpha, &options, coef, &report), PAUCA_OK);
    *violation = judge(&data, &options, alpha, coef, report.intercept).violation;
    pauca_context_destroy(ctx);
    free(coef);
    free_matrix(&X);
    free_dataset(&data);
    return report.converged;
}

static void every_solver_fits_the_lasso(void **state)
{
    (void)state;
    for (int k = 0; k < 8 * 2 * SOLVER_COUNT; k++) {
        double violation = 0;
        assert_true(fit(k % 2, SOLVERS[k / 2 % SOLVER_COUNT], k / (2 * SOLVER_COUNT), &violation));
        assert_at_most(violation, 1e-5); /* the root of the gap */
    }
}

/* The processor's kernels, which the pretend device borrows, need rows of eight taps. */
static bool code(int device, const char *solver, int trial, double *gap)
{
    seed_random((uint64_t)trial);
    bool by_fft = trial % 3 == 2 && solver[0] == 'f'; /* the others would be slow at this size */
    scene s = by_fft ? make_scene(1, 304) : make_scene(1 + trial % 2, 8);
    pauca_convolutional_options options;
    pauca_convolutional_options_init(&options);
    options.solver = solver;
    options.max_iter = device_gain == 1 ? 0 : 200;
    double *x = zeros(s.cols, sizeof *x);
    pauca_report report = {.size = sizeof report};
    pauca_context *ctx = context_on(device);
    assert_int_equal(pauca_convolutional_encode(ctx, &s.A, s.signal, 1, 1, &options, x, &report),
                     PAUCA_OK);
    *gap = relative_gap(&s, 1, false, x);
    assert_at_most(fabs(*gap - report.gap / report.objective), 1e-10);
    pauca_context_destroy(ctx);
    free(x);
    free_scene(&s);
    return report.converged;
}

static void every_solver_codes_by_filters(void **state)
{
    (void)state;
    for (int k = 0; k < 3 * 2 * (SOLVER_COUNT - 1); k++) {
        double gap = 0;
        assert_true(code(k % 2, SOLVERS[k / 6], k / 2 % 3, &gap));
        assert_at_most(gap, 1e-4);
    }
}

/* Each sample is a training sample with one feature spoilt. */
static void samples_go_to_their_classes(void **state)
{
    (void)state;
    enum { COUNT = 12, FEATURES = 30, CLASSES = 4 };
    double training[COUNT * FEATURES];
    double samples[COUNT * FEATURES];
    int64_t labels[COUNT];
    seed_random(0);
    for (int k = 0; k < COUNT * FEATURES; k++) {
        training[k] = random_normal();
        samples[k] = k % FEATURES == k / FEATURES ? 20 : training[k];
        labels[k / FEATURES] = k / FEATURES % CLASSES;
    }
    pauca_matrix A = pauca_dense(COUNT, FEATURES, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, training);
    pauca_matrix B = pauca_dense(COUNT, FEATURES, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, samples);
    for (int device = 0; device < 2; device++) {
        int64_t predicted[COUNT];
        double occlusions[COUNT * FEATURES];
        pauca_classification out = {sizeof out, predicted, .occlusions = occlusions};
        pauca_context *ctx = context_on(device);
        assert_int_equal(pauca_classify(ctx, &A, labels, CLASSES, &B, NULL, &out), PAUCA_OK);
        assert_memory_equal(predicted, labels, sizeof labels);
        for (int k = 0; k < COUNT * FEATURES; k++)
            assert_int_equal(occlusions[k] > 0.5, samples[k] == 20);
        pauca_context_destroy(ctx);
    }
}

static void a_faulty_device_is_found_out(void **state)
{
    (void)state;
    device_gain = 0.9;
    for (int k = 0; k < 4 * (SOLVER_COUNT - 1); k++) {
        double error = 0;
        /* The engine, alone, can mend what the device spoils. */
        bool converged = fit(PAUCA_CUDA, SOLVERS[k / 4], k % 4, &error);
        assert_true(!converged || error <= 1e-5);
        assert_true(!converged || k / 4 < 2);
    }
    for (int k = 0; k < SOLVER_COUNT - 1; k++) {
        double gap = 0;
        bool converged = code(PAUCA_CUDA, SOLVERS[k], 0, &gap);
        assert_int_equal(converged, gap <= 1e-4);
    }
    device_gain = 1;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_solver_fits_the_lasso),
                                       cmocka_unit_test(every_solver_codes_by_filters),
                                       cmocka_unit_test(samples_go_to_their_classes),
                                       cmocka_unit_test(a_faulty_device_is_found_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
