#include "scenario.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmocka_all.h"

scenario make_scenario(dataset data, call_kind call, double share)
{
    double *Y = zeros(2 * data.n, sizeof *Y);
    double mean = 0;
    for (int64_t i = 0; i < data.n; i++) {
        Y[i] = data.y[i];
        Y[data.n + i] = data.y[i] - 2 * data.X[i] + 5 * random_normal();
        mean += Y[i] / (double)data.n;
    }
    free(data.y);
    data.y = Y;
    scenario s = {.data = data};
    s.whole = (arguments){.call = call,
                          .y = Y,
                          .responses = 1,
                          .threads = 1,
                          .reports_left = -1,
                          .allocations_left = -1,
                          .exchanges_left = -1};
    s.whole.grid = (pauca_grid){sizeof(pauca_grid), 8, NULL, share};
    pauca_lasso_options_init(&s.whole.options);
    pauca_cv_options_init(&s.whole.cv);
    s.whole.cv.folds = 3;
    double *none = zeros(data.p, sizeof *none);
    s.whole.alpha = share * judge(&data, &s.whole.options, 0, none, mean).largest_alpha;
    free(none);
    return s;
}

static void take_back(scenario *s)
{
    for (int rank = 0; rank < s->count; rank++) {
        free_matrix(&s->ranks[rank].X);
        free((void *)s->ranks[rank].y);
        free(s->outcomes[rank].coef);
        s->outcomes[rank].coef = NULL;
    }
}

void free_scenario(scenario *s)
{
    take_back(s);
    free_dataset(&s->data);
}

static void deal_to(scenario *s, int rank, bool sparse)
{
    bool by_rows = s->split == PAUCA_BY_ROWS;
    int64_t length = s->cuts[rank + 1] - s->cuts[rank];
    int64_t row = by_rows ? s->cuts[rank] : 0;
    int64_t col = by_rows ? 0 : s->cuts[rank];
    dataset part = {by_rows ? length : s->data.n, by_rows ? s->data.p : length, NULL, NULL};
    part.X = zeros(part.n * part.p, sizeof(double));
    for (int64_t j = 0; j < part.p; j++)
        memcpy(part.X + j * part.n, s->data.X + (col + j) * s->data.n + row,
               (size_t)part.n * sizeof(double));
    double *Y = zeros(2 * part.n, sizeof *Y);
    for (int64_t k = 0; k < 2 * part.n; k++)
        Y[k] = s->data.y[k / part.n * s->data.n + row + k % part.n];

    arguments *own = &s->ranks[rank];
    *own = s->whole;
    bool is_sparse = length == 0 ? random_below(2) : sparse;
    pauca_layout layout =
        (pauca_layout)((is_sparse ? PAUCA_CSC : PAUCA_COLUMN_MAJOR) + random_below(2));
    pauca_type type = own->spare_bytes > 0 ? PAUCA_FLOAT64 : (pauca_type)random_below(4);
    own->X = store_matrix(&part, layout, type, (pauca_index_type)random_below(2), random_below(2));
    own->X.split = s->split;
    own->y = Y;
    own->threads = 1 + (int)random_below(2);
    if (own->options.sample_weight)
        own->options.sample_weight = part.n > 0 ? own->options.sample_weight + row : NULL;
    if (own->cv.groups)
        own->cv.groups = part.n > 0 ? own->cv.groups + row : NULL;
    free(part.X);
}

void deal(scenario *s, int count, pauca_split split, bool sparse, bool even)
{
    take_back(s);
    s->count = count;
    s->split = split;
    int64_t length = split == PAUCA_BY_ROWS ? s->data.n : s->data.p;
    for (int rank = 1; rank < count; rank++) {
        int64_t before = s->cuts[rank - 1];
        int64_t sizes[] = {0,
                           1,
                           length - before,
                           random_below(length),
                           random_below(length / 2 + 1),
                           length / count};
        int64_t size = sizes[even ? 5 : random_below(6)];
        s->cuts[rank] = before + size < length ? before + size : length;
    }
    s->cuts[count] = length;
    for (int rank = 0; rank < count; rank++)
        deal_to(s, rank, sparse);
}

static bool count_down(const pauca_progress *progress, void *reports_left)
{
    return isnan(progress->gap) || (*(long *)reports_left)-- != 0;
}

static void call_path(pauca_context *ctx, const arguments *a, int64_t p, outcome *out)
{
    pauca_path *path = NULL;
    out->status = pauca_lasso_path(ctx, &a->X, a->y, &a->grid, &a->options, &path);
    for (int t = 0; path && t < path->count; t++, out->count++) {
        out->alphas[t] = path->alphas[t];
        out->intercepts[t] = path->intercepts[t];
        out->objectives[t] = path->objectives[t];
        out->converged &= path->converged[t];
        for (int64_t k = path->starts[t]; k < path->starts[t + 1]; k++)
            out->coef[t * p + path->indices[k]] = path->values[k];
    }
    pauca_path_destroy(path);
}

static void call_fit(pauca_context *ctx, const arguments *a, outcome *out)
{
    pauca_report reports[2] = {{.size = sizeof *reports}, {.size = sizeof *reports}};
    pauca_cv *cv = NULL;
    out->status = a->call == FIT ? pauca_lasso_multi(ctx, &a->X, a->y, a->responses, a->alpha,
                                                     &a->options, out->coef, reports)
                                 : pauca_lasso_cv(ctx, &a->X, a->y, &a->grid, &a->cv, &a->options,
                                                  out->coef, reports, &cv);
    for (int t = 0; out->status == PAUCA_OK && t < (cv ? 1 : a->responses); t++, out->count++) {
        out->alphas[t] = cv ? cv->alpha : a->alpha;
        out->intercepts[t] = reports[t].intercept;
        out->objectives[t] = reports[t].objective;
        out->converged &= reports[t].converged;
    }
    for (int t = 0; cv && t < cv->count; t++)
        out->mean_errors[t] = cv->mean_error[t];
    pauca_cv_destroy(cv);
}

static outcome call(arguments a, int64_t p)
{
    outcome out = {.coef = zeros(a.grid.count * p, sizeof(double)), .converged = true};
    pauca_context *ctx = pauca_context_create();
    pauca_context_set_threads(ctx, a.threads);
    long reports_left = a.reports_left;
    if (reports_left >= 0)
        pauca_context_set_progress(ctx, count_down, &reports_left);
    allocations_left = a.allocations_left;
    exchanges_left = a.exchanges_left;
    spare_bytes = a.spare_bytes;
    if (a.call == PATH)
        call_path(ctx, &a, p, &out);
    else
        call_fit(ctx, &a, &out);
    out.fault_met = (a.reports_left >= 0 && reports_left < 0) ||
                    (a.allocations_left >= 0 && allocations_left < 0) ||
                    (a.exchanges_left >= 0 && exchanges_left < 0);
    allocations_left = -1;
    (void)snprintf(out.error, sizeof out.error, "%s", pauca_context_error(ctx));
    pauca_context_tally(ctx, 0, &out.rounds);
    pauca_context_tally(ctx, 1, &out.reads);
    pauca_context_tally(ctx, 3, &out.bytes);
    pauca_context_destroy(ctx);
    return out;
}

static void call_as_rank(const pauca_ranks *ranks, void *arg)
{
    scenario *s = arg;
    arguments own = s->ranks[ranks->rank];
    own.X = pauca_sharded(own.X, ranks, own.X.split);
    free(s->outcomes[ranks->rank].coef);
    s->outcomes[ranks->rank] = call(own, s->data.p);
}

void solve_sharded(scenario *s)
{
    run_ranks(s->count, call_as_rank, s);
}

outcome solve_whole(const scenario *s, pauca_layout layout)
{
    arguments a = s->whole;
    a.X = store_matrix(&s->data, layout, PAUCA_FLOAT64, PAUCA_INDEX32, false);
    outcome out = call(a, s->data.p);
    free_matrix(&a.X);
    return out;
}

void check_outcome(const scenario *s, const outcome *found, const outcome *reference)
{
    assert_string_equal(found->error, "");
    assert_int_equal(found->count, reference->count);
    assert_true(found->converged);
    dataset data = s->data;
    for (int t = 0; t < found->count; t++) {
        data.y = s->data.y + (s->whole.call == FIT ? t * data.n : 0);
        verdict v = judge(&data, &s->whole.options, found->alphas[t], found->coef + t * data.p,
                          found->intercepts[t]);
        double allowance = 3e-8 * reference->objectives[t] + 1e-18;
        assert_at_most(v.violation, 1e-6);
        assert_at_most(fabs(found->alphas[t] - reference->alphas[t]), 1e-9 * found->alphas[t]);
        assert_at_most(fabs(v.objective - found->objectives[t]), allowance);
        assert_at_most(fabs(v.objective - reference->objectives[t]), allowance);
    }
    for (int t = 0; t < MOST_SOLUTIONS; t++)
        assert_at_most(fabs(found->mean_errors[t] - reference->mean_errors[t]),
                       1e-4 * reference->mean_errors[t]);
}

void check_ranks(const scenario *s, const outcome *reference)
{
    const outcome *first = &s->outcomes[0];
    check_outcome(s, first, reference);
    for (int rank = 1; rank < s->count; rank++) {
        const outcome *own = &s->outcomes[rank];
        assert_int_equal(own->count, first->count);
        assert_memory_equal(own->coef, first->coef,
                            (size_t)(own->count * s->data.p) * sizeof(double));
        assert_memory_equal(own->intercepts, first->intercepts, sizeof own->intercepts);
        assert_memory_equal(own->mean_errors, first->mean_errors, sizeof own->mean_errors);
    }
}

void check_failure(const scenario *s, pauca_status status, const char *words)
{
    for (int rank = 0; rank < s->count; rank++) {
        const outcome *own = &s->outcomes[rank];
        if (!strstr(own->error, words))
            fail_msg("rank %d says '%s', which lacks '%s'", rank, own->error, words);
        assert_int_equal(own->status, status);
        assert_int_equal(own->count, 0);
        assert_string_equal(own->error, s->outcomes[0].error);
    }
}
