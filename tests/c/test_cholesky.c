#include <math.h>

#include "cmocka_all.h"
#include "core/memory.h"
#include "matrix/cholesky.h"
#include "support.h"

enum { ROWS = 260, COLS = 200 };
static double columns[COLS][ROWS];

static double entry(int64_t a, int64_t b)
{
    long double sum = 0;
    for (int64_t i = 0; i < ROWS; i++)
        sum += (long double)columns[a][i] * columns[b][i];
    return (double)sum;
}

static void entries(const void *arg, int64_t member, const int64_t *members, int64_t count,
                    double *row)
{
    (void)arg;
    for (int64_t k = 0; k < count; k++)
        row[k] = entry(member, members[k]);
}

static void make_columns(void)
{
    for (int64_t j = 0; j < COLS; j++)
        for (int64_t i = 0; i < ROWS; i++)
            columns[j][i] = random_normal() / sqrt(ROWS);
}

static void assert_solves(const pc_cholesky *factor)
{
    double rhs[COLS];
    double x[COLS];
    int64_t leading_zeros = random_below(factor->count);
    for (int64_t i = 0; i < factor->count; i++)
        x[i] = rhs[i] = i < leading_zeros ? 0 : random_normal();
    pc_cholesky_solve(factor, x);
    for (int64_t i = 0; i < factor->count; i++) {
        double product = 0;
        for (int64_t k = 0; k < factor->count; k++)
            product += entry(factor->members[i], factor->members[k]) * x[k];
        assert_at_most(fabs(product - rhs[i]), 1e-11);
    }
}

static void solves_after_any_appends_and_removals(void **state)
{
    (void)state;
    seed_random(1);
    make_columns();
    pauca_context *ctx = pauca_context_create();
    pc_cholesky factor = {0};
    bool inside[COLS] = {false};
    for (int round = 0; round < 24; round++) {
        int64_t list[COLS];
        int64_t count = 0;
        double share = random_uniform();
        for (int64_t j = 0; j < COLS; j++) {
            if (!inside[j] && random_uniform() < share) {
                list[count++] = j;
                inside[j] = true;
            }
        }
        assert_true(
            pc_cholesky_append(ctx, &factor, list, count, (pc_admission){0, 1e-10}, entries, NULL));
        assert_solves(&factor);

        int64_t survivors[COLS];
        int64_t kept = 0;
        count = 0;
        share = pow(random_uniform(), 4); /* both a few removals, and enough to cut the factor */
        for (int64_t i = 0; i < factor.count; i++) {
            inside[factor.members[i]] = random_uniform() > share;
            if (inside[factor.members[i]])
                survivors[kept++] = factor.members[i];
            else
                list[count++] = i;
        }
        assert_true(pc_cholesky_remove(ctx, &factor, list, count, entries, NULL));
        assert_int_equal(factor.count, kept);
        assert_memory_equal(factor.members, survivors, (size_t)kept * sizeof *survivors);
        assert_solves(&factor);
    }
    pc_cholesky_free(&factor);
    pauca_context_destroy(ctx);
}

static void skips_dependent_columns_unless_required(void **state)
{
    (void)state;
    seed_random(2);
    make_columns();
    for (int64_t i = 0; i < ROWS; i++) {
        columns[2][i] = columns[0][i] - 0.5 * columns[1][i];
        columns[4][i] = columns[3][i];
    }
    pauca_context *ctx = pauca_context_create();
    pc_cholesky factor = {0};
    const int64_t all[] = {0, 1, 2, 3, 4, 5};
    const int64_t independent[] = {0, 1, 3, 5};
    assert_true(pc_cholesky_append(ctx, &factor, all, 6, (pc_admission){1, 1e-10}, entries, NULL));
    assert_int_equal(factor.count, 4);
    assert_memory_equal(factor.members, independent, sizeof independent);
    assert_solves(&factor);

    /* A required copy goes in, and the factor is sound again once its original leaves. */
    assert_true(
        pc_cholesky_append(ctx, &factor, all + 4, 1, (pc_admission){1, 1e-10}, entries, NULL));
    assert_int_equal(factor.count, 5);
    assert_true(pc_cholesky_remove(ctx, &factor, (int64_t[]){2}, 1, entries, NULL));
    assert_solves(&factor);
    pc_cholesky_free(&factor);
    pauca_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(solves_after_any_appends_and_removals),
                                       cmocka_unit_test(skips_dependent_columns_unless_required)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
