/* A sharded X gives every rank the answer of the whole one. */
#include <math.h>
#include <stdlib.h>

#include "cmocka_all.h"
#include "scenario.h"

enum { PROBLEMS = 60, MOST_ROWS = 300, MOST_COLS = 1100, FOLDS = 3 };

static bool one_in(int64_t count)
{
    return random_below(count) == 0;
}

/* Wide enough for a shadow, tall enough for a whole Gram matrix, and neither. */
static dataset random_dataset(int seed, bool sparse)
{
    const int64_t shapes[][2] = {{40, MOST_COLS}, {MOST_ROWS, 12}, {90, 150}, {200, 70}, {24, 3}};
    dataset data = make_dataset(shapes[seed % 5][0], shapes[seed % 5][1], one_in(2) ? 0.3 : 0.95,
                                sparse && !one_in(4) ? 0.4 : 1);
    for (int64_t i = 0; i < data.n && data.p > 3; i++) {
        data.X[data.n + i] = 7;
        data.X[2 * data.n + i] = 0;
        data.X[3 * data.n + i] = 120 + (double)random_below(3); /* a large mean */
    }
    return data;
}

static void choose_folds(pauca_cv_options *cv, int64_t n)
{
    static int64_t groups[MOST_ROWS];
    static int64_t rows[FOLDS * MOST_ROWS];
    static int64_t starts[FOLDS + 1];
    cv->shuffle = one_in(2);
    for (int64_t i = 0; i < n; i++)
        groups[i] = random_below(11);
    cv->groups = one_in(3) ? groups : NULL;
    if (!one_in(3))
        return;
    for (int64_t k = 0; k < FOLDS * n; k++)
        rows[k] = random_below(n);
    for (int64_t fold = 0; fold <= FOLDS; fold++)
        starts[fold] = fold * (n / 2 + n / 4);
    cv->train_starts = cv->test_starts = starts;
    cv->train_rows = rows;
    cv->test_rows = rows + n / 2;
}

static void choose_options(scenario *s, pauca_split split)
{
    static double weights[MOST_ROWS];
    static double factors[MOST_COLS];
    static double start[2 * MOST_COLS];
    int64_t n = s->data.n;
    int64_t p = s->data.p;
    pauca_lasso_options *o = &s->whole.options;
    for (int64_t i = 0; i < n; i++)
        weights[i] = i < n / 4 ? 0 : exp(random_normal());
    for (int64_t j = 0; j < p; j++) {
        factors[j] = j == p - 1 ? 0 : (one_in(9) && j > 0 ? INFINITY : 0.5 + random_uniform());
        start[j] = start[p + j] = one_in(p / 4 + 1) ? random_normal() : 0;
    }
    o->sample_weight = one_in(2) ? weights : NULL;
    o->penalty_factor = one_in(3) ? factors : NULL;
    o->start = one_in(4) ? start : NULL;
    o->l1_ratio = one_in(3) ? 0.5 : 1;
    o->fit_intercept = !one_in(4);
    o->standardize = one_in(2);
    o->positive = one_in(5);
    o->tol = 1e-10;
    if (s->whole.call == FIT && p < n / 2 && one_in(4))
        s->whole.alpha = 0;
    if (s->whole.call == FIT && p <= 12 && split == PAUCA_BY_ROWS && !o->positive && one_in(2))
        o->solver = "irls";
    else if ((split == PAUCA_BY_COLUMNS || p <= 12) && one_in(5))
        o->solver = "cd";
    s->whole.responses = 1 + one_in(2);
    choose_folds(&s->whole.cv, n);
}

static void shards_give_the_answer_of_the_whole(void **state)
{
    (void)state;
    for (int seed = 0; seed < PROBLEMS; seed++) {
        seed_random((uint64_t)seed);
        bool sparse = one_in(3);
        pauca_split split = seed % 2 ? PAUCA_BY_ROWS : PAUCA_BY_COLUMNS;
        scenario s = make_scenario(random_dataset(seed, sparse), (call_kind)(seed % CALLS), 0.03);
        choose_options(&s, split);
        outcome whole = solve_whole(&s, sparse ? PAUCA_CSC : PAUCA_COLUMN_MAJOR);
        deal(&s, 1 + (int)random_below(MOST_RANKS), split, sparse, false);
        solve_sharded(&s);
        check_ranks(&s, &whole);
        free(whole.coef);
        free_scenario(&s);
    }
}

/* The mean of a path's rounds, less the set-up's four numbers for each column. */
static double bytes_in_a_round(int64_t n, int64_t p, pauca_split split)
{
    seed_random(1);
    scenario s = make_scenario(make_dataset(n, p, 0, 1), PATH, 0.05);
    s.whole.grid.count = MOST_SOLUTIONS;
    s.whole.spare_bytes = 1e12; /* so that every rank has doubles */
    deal(&s, 2, split, false, true);
    solve_sharded(&s);
    outcome out = s.outcomes[0];
    free_scenario(&s);
    assert_int_equal(out.status, PAUCA_OK);
    return (out.bytes - 32 * (double)p) / out.rounds;
}

static void traffic_does_not_grow_with_the_sharded_dimension(void **state)
{
    (void)state;
    assert_at_most(bytes_in_a_round(64, 32000, PAUCA_BY_COLUMNS),
                   1.5 * bytes_in_a_round(64, 2000, PAUCA_BY_COLUMNS));
    assert_at_most(bytes_in_a_round(32000, 64, PAUCA_BY_ROWS),
                   1.5 * bytes_in_a_round(2000, 64, PAUCA_BY_ROWS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_give_the_answer_of_the_whole),
        cmocka_unit_test(traffic_does_not_grow_with_the_sharded_dimension),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
