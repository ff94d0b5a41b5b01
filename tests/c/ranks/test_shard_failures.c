/* Whatever goes wrong on one rank becomes the same error on all, and leaves none waiting. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmocka_all.h"
#include "scenario.h"

enum { N = 36, P = 20, SCENARIOS = 12 };

/* Each call, by rows and by columns, dense and sparse. The dense paths have shadows. */
static scenario numbered(int number)
{
    static double weights[N];
    static int64_t groups[N];
    seed_random((uint64_t)number);
    call_kind call = (call_kind)(number % CALLS);
    bool sparse = number >= SCENARIOS / 2;
    int64_t p = call == PATH && !sparse ? 1024 : P;
    scenario s = make_scenario(make_dataset(N, p, 0.5, sparse ? 0.5 : 1), call, 0.3);
    for (int64_t i = 0; i < N; i++) {
        weights[i] = 1 + random_uniform();
        groups[i] = i / 3;
    }
    s.whole.options.sample_weight = weights;
    s.whole.cv.groups = groups;
    s.whole.cv.folds = 2;
    s.whole.grid.count = call == CV ? 2 : 8;
    s.whole.responses = 2;
    deal(&s, 2, (pauca_split)(number % 2), sparse, true);
    s.ranks[0].threads = s.ranks[1].threads = 1;
    return s;
}

typedef enum { ALLOCATION, REPORT, EXCHANGE } fault;

static void inject_everywhere(fault kind, pauca_status status, const char *words)
{
    for (int number = 0; number < SCENARIOS; number++) {
        scenario s = numbered(number);
        long delay = 0;
        for (;; delay += 1 + delay / (kind == EXCHANGE ? 4 : 24)) {
            if (kind == EXCHANGE) /* such a failure tells no other rank */
                s.ranks[0].exchanges_left = s.ranks[1].exchanges_left = delay;
            else
                *(kind == REPORT ? &s.ranks[1].reports_left : &s.ranks[1].allocations_left) = delay;
            solve_sharded(&s);
            if (!s.outcomes[1].fault_met)
                break;
            check_failure(&s, status, words);
        }
        assert_at_most(2, delay);
        assert_true(s.outcomes[0].status == PAUCA_OK && s.outcomes[1].status == PAUCA_OK);
        free_scenario(&s);
    }
}

static void any_allocation_may_fail_on_one_rank(void **state)
{
    (void)state;
    inject_everywhere(ALLOCATION, PAUCA_OUT_OF_MEMORY, "on rank 1: out of memory");
}

static void one_rank_may_cancel_at_any_report(void **state)
{
    (void)state;
    inject_everywhere(REPORT, PAUCA_CANCELLED, "on rank 1: cancelled");
}

static void any_exchange_may_fail(void **state)
{
    (void)state;
    inject_everywhere(EXCHANGE, PAUCA_OPERATOR_FAILED, "an exchange between the ranks failed");
}

static scenario three_ranks(call_kind call, pauca_split split)
{
    seed_random(1);
    scenario s = make_scenario(make_dataset(N, 21, 0.5, 1), call, 0.3);
    s.whole.spare_bytes = 1e12; /* so that every rank has doubles */
    deal(&s, 3, split, false, true);
    return s;
}

static void expect(scenario *s, pauca_status status, const char *words)
{
    solve_sharded(s);
    check_failure(s, status, words);
    deal(s, s->count, s->split, false, true);
}

static double *element(const pauca_matrix *X, int64_t i, int64_t j)
{
    return (double *)X->values +
           (X->layout == PAUCA_ROW_MAJOR ? i * X->stride + j : j * X->stride + i);
}

static void bad_values_are_placed_in_the_whole_matrix(void **state)
{
    (void)state;
    double weights[N] = {0};
    scenario s = three_ranks(FIT, PAUCA_BY_ROWS);
    *element(&s.ranks[2].X, 1, 5) = NAN;
    expect(&s, PAUCA_INVALID_DATA, "on rank 2: X contains NaN at row 25, column 5");
    *element(&s.ranks[0].X, 0, 3) = INFINITY; /* in the row that gives the shifts */
    expect(&s, PAUCA_INVALID_DATA, "on rank 0: X contains infinity at row 0, column 3");
    ((double *)s.ranks[1].y)[2] = NAN;
    expect(&s, PAUCA_INVALID_DATA, "on rank 1: y contains NaN at index 14");
    s.ranks[1].options.sample_weight = weights;
    expect(&s, PAUCA_INVALID_OPTION, "sample_weight is given on some ranks but not on others");
    for (int rank = 0; rank < 3; rank++)
        s.ranks[rank].options.sample_weight = weights;
    expect(&s, PAUCA_INVALID_DATA, "sample_weight is zero in every row");
    s.ranks[2].options.sample_weight = (const double[N]){1, -1};
    expect(&s, PAUCA_INVALID_DATA,
           "on rank 2: sample_weight contains a negative value (-1) at index 25");

    deal(&s, 3, PAUCA_BY_COLUMNS, false, true);
    *element(&s.ranks[1].X, 4, 2) = NAN;
    expect(&s, PAUCA_INVALID_DATA, "on rank 1: X contains NaN at row 4, column 9");
    ((double *)s.ranks[2].y)[2] = NAN;
    expect(&s, PAUCA_INVALID_DATA, "on rank 2: y contains NaN at index 2");
    free((void *)s.ranks[1].y);
    s.ranks[1].y = NULL;
    expect(&s, PAUCA_INVALID_OPTION, "on rank 1: y must hold at least one response");
    free_scenario(&s);
}

static void arguments_that_differ_are_named(void **state)
{
    (void)state;
    const double ones[N] = {1, 1, 1};
    scenario s = three_ranks(FIT, PAUCA_BY_COLUMNS);
    arguments *odd = &s.ranks[1];
    odd->alpha = nextafter(odd->alpha, 0);
    expect(&s, PAUCA_INVALID_OPTION, "alpha must be the same on every rank");
    ((double *)odd->y)[N - 1] += 1;
    expect(&s, PAUCA_INVALID_OPTION, "y, as X is split by columns, must be the same");
    odd->options.sample_weight = ones;
    expect(&s, PAUCA_INVALID_OPTION, "sample_weight must be the same");
    odd->options.penalty_factor = ones;
    expect(&s, PAUCA_INVALID_OPTION, "penalty_factor must be the same");
    odd->options.start = ones;
    expect(&s, PAUCA_INVALID_OPTION, "warm_start, coef_init) must be the same");
    odd->options.tol = 1e-4;
    expect(&s, PAUCA_INVALID_OPTION, "tol must be the same");
    odd->options.standardize = true;
    expect(&s, PAUCA_INVALID_OPTION, "standardize must be the same");
    odd->options.solver = "cd";
    expect(&s, PAUCA_INVALID_OPTION, "solver must be the same");
    odd->responses = 2;
    expect(&s, PAUCA_INVALID_OPTION, "the number of columns of y must be the same");
    odd->X.split = PAUCA_BY_ROWS;
    expect(&s, PAUCA_INVALID_OPTION, "the axis along which X is split must be the same");
    odd->X.rows--;
    expect(&s, PAUCA_INVALID_DATA,
           "X is split by columns, but has 36 rows on rank 0 and 35 on rank 1");
    odd->call = PATH;
    expect(&s, PAUCA_INVALID_OPTION, "the function that is called must be the same");

    s.whole.call = CV;
    deal(&s, 3, PAUCA_BY_ROWS, false, true);
    odd->cv.seed = 1;
    expect(&s, PAUCA_INVALID_OPTION, "seed must be the same");
    odd->cv.folds = 4;
    expect(&s, PAUCA_INVALID_OPTION, "cv must be the same");
    odd->grid.eps = 0.5;
    expect(&s, PAUCA_INVALID_OPTION, "eps must be the same");
    free_matrix(&odd->X);
    odd->X = store_matrix(&(dataset){N / 3, s.data.p, s.data.X, NULL}, PAUCA_CSR, PAUCA_FLOAT64,
                          PAUCA_INDEX32, false);
    expect(&s, PAUCA_INVALID_DATA, "X is sparse on rank 1 but dense on rank 0");
    free_scenario(&s);
}

static void other_solvers_and_functions_refuse_by_name(void **state)
{
    (void)state;
    scenario s = three_ranks(FIT, PAUCA_BY_COLUMNS);
    for (int rank = 0; rank < 3; rank++)
        s.ranks[rank].options.solver = "fista";
    expect(&s, PAUCA_INVALID_OPTION, "solver 'fista' does not support an X that is sharded");

    pauca_ranks alone;
    pauca_ranks_init(&alone);
    pauca_matrix X = pauca_sharded(s.ranks[0].X, &alone, PAUCA_BY_COLUMNS);
    pauca_context *ctx = pauca_context_create();
    pauca_codes *codes = NULL;
    assert_int_equal(pauca_pursuit_path(ctx, &X, s.data.y, NULL, &codes), PAUCA_INVALID_OPTION);
    assert_non_null(strstr(pauca_context_error(ctx), "X is sharded, which only the Lasso"));
    pauca_context_destroy(ctx);
    free_scenario(&s);
}

static void give_up_on_the_last_rank(const pauca_ranks *ranks, void *arg)
{
    scenario *s = arg;
    outcome *out = &s->outcomes[ranks->rank];
    const arguments *own = &s->ranks[ranks->rank];
    pauca_matrix X = pauca_sharded(own->X, ranks, s->split);
    pauca_context *ctx = pauca_context_create();
    pauca_path *path = NULL;
    out->status = ranks->rank == ranks->count - 1
                      ? pauca_agree(ctx, ranks, PAUCA_INVALID_DATA, "no such file")
                      : pauca_lasso_path(ctx, &X, own->y, NULL, NULL, &path);
    (void)snprintf(out->error, sizeof out->error, "%s", pauca_context_error(ctx));
    pauca_context_destroy(ctx);
}

static void a_rank_may_give_up_in_place_of_its_call(void **state)
{
    (void)state;
    scenario s = three_ranks(PATH, PAUCA_BY_ROWS);
    run_ranks(3, give_up_on_the_last_rank, &s);
    check_failure(&s, PAUCA_INVALID_DATA, "on rank 2: no such file");
    free_scenario(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_allocation_may_fail_on_one_rank),
        cmocka_unit_test(one_rank_may_cancel_at_any_report),
        cmocka_unit_test(any_exchange_may_fail),
        cmocka_unit_test(bad_values_are_placed_in_the_whole_matrix),
        cmocka_unit_test(arguments_that_differ_are_named),
        cmocka_unit_test(other_solvers_and_functions_refuse_by_name),
        cmocka_unit_test(a_rank_may_give_up_in_place_of_its_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
