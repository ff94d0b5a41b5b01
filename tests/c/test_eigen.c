/* Sparse eigenvectors against enumeration, on any number of threads, and with each allocation
 * failing in turn. Under the sanitizers the last also shows that nothing leaks. */
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cmocka_all.h"
#include "failing_allocation.h"
#include "kernel/kernel.h"
#include "support.h"

typedef long double wide;
enum { N = 8, METHOD_COUNT = 7 };
static const char *const METHODS[METHOD_COUNT] = {"auto", "exact", "dec-b", "dec-c",
                                                  "cwa",  "trf",   "qmm"};

typedef struct {
    double A[N][N], C[N][N];
} pencil;

/* A is indefinite, and has many ties. */
static pencil random_pencil(double rho)
{
    pencil p;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) {
            p.A[i][j] = p.A[j][i] = (double)random_below(7) - 3;
            p.C[i][j] = p.C[j][i] = pow(rho, i - j) * (1 + i) * (1 + j);
        }
    }
    return p;
}

/* Whether level C - sign A is positive definite on the support, which has a bit for each member. */
static bool is_below(const pencil *p, int sign, unsigned support, wide level)
{
    wide M[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            M[i][j] = support >> i & support >> j & 1 ? level * p->C[i][j] - sign * p->A[i][j]
                                                      : (wide)(i == j);
    for (int k = 0; k < N; k++) {
        if (M[k][k] <= 0)
            return false;
        for (int i = k + 1; i < N; i++)
            for (int j = k + 1; j < N; j++)
                M[i][j] -= M[i][k] * M[k][j] / M[k][k];
    }
    return true;
}

static double enumerate(const pencil *p, int sign, int64_t nonzeros)
{
    wide best = -1e3;
    for (unsigned support = 1; support < 1U << N; support++) {
        if (__builtin_popcount(support) != nonzeros || is_below(p, sign, support, best))
            continue;
        for (wide high = 1e3; high - best > 1e-13L;) {
            wide middle = (best + high) / 2;
            *(is_below(p, sign, support, middle) ? &high : &best) = middle;
        }
    }
    return (double)best;
}

static double form(const double M[N][N], const pauca_eigenvectors *v, int64_t t)
{
    wide sum = 0;
    for (int64_t a = v->starts[t]; a < v->starts[t + 1]; a++)
        for (int64_t b = v->starts[t]; b < v->starts[t + 1]; b++)
            sum += (wide)v->values[a] * M[v->indices[a]][v->indices[b]] * v->values[b];
    return (double)sum;
}

static void check_every_method(pauca_context *ctx, const pencil *p, int sign)
{
    static const int64_t counts[N] = {1, 2, 3, 4, 5, 6, 7, 8};
    double best[N];
    for (int t = 0; t < N; t++)
        best[t] = enumerate(p, sign, counts[t]);
    pauca_matrix A = pauca_dense(N, N, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, p->A);
    pauca_matrix C = pauca_dense(N, N, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, p->C);
    pauca_eig_options options;
    pauca_eig_options_init(&options);
    options.sweep = counts;
    options.sweep_count = N;
    options.largest = sign > 0;
    for (int method = 0; method < METHOD_COUNT; method++) {
        options.method = METHODS[method];
        pauca_eigenvectors *v = NULL;
        assert_int_equal(pauca_eig(ctx, &A, &C, &options, &v), PAUCA_OK);
        for (int t = 0; t < N; t++) {
            assert_in_range(v->starts[t + 1] - v->starts[t], 1, counts[t]);
            assert_at_most(fabs(form(p->C, v, t) - 1), 1e-10);
            assert_at_most(fabs(form(p->A, v, t) - v->objectives[t]), 1e-10);
            assert_at_most(best[t], sign * v->bounds[t] + 1e-10);
            assert_true(v->optimal[t] || method > 1);
            assert_true(!v->optimal[t] || fabs(sign * v->objectives[t] - best[t]) < 1e-10);
        }
        pauca_eigenvectors_destroy(v);
    }
}

static void claims_agree_with_enumeration(void **state)
{
    (void)state;
    pauca_context *ctx = pauca_context_create();
    for (int index = 0; pc_supported_kernel(index); index++) {
        pc_use_kernel(pc_supported_kernel(index));
        for (int trial = 0; trial < 6; trial++) {
            pencil p = random_pencil(0.45 * (trial % 3));
            check_every_method(ctx, &p, trial % 2 ? 1 : -1);
        }
    }
    pauca_context_destroy(ctx);
}

typedef struct {
    enum { EIG, PCA, FDA, CCA } task;
    pauca_layout layout;
    int64_t columns; /* rows are computed on demand from 641, and sketched from 1830 */
    const char *method;
    int64_t max_work;
    bool positive;
    int64_t more_nonzeros;
} scenario;

enum { ROWS = 12 };
static const scenario SCENARIOS[] = {{EIG, PAUCA_ROW_MAJOR, N, "auto", 0, false},
                                     {EIG, PAUCA_ROW_MAJOR, N, "dec-c", 20, true},
                                     {PCA, PAUCA_CSR, 100, "exact", 100, false},
                                     {PCA, PAUCA_ROW_MAJOR, 650, "auto", 60, false},
                                     {FDA, PAUCA_COLUMN_MAJOR, 10, "qmm", 0, false},
                                     {FDA, PAUCA_CSC, 650, "trf", 40, false},
                                     {CCA, PAUCA_ROW_MAJOR, 4, "dec-b", 20, false},
                                     {CCA, PAUCA_CSC, 330, "cwa", 40, true},
                                     {PCA, PAUCA_COLUMN_MAJOR, 70, "auto", 20, false, 63},
                                     {CCA, PAUCA_ROW_MAJOR, 930, "auto", 10, false}};

static pauca_status run_on_matrices(pauca_context *ctx, const pauca_eig_options *options,
                                    pauca_eigenvectors **vectors)
{
    seed_random(1);
    pencil p = random_pencil(0.5);
    pauca_matrix A = pauca_dense(N, N, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, p.A);
    pauca_matrix C = pauca_dense(N, N, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, p.C);
    pauca_eig_options started = *options;
    started.start = options->positive ? p.C[0] : NULL;
    pauca_status status = pauca_eig(ctx, &A, &C, &started, vectors);
    if (status == PAUCA_OK && (status = pauca_eig_tighten(ctx, &A, &C, &started, *vectors))) {
        pauca_eigenvectors_destroy(*vectors);
        *vectors = NULL;
    }
    return status;
}

static pauca_status run(pauca_context *ctx, const scenario *s, const pauca_matrix X[2],
                        pauca_eigenvectors **vectors)
{
    static const int64_t labels[ROWS] = {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2};
    pauca_eig_options options;
    pauca_eig_options_init(&options);
    options.nonzeros = 3 + s->more_nonzeros;
    options.method = s->method;
    options.max_work = s->max_work;
    options.positive = s->positive;
    if (s->task == EIG)
        return run_on_matrices(ctx, &options, vectors);
    options.components = 2;
    return s->task == PCA   ? pauca_pca(ctx, X, &options, vectors)
           : s->task == FDA ? pauca_fda(ctx, X, labels, 3, &options, vectors)
                            : pauca_cca(ctx, X, X + 1, &options, vectors);
}

static void for_each_scenario(void (*check)(pauca_context *, scenario, const pauca_matrix[2]))
{
    for (size_t k = 0; k < sizeof SCENARIOS / sizeof *SCENARIOS; k++) {
        seed_random(k);
        dataset data[2];
        pauca_matrix X[2];
        for (int view = 0; view < 2; view++) {
            data[view] = make_dataset(ROWS, SCENARIOS[k].columns, 0.5, 0.7);
            X[view] =
                store_matrix(&data[view], SCENARIOS[k].layout, PAUCA_FLOAT32, PAUCA_INDEX64, true);
        }
        pauca_context *ctx = pauca_context_create();
        pauca_context_set_threads(ctx, 1);
        check(ctx, SCENARIOS[k], X);
        pauca_context_destroy(ctx);
        for (int view = 0; view < 2; view++) {
            free_matrix(&X[view]);
            free_dataset(&data[view]);
        }
    }
}

static void fail_allocations(pauca_context *ctx, scenario s, const pauca_matrix X[2])
{
    pauca_eigenvectors *vectors = NULL;
    long failing = 0;
    for (;; failing++) {
        allocations_left = failing;
        pauca_status status = run(ctx, &s, X, &vectors);
        bool has_failed = atomic_exchange(&allocations_left, -1) < 0;
        assert_int_equal(status, has_failed ? PAUCA_OUT_OF_MEMORY : PAUCA_OK);
        if (!has_failed)
            break;
        assert_null(vectors);
    }
    assert_at_most(20, failing);
    pauca_eigenvectors_destroy(vectors);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    for_each_scenario(fail_allocations);
}

static bool count_down(const pauca_progress *progress, void *user)
{
    long *reports_left = user;
    assert_true(*reports_left >= 0); /* nothing follows a cancellation */
    assert_in_range(progress->done, 0, progress->total);
    return (*reports_left)-- > 0;
}

static void cancel_reports(pauca_context *ctx, scenario s, const pauca_matrix X[2])
{
    long reports_left = -1;
    pauca_context_set_progress(ctx, count_down, &reports_left);
    pauca_eigenvectors *vectors = NULL;
    long cancelling = 0;
    for (; reports_left < 0; cancelling++) {
        reports_left = cancelling;
        pauca_status status = run(ctx, &s, X, &vectors);
        assert_int_equal(status, reports_left < 0 ? PAUCA_CANCELLED : PAUCA_OK);
        assert_true((vectors == NULL) == (reports_left < 0));
    }
    assert_at_most(2, cancelling);
    pauca_eigenvectors_destroy(vectors);
}

static void any_report_may_cancel(void **state)
{
    (void)state;
    for_each_scenario(cancel_reports);
}

static void compare_threads(pauca_context *ctx, scenario s, const pauca_matrix X[2])
{
    pauca_eigenvectors *one = NULL;
    pauca_eigenvectors *many = NULL;
    s.method = "auto";
    s.max_work = 5000;
    assert_int_equal(run(ctx, &s, X, &one), PAUCA_OK);
    pauca_context_set_threads(ctx, 8);
    assert_int_equal(run(ctx, &s, X, &many), PAUCA_OK);
    if (!one || !many)
        abort();
    size_t stored = (size_t)one->starts[one->count];
    assert_int_equal(many->starts[many->count], stored);
    assert_memory_equal(one->indices, many->indices, stored * sizeof *one->indices);
    assert_memory_equal(one->values, many->values, stored * sizeof *one->values);
    assert_memory_equal(one->bounds, many->bounds, (size_t)one->count * sizeof *one->bounds);
    pauca_eigenvectors_destroy(one);
    pauca_eigenvectors_destroy(many);
}

static void threads_do_not_matter(void **state)
{
    (void)state;
    for_each_scenario(compare_threads);
}

static void refuse_device(pauca_context *ctx, scenario s, const pauca_matrix X[2])
{
    pauca_eigenvectors *vectors = NULL;
    pauca_context_set_device(ctx, PAUCA_CUDA);
    assert_int_equal(run(ctx, &s, X, &vectors), PAUCA_INVALID_OPTION);
    assert_non_null(strstr(pauca_context_error(ctx), "sparse eigenvectors"));
}

static void a_device_is_refused(void **state)
{
    (void)state;
    for_each_scenario(refuse_device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(claims_agree_with_enumeration), cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(any_report_may_cancel), cmocka_unit_test(threads_do_not_matter),
        cmocka_unit_test(a_device_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
