/* Bad arguments are refused by name, and leave the outputs alone. */
#include <math.h>
#include <string.h>

#include "cmocka_all.h"
#include "pauca.h"

typedef struct {
    double values[6], y[3], weights[3], factors[2];
    int64_t starts[3], indices[6];
    pauca_matrix X;
    pauca_lasso_options options;
    double alpha;
} call;

static void reset(call *c, pauca_layout layout)
{
    *c = (call){{1, 2, 4, 3, 1, 2}, {1, 2, 3},          {1, 1, 1},   {1, 1},
                {0, 3, 6},          {0, 1, 2, 0, 1, 2}, .alpha = 0.1};
    c->X = pauca_sparse(3, 2, layout, PAUCA_FLOAT64, c->values, 6, PAUCA_INDEX64, c->starts,
                        c->indices);
    pauca_lasso_options_init(&c->options);
    c->options.sample_weight = c->weights;
    c->options.penalty_factor = c->factors;
}

static void assert_refused(const call *c, pauca_status status, const char *words)
{
    pauca_context *ctx = pauca_context_create();
    double coef[2] = {7, 7};
    pauca_report report;
    pauca_report_init(&report);
    assert_int_equal(pauca_lasso(ctx, &c->X, c->y, c->alpha, &c->options, coef, &report), status);
    if (!strstr(pauca_context_error(ctx), words))
        fail_msg("'%s' lacks '%s'", pauca_context_error(ctx), words);
    assert_true(coef[0] == 7 && coef[1] == 7);

    call good;
    reset(&good, PAUCA_CSC);
    assert_int_equal(pauca_lasso(ctx, &good.X, good.y, 0.1, NULL, coef, &report), PAUCA_OK);
    assert_string_equal(pauca_context_error(ctx), "");
    pauca_context_destroy(ctx);
}

#define REFUSES(layout, change, status, words)                                                     \
    do {                                                                                           \
        call c;                                                                                    \
        reset(&c, layout);                                                                         \
        (change);                                                                                  \
        assert_refused(&c, status, words);                                                         \
    } while (0)

static void bad_data(void **state)
{
    (void)state;
    const pauca_status bad = PAUCA_INVALID_DATA;
    REFUSES(PAUCA_COLUMN_MAJOR, c.values[4] = NAN, bad, "X contains NaN at row 1, column 1");
    REFUSES(PAUCA_ROW_MAJOR, c.values[4] = -INFINITY, bad,
            "X contains infinity at row 2, column 0");
    REFUSES(PAUCA_CSC, c.values[5] = NAN, bad, "X contains NaN at row 2, column 1");
    REFUSES(PAUCA_CSC, (c.values[2] = INFINITY, c.weights[2] = 0), bad, "infinity");
    REFUSES(PAUCA_ROW_MAJOR, (c.values[2] = NAN, c.weights[1] = 0), bad, "NaN");
    REFUSES(PAUCA_ROW_MAJOR, c.values[0] = 1e300, bad, "limit of 1e290");
    REFUSES(PAUCA_CSC, c.y[1] = NAN, bad, "y contains NaN at index 1");
    REFUSES(PAUCA_CSC, c.weights[1] = -1, bad, "sample_weight contains a negative");
    REFUSES(PAUCA_CSC, memset(c.weights, 0, sizeof c.weights), bad, "sample_weight is zero");
    REFUSES(PAUCA_CSC, c.X.rows = 0, bad, "at least one row");
    REFUSES(PAUCA_CSC, c.X.rows = 1LL << 31, bad, "at most 2147483647 rows");
    REFUSES(PAUCA_CSC, c.indices[0] = -1, bad, "row index -1");
    REFUSES(PAUCA_CSC, c.indices[5] = 3, bad, "row index 3");
    REFUSES(PAUCA_CSC, c.indices[1] = (1LL << 32) + 1, bad, "row index 4294967297");
    REFUSES(PAUCA_CSC, c.starts[2] = 7, bad, "offset 7");
    REFUSES(PAUCA_CSC, c.starts[2] = 2, bad, "offset 2");
}

static void bad_options(void **state)
{
    (void)state;
    const pauca_status bad = PAUCA_INVALID_OPTION;
    REFUSES(PAUCA_CSC, c.alpha = -1, bad, "alpha");
    REFUSES(PAUCA_CSC, c.alpha = NAN, bad, "alpha");
    REFUSES(PAUCA_CSC, c.options.l1_ratio = 1.5, bad, "l1_ratio");
    REFUSES(PAUCA_CSC, c.options.tol = -1, bad, "tol");
    REFUSES(PAUCA_CSC, c.options.max_iter = -1, bad, "max_iter");
    REFUSES(PAUCA_CSC, c.options.solver = "magic", bad, "'magic'");
    REFUSES(PAUCA_CSC, c.factors[1] = -1, bad, "penalty_factor");
    REFUSES(PAUCA_CSC, (c.factors[0] = INFINITY, c.options.start = c.factors), bad, "starting");
    REFUSES(PAUCA_CSC, c.options.size = 0, bad, "options has size 0");
    REFUSES(PAUCA_CSC, c.X.type = (pauca_type)9, bad, "unknown type");
    REFUSES(PAUCA_ROW_MAJOR, c.X.stride = 1, bad, "stride");
    REFUSES(PAUCA_ROW_MAJOR, c.X.values = NULL, bad, "NULL");
}

/* What a caller compiled against a header with fewer fields would pass. */
static void shorter_structs_keep_the_defaults(void **state)
{
    (void)state;
    call c;
    reset(&c, PAUCA_CSC);
    c.options.size = offsetof(pauca_lasso_options, solver);
    c.options.solver = "unseen";
    pauca_report report = {.size = offsetof(pauca_report, iterations), .iterations = -5};
    pauca_context *ctx = pauca_context_create();
    double coef[2];
    assert_int_equal(pauca_lasso(ctx, &c.X, c.y, 100, &c.options, coef, &report), PAUCA_OK);
    assert_true(report.intercept == 2 && report.iterations == -5);
    pauca_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bad_data), cmocka_unit_test(bad_options),
                                       cmocka_unit_test(shorter_structs_keep_the_defaults)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
