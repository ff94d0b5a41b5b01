/* Seeded problems in every storage, with random options, judged by their optimality conditions. */
#include <math.h>
#include <stdlib.h>

#include "cmocka_all.h"
#include "support.h"

typedef struct {
    dataset data;
    pauca_matrix X;
    pauca_lasso_options options;
    double *weights, *factors, *coef;
    double largest_alpha;
    pauca_context *ctx;
} problem;

static bool sometimes(void)
{
    return random_uniform() < 0.3;
}

static problem random_problem(int64_t n, int64_t p, double density)
{
    problem q = {.data = make_dataset(n, p, sometimes() ? 0.98 : 0.4, density)};
    q.weights = zeros(n, sizeof(double));
    q.factors = zeros(p, sizeof(double));
    q.coef = zeros(2 * p, sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        q.weights[i] = i % 5 == 4 ? 0 : 0.1 + random_uniform();
        q.data.X[p / 2 * n + i] = q.data.X[i];
    }
    for (int64_t j = 0; j < p; j++)
        q.factors[j] = j == 2 || j == 5 ? 0 : (j % 11 == 3 ? INFINITY : 0.5 + random_uniform());
    q.X = store_matrix(&q.data, (pauca_layout)random_below(4), (pauca_type)random_below(4),
                       (pauca_index_type)random_below(2), sometimes());
    pauca_lasso_options_init(&q.options);
    q.options.fit_intercept = !sometimes();
    q.options.standardize = sometimes();
    q.options.positive = sometimes();
    q.options.l1_ratio = sometimes() ? 0.6 : 1;
    q.options.sample_weight = sometimes() ? q.weights : NULL;
    q.options.penalty_factor = sometimes() ? q.factors : NULL;
    q.largest_alpha = judge(&q.data, &q.options, 1, q.coef, 0).largest_alpha;
    q.ctx = pauca_context_create();
    return q;
}

static void free_problem(problem *q)
{
    free_dataset(&q->data);
    free_matrix(&q->X);
    free(q->weights);
    free(q->factors);
    free(q->coef);
    pauca_context_destroy(q->ctx);
}

static pauca_report fit(problem *q, double alpha, double *coef)
{
    pauca_report report;
    pauca_report_init(&report);
    assert_int_equal(pauca_lasso(q->ctx, &q->X, q->data.y, alpha, &q->options, coef, &report),
                     PAUCA_OK);
    return report;
}

static void assert_optimal(const problem *q, double alpha, const double *coef, pauca_report report)
{
    verdict v = judge(&q->data, &q->options, alpha, coef, report.intercept);
    assert_true(report.converged);
    /* With a ridge term the gap is quadratic in the violations, so tol allows larger ones. */
    assert_at_most(v.violation, q->options.l1_ratio < 1 ? 1e-6 : 1e-8);
    assert_at_most(fabs(report.objective - v.objective), 1e-9 * v.objective + 1e-18);
    assert_at_most(report.gap, 1e-8 * v.objective + 1e-18);
}

static void check_single_fits(int first_seed, int count, int64_t n, int64_t p, double density)
{
    for (int seed = first_seed; seed < first_seed + count; seed++) {
        seed_random((uint64_t)seed);
        problem q = random_problem(n / 2 + random_below(n), p / 2 + random_below(p), density);
        double alpha = seed % 9 == 0 ? 0 : q.largest_alpha * pow(10, -3 * random_uniform());
        q.options.solver = seed % 4 == 1 ? "cd" : "auto";
        assert_optimal(&q, alpha, q.coef, fit(&q, alpha, q.coef));
        free_problem(&q);
    }
}

static void small_problems(void **state)
{
    (void)state;
    check_single_fits(0, 300, 2, 2, 0.8);
    check_single_fits(1000, 400, 20, 24, 0.8);
}

static void other_solvers_and_operators(void **state)
{
    (void)state;
    const char *const solvers[] = {"auto", "lars", "irls"};
    for (int seed = 0; seed < 150; seed++) {
        seed_random((uint64_t)seed);
        problem q = random_problem(10 + random_below(40), 8 + random_below(80), 0.8);
        pauca_operator op = operator_of(&q.data);
        if (seed % 2) {
            free_matrix(&q.X);
            q.X = pauca_implicit(q.data.n, q.data.p, &op);
        }
        q.options.solver = solvers[seed % 3];
        q.options.positive &= seed % 3 != 2;
        if (seed % 3 == 1) {
            q.options.l1_ratio = 1;
            q.factors[2] = q.factors[5] = 1;
        }
        double alpha = q.largest_alpha * pow(10, -3 * random_uniform());
        pauca_report report = fit(&q, alpha, q.coef);
        assert_optimal(&q, alpha, q.coef, report);
        assert_true(seed % 3 != 1 || report.iterations == 1); /* the path left nothing to do */
        free_problem(&q);
    }
}

static void wide_problems(void **state)
{
    (void)state;
    check_single_fits(2000, 20, 70, 2400, 1);
}

static void tall_problems(void **state)
{
    (void)state;
    check_single_fits(3000, 20, 5000, 40, 0.9);
}

static void sparse_problems(void **state)
{
    (void)state;
    check_single_fits(4000, 12, 500, 900, 0.01);
}

/* Ramps that start at neighbouring knots. The penalty is far below the shadow's errors. */
static void a_spline_basis_at_a_slight_penalty(void **state)
{
    (void)state;
    seed_random(1);
    problem q = random_problem(100, 2000, 1);
    pauca_lasso_options_init(&q.options);
    for (int64_t i = 0; i < 100; i++) {
        double t = random_uniform();
        q.data.y[i] = sin(6 * t) + 0.1 * random_normal();
        for (int64_t j = 0; j < 2000; j++)
            q.data.X[j * 100 + i] = fmax(t - (double)j / 2000, 0);
    }
    free_matrix(&q.X);
    q.X = store_matrix(&q.data, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, PAUCA_INDEX32, false);
    assert_optimal(&q, 1e-7, q.coef, fit(&q, 1e-7, q.coef));
    free_problem(&q);
}

/* Wide least squares has a whole space of answers, along which the coefficients must not drift. */
static void a_penalty_lost_in_rounding_keeps_coefficients_small(void **state)
{
    (void)state;
    for (int seed = 0; seed < 200; seed++) {
        seed_random((uint64_t)seed);
        problem q = random_problem(4 + random_below(20), 40, 0.8);
        q.options.positive = false;
        pauca_report report = fit(&q, seed % 2 ? 0 : 1e-18, q.coef);
        verdict v = judge(&q.data, &q.options, 0, q.coef, report.intercept);
        assert_true(report.converged);
        assert_at_most(v.objective, 1e-18);
        for (int64_t j = 0; j < q.data.p; j++)
            assert_at_most(fabs(q.coef[j]), 1e3);
        free_problem(&q);
    }
}

/* Powers of the years 1990 to 2019 are dependent but for their last digits. */
static void the_gap_covers_what_precision_cannot_reach(void **state)
{
    (void)state;
    enum { N = 60, P = 5 };
    double powers[2][N * P];
    double y[N];
    double coef[P];
    pauca_report reports[2];
    pauca_context *ctx = pauca_context_create();
    for (int centred = 0; centred < 2; centred++) {
        for (int64_t i = 0; i < N; i++) {
            y[i] = sin((double)i / 8);
            for (int64_t j = 0; j < P; j++)
                powers[centred][j * N + i] =
                    pow((double)i / 2 + (centred ? -15 : 1990), (double)j + 1);
        }
        pauca_matrix X = pauca_dense(N, P, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64, powers[centred]);
        pauca_report_init(&reports[centred]);
        assert_int_equal(pauca_lasso(ctx, &X, y, 0, NULL, coef, &reports[centred]), PAUCA_OK);
    }
    assert_at_most(reports[1].gap, 1e-8 * reports[1].objective);
    assert_at_most(reports[0].objective - reports[1].objective,
                   reports[0].gap + 1e-6 * reports[1].objective);
    pauca_context_destroy(ctx);
}

static void every_point_of_a_path_is_optimal(void **state)
{
    (void)state;
    const int64_t shapes[][2] = {{30, 50}, {50, 1300}, {900, 40}};
    for (int seed = 0; seed < 24; seed++) {
        seed_random((uint64_t)seed);
        problem q = random_problem(shapes[seed % 3][0], shapes[seed % 3][1], seed % 2 ? 1 : 0.2);
        pauca_grid grid;
        pauca_grid_init(&grid);
        grid.count = seed % 4 ? 30 : 4;
        pauca_path *path = NULL;
        assert_int_equal(pauca_lasso_path(q.ctx, &q.X, q.data.y, &grid, &q.options, &path),
                         PAUCA_OK);
        for (int64_t t = 0; t < path->count; t++) {
            double *coef = zeros(q.data.p, sizeof *coef);
            for (int64_t k = path->starts[t]; k < path->starts[t + 1]; k++) {
                assert_true(k == path->starts[t] || path->indices[k] > path->indices[k - 1]);
                assert_true(t > 0 ||
                            (q.options.penalty_factor && q.factors[path->indices[k]] == 0));
                coef[path->indices[k]] = path->values[k];
            }
            assert_optimal(&q, path->alphas[t], coef,
                           (pauca_report){0, path->intercepts[t], path->objectives[t],
                                          path->gaps[t], 0, path->converged[t]});
            if (t == 0) {
                double edge =
                    judge(&q.data, &q.options, 1, coef, path->intercepts[0]).largest_alpha;
                assert_at_most(fabs(path->alphas[0] * q.options.l1_ratio - edge),
                               1e-10 * edge + 1e-15);
            }
            free(coef);
        }
        pauca_path_destroy(path);
        free_problem(&q);
    }
}

static void an_early_stop_has_a_true_gap(void **state)
{
    (void)state;
    int unconverged = 0;
    for (int seed = 0; seed < 60; seed++) {
        seed_random((uint64_t)seed);
        problem q = random_problem(40, seed % 3 ? 60 : 1200, 1);
        double alpha = 1e-3 * q.largest_alpha;
        pauca_report best = fit(&q, alpha, q.coef);
        assert_optimal(&q, alpha, q.coef, best);
        q.options.max_iter = 1 + seed % 7;
        q.options.solver = seed % 2 ? "cd" : "auto";
        pauca_report early = fit(&q, alpha, q.coef);
        double objective = judge(&q.data, &q.options, alpha, q.coef, early.intercept).objective;
        assert_at_most(objective - best.objective, early.gap + 1e-10 * objective);
        assert_at_most(early.iterations, q.options.max_iter);
        assert_int_equal(early.converged, early.gap <= 1e-8 * early.objective);
        unconverged += !early.converged;
        free_problem(&q);
    }
    assert_at_most(30, unconverged);
}

static void any_start_reaches_the_optimum(void **state)
{
    (void)state;
    for (int seed = 0; seed < 60; seed++) {
        seed_random((uint64_t)seed);
        problem q = random_problem(30, 80, 0.7);
        for (int64_t j = 0; j < q.data.p; j++)
            q.coef[j] = random_normal() * pow(10, seed % 6 * 3 - 6);
        q.options.start = q.coef;
        double alpha = 0.01 * q.largest_alpha;
        assert_optimal(&q, alpha, q.coef, fit(&q, alpha, q.coef));
        assert_at_most(fit(&q, alpha, q.coef).iterations, 2);
        free_problem(&q);
    }
}

static void the_number_of_threads_changes_no_bit(void **state)
{
    (void)state;
    for (int seed = 0; seed < 6; seed++) {
        seed_random((uint64_t)seed);
        problem q = seed % 2 ? random_problem(260, 2000, 1) : random_problem(3000, 200, 0.3);
        for (int threads = 1; threads <= 2; threads++) {
            pauca_context_set_threads(q.ctx, threads);
            fit(&q, 1e-3 * q.largest_alpha, q.coef + (threads - 1) * q.data.p);
        }
        assert_memory_equal(q.coef, q.coef + q.data.p, (size_t)q.data.p * sizeof *q.coef);
        free_problem(&q);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_problems),
        cmocka_unit_test(other_solvers_and_operators),
        cmocka_unit_test(wide_problems),
        cmocka_unit_test(tall_problems),
        cmocka_unit_test(sparse_problems),
        cmocka_unit_test(a_spline_basis_at_a_slight_penalty),
        cmocka_unit_test(a_penalty_lost_in_rounding_keeps_coefficients_small),
        cmocka_unit_test(the_gap_covers_what_precision_cannot_reach),
        cmocka_unit_test(every_point_of_a_path_is_optimal),
        cmocka_unit_test(an_early_stop_has_a_true_gap),
        cmocka_unit_test(any_start_reaches_the_optimum),
        cmocka_unit_test(the_number_of_threads_changes_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
