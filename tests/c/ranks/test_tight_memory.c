/* An X that is larger than the spare memory gives the same answers, from few reads. */
#include <stdlib.h>

#include "cmocka_all.h"
#include "scenario.h"

enum { N = 128, P = 16000, BYTES = 8 * N * P };

static scenario path_of(int64_t n, int64_t p, int64_t penalties)
{
    seed_random(1);
    scenario s = make_scenario(make_dataset(n, p, 0.3, 1), PATH, 0.1);
    s.whole.grid.count = penalties;
    return s;
}

/* The first leaves room for the whole shadow, the second for a part, and the last for nothing. */
static void any_amount_of_memory_will_do(void **state)
{
    (void)state;
    const double spare[] = {0.9 * BYTES, 0.3 * BYTES, 1};
    scenario s = path_of(N, P, 3);
    outcome roomy = solve_whole(&s, PAUCA_COLUMN_MAJOR);
    for (int k = 0; k < 6; k++) {
        s.whole.spare_bytes = spare[k / 2];
        outcome tight = solve_whole(&s, k % 2 ? PAUCA_ROW_MAJOR : PAUCA_COLUMN_MAJOR);
        check_outcome(&s, &tight, &roomy);
        free(tight.coef);
    }
    free(roomy.coef);
    free_scenario(&s);
}

static void one_rank_may_be_short_of_memory(void **state)
{
    (void)state;
    scenario s = path_of(N, P, 3);
    outcome roomy = solve_whole(&s, PAUCA_COLUMN_MAJOR);
    s.whole.spare_bytes = 1e12;
    for (int k = 0; k < 6; k++) {
        deal(&s, 2, (pauca_split)(k % 2), false, true);
        s.ranks[1].spare_bytes = 0.2 * BYTES;
        solve_sharded(&s);
        check_ranks(&s, &roomy);
    }
    free(roomy.coef);
    free_scenario(&s);
}

static void a_tall_file_is_read_for_its_moments_and_its_gram_matrix(void **state)
{
    (void)state;
    scenario s = path_of(30000, 50, MOST_SOLUTIONS);
    s.whole.spare_bytes = 4e6;
    for (pauca_layout layout = PAUCA_COLUMN_MAJOR; layout <= PAUCA_ROW_MAJOR; layout++) {
        outcome tight = solve_whole(&s, layout);
        assert_true(tight.status == PAUCA_OK && tight.converged);
        assert_at_most(tight.reads, 2.01);
        assert_at_most(1.99, tight.reads);
        free(tight.coef);
    }
    free_scenario(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_amount_of_memory_will_do),
        cmocka_unit_test(one_rank_may_be_short_of_memory),
        cmocka_unit_test(a_tall_file_is_read_for_its_moments_and_its_gram_matrix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
