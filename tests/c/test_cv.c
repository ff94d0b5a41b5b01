#include <math.h>
#include <stdlib.h>

#include "cmocka_all.h"
#include "lasso/folds.h"
#include "support.h"

/* Fits a copy of the training rows, so that the held-out rows cannot reach the fit. */
static double fold_error(const dataset *data, pauca_lasso_options options, double alpha,
                         int64_t first, int64_t end)
{
    int64_t n = data->n - (end - first);
    const double *weights = options.sample_weight;
    double *copy = zeros(n * (data->p + 2) + data->p, sizeof *copy);
    double *y = copy + n * data->p;
    double *coef = y + 2 * n;
    for (int64_t k = 0; k < n; k++) {
        int64_t i = k < first ? k : k + end - first;
        for (int64_t j = 0; j < data->p; j++)
            copy[j * n + k] = data->X[j * data->n + i];
        y[k] = data->y[i];
        y[n + k] = weights ? weights[i] : 1;
    }
    options.sample_weight = y + n;
    pauca_matrix X = pauca_dense(n, data->p, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64, copy);
    pauca_context *ctx = pauca_context_create();
    pauca_report report;
    pauca_report_init(&report);
    assert_int_equal(pauca_lasso(ctx, &X, y, alpha, &options, coef, &report), PAUCA_OK);
    double error = 0;
    double total = 0;
    for (int64_t i = first; i < end; i++) {
        double r = data->y[i] - report.intercept;
        for (int64_t j = 0; j < data->p; j++)
            r -= coef[j] * data->X[j * data->n + i];
        error += (weights ? weights[i] : 1) * r * r;
        total += weights ? weights[i] : 1;
    }
    pauca_context_destroy(ctx);
    free(copy);
    return error / total;
}

/* Tall problems derive each fold's Gram matrix, and wide ones share a shadow. */
static void errors_match_separate_fits(void **state)
{
    (void)state;
    enum { FOLDS = 4 };
    for (int seed = 0; seed < 24; seed++) {
        seed_random((uint64_t)seed);
        dataset data = seed % 3 ? make_dataset(1200, 24, 0.7, 0.8) : make_dataset(48, 1100, 0.7, 1);
        for (int64_t i = 0; seed % 6 == 1 && i < data.n; i++) /* one fold holds nearly all of it */
            data.X[i] = i < 300 ? data.X[i] : i == 1000;
        double *weights = zeros(data.n + data.p, sizeof *weights);
        for (int64_t i = 0; i < data.n; i++)
            weights[i] = i % 7 ? random_uniform() : 0;
        pauca_matrix X =
            store_matrix(&data, (pauca_layout)(seed % 4), PAUCA_FLOAT32, PAUCA_INDEX32, false);
        pauca_lasso_options options;
        pauca_lasso_options_init(&options);
        options.standardize = random_below(2);
        options.fit_intercept = random_below(4);
        options.sample_weight = random_below(2) ? weights : NULL;
        pauca_cv_options cv_options;
        pauca_cv_options_init(&cv_options);
        cv_options.folds = FOLDS;
        cv_options.shuffle = false;
        pauca_context *ctx = pauca_context_create();
        pauca_report report;
        pauca_report_init(&report);
        pauca_cv *cv = NULL;
        double *coef = weights + data.n;
        assert_int_equal(
            pauca_lasso_cv(ctx, &X, data.y, NULL, &cv_options, &options, coef, &report, &cv),
            PAUCA_OK);
        assert_int_equal(cv->unconverged, 0);
        assert_at_most(judge(&data, &options, cv->alpha, coef, report.intercept).violation, 1e-8);
        for (int64_t t = 0; t < cv->count; t += 33) {
            for (int64_t fold = 0; fold < FOLDS; fold++) {
                double expected = fold_error(&data, options, cv->alphas[t], fold * data.n / FOLDS,
                                             (fold + 1) * data.n / FOLDS);
                assert_at_most(fabs(cv->errors[t * FOLDS + fold] - expected), 1e-7 * expected);
            }
        }
        pauca_cv_destroy(cv);
        pauca_context_destroy(ctx);
        free_matrix(&X);
        free_dataset(&data);
        free(weights);
    }
}

static void folds_are_balanced_and_keep_groups_whole(void **state)
{
    (void)state;
    enum { N = 103 };
    int64_t groups[N];
    for (int64_t i = 0; i < N; i++)
        groups[i] = (i * 7 % 34 - 20) * 1000000007;
    pauca_context *ctx = pauca_context_create();
    pauca_cv_options options;
    pauca_cv_options_init(&options);
    for (int grouped = 0; grouped < 2; grouped++) {
        pc_folds folds[2];
        options.groups = grouped ? groups : NULL;
        for (int seed = 0; seed < 2; seed++) {
            options.seed = (uint64_t)seed;
            assert_true(pc_folds_init(&folds[seed], ctx, &options, N, NULL));
            int64_t sizes[5] = {0};
            for (int64_t i = 0; i < N; i++) {
                sizes[folds[seed].fold_of[i]]++;
                assert_true(!grouped || folds[seed].fold_of[i] == folds[seed].fold_of[i % 34]);
            }
            for (int fold = 0; fold < 5; fold++)
                assert_in_range(sizes[fold], grouped ? 18 : 20, grouped ? 22 : 21);
        }
        assert_memory_not_equal(folds[0].fold_of, folds[1].fold_of, sizeof groups);
        free(folds[0].fold_of);
        free(folds[1].fold_of);
    }
    pauca_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_match_separate_fits),
                                       cmocka_unit_test(folds_are_balanced_and_keep_groups_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
