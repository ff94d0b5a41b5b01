#include "lasso/held_out.h"

#include "matrix/subset.h"

enum { BATCH = 48 };

typedef struct {
    const pc_response *response;
    const double *y, *weights;
    pc_design design; /* the test rows, with the training rows' centres */
    pc_subset subset;
    int64_t *columns, *place; /* those that any solution uses, in order of first use; the inverse */
    double *coef, *R;
} test_set;

/* `used` is the number of columns that these solutions and the earlier ones need. */
static bool measure_batch(test_set *test, const pc_solution *solutions, int64_t count, int64_t used,
                          double *errors, int64_t step)
{
    const pc_design *design = &test->design;
    CLEAR(test->coef, used * count);
    for (int64_t t = 0; t < count; t++) {
        const pc_point *coef = &solutions[t].coef;
        for (int64_t k = 0; k < coef->count; k++)
            test->coef[test->place[coef->columns[k]] * count + t] =
                -coef->values[k] / design->scale[coef->columns[k]];
        double *r = test->R + t * design->step;
        for (int64_t i = 0; i < design->n; i++)
            r[i] = test->y[design->rows[i]] - test->response->centre;
        r[design->n] = 0;
    }
    if (!design->storage->add(&test->subset, (pc_positions){used, NULL}, test->coef, count,
                              test->R))
        return false;
    double sums[BATCH];
    for (int64_t t = 0; t < count; t++) {
        double *r = test->R + t * design->step;
        double error = 0;
        for (int64_t i = 0; i < design->n; i++) {
            double relative = r[i] / test->response->unit;
            error += test->weights[i] * relative * relative;
        }
        sums[t] = error;
    }
    if (!pc_sum_over_rows(design, sums, count))
        return false;
    for (int64_t t = 0; t < count; t++)
        errors[t * step] = pc_in_user_units(test->response, sums[t]);
    return true;
}

static bool measure(test_set *test, const pc_solution *solutions, int64_t count, double *errors,
                    int64_t step)
{
    pauca_context *ctx = test->design.ctx;
    int64_t used = 0;
    for (int64_t j = 0; j < test->design.p; j++)
        test->place[j] = -1;
    for (int64_t t = 0; t < count; t++) {
        for (int64_t k = 0; k < solutions[t].coef.count; k++) {
            int64_t j = solutions[t].coef.columns[k];
            if (test->place[j] < 0) {
                test->place[j] = used;
                test->columns[used++] = j;
            }
        }
    }
    int64_t batch = min_int(count, BATCH / MOST_PROBES * pc_most_probes(&test->design));
    if (!NEW(ctx, test->coef, used * batch) || !NEW(ctx, test->R, batch * test->design.step) ||
        !pc_subset_select(&test->subset, test->columns, used))
        return false;
    used = 0;
    for (int64_t first = 0; first < count; first += batch) {
        int64_t size = min_int(batch, count - first);
        for (int64_t t = first; t < first + size; t++)
            for (int64_t k = 0; k < solutions[t].coef.count; k++)
                used = max_int(used, test->place[solutions[t].coef.columns[k]] + 1);
        if (!measure_batch(test, solutions + first, size, used, errors + first * step, step))
            return false;
    }
    return true;
}

bool pc_held_out_errors(const pc_problem *problem, const pc_response *response,
                        const double *weights, const pc_solution *solutions, int64_t count,
                        double *errors, int64_t step)
{
    const pc_design *whole = &problem->design;
    pauca_context *ctx = whole->ctx;
    double since = pc_now();
    int64_t *rows = NULL;
    double *shares = NULL;
    test_set test = {.response = response, .y = problem->request->y};
    test.subset.design = &test.design;
    bool ok = NEW(ctx, rows, whole->n) && NEW(ctx, shares, whole->n) &&
              NEW(ctx, test.columns, whole->p) && NEW(ctx, test.place, whole->p);
    if (ok) {
        int64_t tested = 0;
        double total = 0;
        for (int64_t i = 0; i < whole->n; i++) {
            if (weights[i] > 0) {
                rows[tested++] = i;
                total += weights[i];
            }
        }
        total = pc_total_over_rows(whole, total);
        for (int64_t k = 0; k < tested; k++)
            shares[k] = weights[rows[k]] / total;
        test.weights = shares;
        ok = pc_design_rows(whole, rows, tested, NULL, &test.design) &&
             measure(&test, solutions, count, errors, step);
    }
    pc_subset_free(&test.subset);
    pc_design_rows_free(&test.design);
    free(test.columns);
    free(test.place);
    free(test.coef);
    free(test.R);
    free(rows);
    free(shares);
    pc_charge(ctx, PHASE_HELD_OUT, since);
    return ok;
}
