/* The shadow's bounds are part of the proof of optimality, so they must hold for any vector. */
#include <math.h>

#include "cmocka_all.h"
#include "core/numbers.h"
#include "matrix/shadow.h"
#include "support.h"

enum { N = 203, P = 150 };

static void fill_columns(double *X)
{
    for (int64_t j = 0; j < P; j++) {
        double scale = pow(10, (double)(j % 7 - 3) * 30);
        for (int64_t i = 0; i < N; i++) {
            const double kinds[] = {random_normal(), exp(4 * random_normal()),
                                    (double)random_below(3), 1e6 + random_normal(), 5};
            X[j * N + i] = scale * kinds[j % 5];
        }
    }
}

/* Returns the share of the bound that the worst estimate used. */
static double check_bounds(const pc_design *design, const pc_shadow *shadow, const double *X,
                           const double *r)
{
    pc_probe probe = {0};
    pc_rounded_probe rounded = {0};
    assert_true(pc_probe_set(design, &probe, r, 1) && pc_shadow_round(design, &probe, &rounded));
    double estimates[PANEL_COLS];
    double errors[PANEL_COLS];
    double worst = 0;
    for (int64_t j = 0; j < P; j++) {
        if (j % PANEL_COLS == 0)
            pc_shadow_estimate(shadow, design, j, &rounded, 0, estimates, errors);
        long double exact = 0;
        for (int64_t i = 0; i < N; i++)
            exact += ((long double)X[j * N + i] - design->centre[j]) * design->scale[j] *
                     (design->root ? design->root[i] : 1) * r[i];
        double miss = (double)fabsl(exact - estimates[j % PANEL_COLS]);
        assert_at_most(miss, errors[j % PANEL_COLS]);
        if (j % 5 == 0)
            worst = fmax(worst, miss / errors[j % PANEL_COLS]);
    }
    pc_probe_free(&probe);
    free(rounded.memory.data);
    return worst;
}

static void bounds_hold_and_are_tight(void **state)
{
    (void)state;
    static double X[N * P];
    double weights[N];
    double r[N];
    double correlations[P];
    for (int variant = 0; variant < 4; variant++) {
        seed_random((uint64_t)variant);
        fill_columns(X);
        for (int64_t i = 0; i < N; i++) {
            weights[i] = i % 4 ? random_uniform() : 0;
            r[i] = random_normal();
        }
        pauca_context *ctx = pauca_context_create();
        pc_source source = {
            .n = N, .p = P, .dense = {PAUCA_FLOAT64, false, X, N, P, N}, .name = "X"};
        pc_design design;
        pc_shadow shadow = {0};
        assert_true(
            pc_design_init(&design, ctx, &source, variant / 2 ? weights : NULL, variant % 2) &&
            pc_design_measure(&design, r, correlations) && pc_shadow_build(&shadow, &design));
        check_bounds(&design, &shadow, X, r);
        r[7] = 1e9;
        check_bounds(&design, &shadow, X, r);

        /* The worst vector for a column is its own rounding error. */
        for (int64_t i = 0; i < N; i++) {
            double level = (X[i] - design.low[0]) / shadow.step[0];
            r[i] = level - round(level);
        }
        assert_at_most(design.root ? 0.7 : 0.9, check_bounds(&design, &shadow, X, r));
        pc_shadow_free(&shadow);
        pc_design_free(&design);
        pauca_context_destroy(ctx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bounds_hold_and_are_tight)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
