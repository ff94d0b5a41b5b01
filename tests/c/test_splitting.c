/* FFTLasso as published, on the lifted matrix, against the form that eliminates the lifted
 * variables, and both against a case worked out beforehand. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmocka_all.h"
#include "core/memory.h"
#include "matrix/design_map.h"
#include "splitting/split.h"
#include "support.h"

enum { MOST = 16 };

typedef struct {
    int64_t m, n;
    const double *A, *b; /* column-major */
    double penalty, rho;
} problem;

typedef struct {
    pc_split split;
    int64_t stride;
    double x[MOST], y[MOST];
} iterate;

static void keep(void *arg, const pc_signal *signal, double *x)
{
    (void)signal;
    iterate *it = arg;
    for (int64_t j = 0; j < it->split.cols; j++) {
        if (j % it->stride == 0)
            it->x[j / it->stride] = x[j];
        else
            assert_true(x[j] == 0);
    }
    memcpy(it->y, it->split.y, (size_t)it->split.rows * sizeof *it->y);
}

static iterate advance(const problem *q, pc_split_problem form, int64_t steps)
{
    iterate it = {.stride = form.A->cols / q->n};
    form.stopping = (pc_stopping){0, steps};
    assert_true(pc_split_init(&it.split, form, 1, NULL));
    it.split.rho = q->rho;
    it.split.fixed_rho = it.split.metric.trusted = true;
    it.split.relaxation = 1;
    /* The published bound on AA' is m times the nearest circulant. */
    it.split.metric.kappa = form.solver == SOLVER_FFT ? (double)q->m : 1;
    pc_split_add(&it.split, (pc_signal){.level = q->penalty}, q->b, NULL);
    assert_true(pc_split_run(&it.split, false, (pc_receiver){keep, NULL, &it}));
    pc_split_free(&it.split);
    return it;
}

static iterate lifted(pc_backend *host, const problem *q, int64_t steps)
{
    double weights[MOST * MOST];
    for (int64_t k = 0; k < q->m * q->n; k++)
        weights[k] = k % q->m ? 1e100 : 1;
    pc_extent line = {{1, 1, q->m}};
    pc_convolution A = {{line, line, {{0}}, true, q->n, q->m, q->A}, NULL};
    pc_bank bank;
    assert_true(pc_bank_init(&bank, host, &A, 1, false));
    return advance(q, (pc_split_problem){&bank.linear, SOLVER_FFT_LIFTED, 1, 1, weights}, steps);
}

static iterate eliminated(pc_backend *host, const problem *q, int64_t steps)
{
    pauca_matrix A = pauca_dense(q->m, q->n, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64, q->A);
    pauca_matrix checked;
    pc_source source = {0};
    pc_design design;
    pc_design_map map = {0};
    assert_true(pc_read_matrix(host->ctx, &A, &checked));
    assert_true(pc_source_open(host->ctx, &checked, &source));
    assert_true(pc_design_init(&design, host->ctx, &source, NULL, false));
    design.centre = zeros(q->n, sizeof(double));
    design.scale = zeros(q->n, sizeof(double));
    for (int64_t j = 0; j < q->n; j++)
        design.scale[j] = 1;
    assert_true(pc_design_map_init(&map, host, &design));
    iterate it = advance(q, (pc_split_problem){&map.linear, SOLVER_FFT, 1, 1}, steps);
    pc_design_map_free(&map);
    pc_design_free(&design);
    pc_source_close(&source);
    return it;
}

static void assert_near(int64_t count, const double *got, const double *expected, double bound)
{
    for (int64_t k = 0; k < count; k++)
        assert_at_most(fabs(got[k] - expected[k]), bound);
}

static void both_forms_give_the_worked_case(void **state)
{
    static const double A[] = {1, 2, 0, 1, 0, 1, 1, -1, 2, 0, 1, 0};
    static const double b[] = {1, 2, 3, 4};
    static const struct {
        int64_t steps;
        double x[3], y[4];
    } worked[] = {
        {1, {0, 0, 0}, {-0.083928571, 0.041071429, 0.316071429, 0.441071429}},
        {5, {0.761297020, 0, 0}, {-0.256388299, 0.097707886, 1.295830732, 1.649926917}},
        {10, {1.158945288, 0, 0.124009792}, {-0.517728150, -0.394568555, 2.165674341, 2.263895948}},
        {1000, {16 / 13., 0, 4 / 13.}, {-11 / 13., -6 / 13., 35 / 13., 36 / 13.}}};
    problem q = {4, 3, A, b, 1, 0.5};
    for (size_t k = 0; k < 2 * sizeof worked / sizeof *worked; k++) {
        iterate it = (k % 2 ? lifted : eliminated)(*state, &q, worked[k / 2].steps);
        assert_near(3, it.x, worked[k / 2].x, 1e-9);
        assert_near(4, it.y, worked[k / 2].y, 1e-9);
    }
}

static void both_forms_take_the_same_steps(void **state)
{
    seed_random(4);
    double A[MOST * MOST];
    double b[MOST];
    int moved = 0;
    for (int trial = 0; trial < 60; trial++) {
        problem q = {2 + trial % 15, 1 + random_below(MOST), A, b, 0.1, 0.05 + random_uniform()};
        for (int64_t k = 0; k < q.m * q.n; k++)
            A[k] = random_normal();
        for (int64_t i = 0; i < q.m; i++)
            b[i] = random_normal();
        int64_t steps = 1 + random_below(25);
        iterate published = lifted(*state, &q, steps);
        iterate scaled = eliminated(*state, &q, steps);
        assert_near(q.n, published.x, scaled.x, 1e-13);
        assert_near(q.m, published.y, scaled.y, 1e-13);
        moved += published.x[0] != 0;
    }
    assert_at_most(20, moved);
}

static int open_host(void **state)
{
    pauca_context *ctx = pauca_context_create();
    pc_begin(ctx);
    *state = zeros(1, sizeof(pc_backend));
    return !pc_backend_open(*state, ctx, PAUCA_CPU);
}

static int close_host(void **state)
{
    pc_backend *host = *state;
    pc_backend_close(host);
    pauca_context_destroy(host->ctx);
    free(host);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(both_forms_give_the_worked_case),
                                       cmocka_unit_test(both_forms_take_the_same_steps)};
    return cmocka_run_group_tests(tests, open_host, close_host);
}
