/* `pauca omp` and `pauca lars`: read the data, call the library and list what changed. */
#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "commands.h"
#include "library.h"
#include "pursuit/path.h"
#include "results.h"

static exit_status follow(pursuit_settings *settings, const dataset *data, pauca_codes **path)
{
    if (check_nonzeros(settings, data, data->predictors, "predictor"))
        return STATUS_BAD_USAGE;
    if (settings->fit.method == PAUCA_OMP)
        limit_by_default(settings, data->predictors, data->predictors);
    settings->fit.penalty = fmin(settings->alpha * (double)data->X.rows, DBL_MAX);
    pauca_context *ctx = library_begin(&settings->common, "fitting");
    return library_end(ctx, pauca_pursuit_path(ctx, &data->X, data->y, &settings->fit, path), data);
}

static void add_event(path_result *result, path_event event)
{
    int64_t count = result->event_count++;
    if ((count & (count - 1)) == 0) /* full at each power of two */
        result->events = reallocate(result->events, (size_t)(2 * count + 1) * sizeof event);
    result->events[count] = event;
}

/* Compares each vector's non-zeros with those of the one before. */
static void list_events(path_result *result)
{
    const pauca_codes *path = result->path;
    const pauca_pursuit_options *fit = &result->settings->fit;
    /* Otherwise a coefficient that is 0 is only passing through. */
    bool can_leave = fit->positive || fit->method == PAUCA_LASSO_LARS;
    /* A column that enters at a knot is still 0 there. */
    int64_t lag = fit->method == PAUCA_OMP ? 0 : 1;
    int64_t *last_seen = allocate(result->data->X.cols, sizeof *last_seen); /* 0 for never */
    for (int64_t t = 1; t < path->count; t++) {
        for (int64_t k = path->starts[t]; k < path->starts[t + 1]; k++) {
            int64_t j = path->indices[k];
            if (last_seen[j] == 0 || (can_leave && last_seen[j] < t - 1))
                add_event(result, (path_event){t - lag, j, true});
            last_seen[j] = t;
        }
        for (int64_t k = path->starts[t - 1]; can_leave && k < path->starts[t]; k++)
            if (last_seen[path->indices[k]] < t)
                add_event(result, (path_event){t, path->indices[k], false});
    }
    free(last_seen);
}

/* coef is all zeros, and receives its coefficients. */
static linear_model last_model(const path_result *result, double *coef)
{
    const pauca_codes *path = result->path;
    for (int64_t k = path->starts[path->count - 1]; k < path->starts[path->count]; k++)
        coef[path->indices[k]] = path->values[k];
    return (linear_model){result->data, coef, path->intercepts[path->count - 1]};
}

static exit_status present(path_result *result)
{
    const pursuit_settings *settings = result->settings;
    int64_t last = result->path->count - 1, rows = result->data->X.rows;
    result->converged = !fell_short(settings, result->path, last, rows);
    list_events(result);
    result_forms forms = {path_print_table, path_write_json, path_write_model, path_print_page};
    if (results_present(&settings->common, forms, result))
        return STATUS_BAD_DATA;
    if (result->converged)
        return STATUS_OK;
    return warn_about_shortfall(settings, result->path, last, rows, "the pursuit");
}

static exit_status solve(void *settings, dataset *data)
{
    path_result result = {.settings = settings, .data = data};
    exit_status status = follow(settings, data, &result.path);
    if (status)
        return status;
    double *coef = allocate(data->X.cols, sizeof *coef);
    result.model = last_model(&result, coef);
    status = present(&result);
    free(coef);
    free(result.events);
    pauca_codes_destroy(result.path);
    return status;
}

exit_status omp_command(int argc, char **argv)
{
    pursuit_settings settings;
    return settings_run(&settings.common, omp_parse(&settings, argc, argv), solve, &settings);
}

exit_status lars_command(int argc, char **argv)
{
    pursuit_settings settings;
    return settings_run(&settings.common, lars_parse(&settings, argc, argv), solve, &settings);
}
