/* `pauca lasso`: reads the data, calls the library and says what needs the user's attention. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/output.h"
#include "commands.h"
#include "lasso/lasso.h"
#include "library.h"
#include "ranks/ranks.h"
#include "results.h"

static pauca_lasso_options options_for(const lasso_settings *settings, const data_part *part)
{
    pauca_lasso_options options = settings->fit;
    options.sample_weight = part->weights;
    options.penalty_factor = part->whole->penalty_factor;
    return options;
}

static void note_figures(const pauca_context *ctx, const char *title,
                         const char *(*figure)(const pauca_context *, int, double *))
{
    char line[512] = "";
    double value = 0;
    for (int k = 0, used = 0; figure(ctx, k, &value); k++)
        if (value > 0)
            used += snprintf(line + used, sizeof line - (size_t)used, "%s%s %.6g", used ? ", " : "",
                             figure(ctx, k, NULL), value);
    note("%s: %s", title, line);
}

/* Every rank has the same outcome, and explaining it may read the whole file. */
static exit_status end_call(pauca_context *ctx, pauca_status outcome, const dataset *data)
{
    if (ranks_is_first())
        return library_end(ctx, outcome, data);
    pauca_context_destroy(ctx);
    return outcome == PAUCA_OK ? STATUS_OK : STATUS_BAD_DATA;
}

static exit_status fit(const lasso_settings *settings, const data_part *part, lasso_result *result)
{
    pauca_context *ctx =
        library_begin(&settings->common, settings->has_alpha ? "fitting" : "cross-validating");
    pauca_lasso_options options = options_for(settings, part);
    pauca_cv_options cv_options = settings->cv;
    cv_options.groups = part->groups;
    result->coef = allocate(part->whole->X.cols, sizeof *result->coef);
    pauca_report_init(&result->report);
    pauca_status outcome =
        settings->has_alpha ? pauca_lasso(ctx, &part->X, part->y, settings->alpha, &options,
                                          result->coef, &result->report)
                            : pauca_lasso_cv(ctx, &part->X, part->y, &settings->grid, &cv_options,
                                             &options, result->coef, &result->report, &result->cv);
    if (settings->profile && outcome == PAUCA_OK) {
        note_figures(ctx, "seconds", pauca_context_phase);
        note_figures(ctx, "counts", pauca_context_tally);
    }
    exit_status status = end_call(ctx, outcome, part->whole);

    result->alpha = result->cv ? result->cv->alpha : settings->alpha;
    result->converged = result->report.converged && !(result->cv && result->cv->unconverged > 0);
    return status;
}

/* Sets *path on a grid from the empty model to a little beyond a given alpha. Ridge regression has
 * no empty model, so its grid is placed by alpha alone. */
static pauca_status path_around(pauca_context *ctx, const data_part *part, double alpha,
                                const pauca_lasso_options *options, pauca_path **path)
{
    enum { COUNT = 60 };
    pauca_grid grid;
    pauca_grid_init(&grid);
    double largest = fmin(1e3 * fmax(alpha, 1), 1e300), alphas[COUNT];
    if (options->l1_ratio > 0) {
        grid.count = 1;
        pauca_status outcome = pauca_lasso_path(ctx, &part->X, part->y, &grid, options, path);
        if (outcome != PAUCA_OK)
            return outcome;
        largest = (*path)->alphas[0];
        pauca_path_destroy(*path);
    }
    double eps = fmin(fmax(alpha / largest / 1.5, 1e-6), 0.1);
    for (int t = 0; t < COUNT; t++)
        alphas[t] = largest * pow(eps, t / (COUNT - 1.0));
    grid.count = COUNT;
    grid.alphas = alphas;
    return pauca_lasso_path(ctx, &part->X, part->y, &grid, options, path);
}

static exit_status trace_path(const lasso_settings *settings, const data_part *part,
                              lasso_result *result)
{
    pauca_context *ctx = library_begin(&settings->common, "tracing the path");
    pauca_lasso_options options = options_for(settings, part);
    options.solver = "auto"; /* the path is the same by any, and this is quickest */
    options.max_iter = 0;
    if (!result->cv)
        return end_call(ctx, path_around(ctx, part, result->alpha, &options, &result->path),
                        part->whole);
    pauca_grid grid = settings->grid;
    grid.alphas = result->cv->alphas;
    return end_call(ctx, pauca_lasso_path(ctx, &part->X, part->y, &grid, &options, &result->path),
                    part->whole);
}

static void warn_about_edge(const lasso_settings *settings, const pauca_cv *cv)
{
    /* The grid starts from the empty model, so only its small end can hide a better one. */
    if (cv->at_edge)
        warning("the least error is at the smallest alpha, the edge of the grid, so less penalty "
                "may do better; try --eps %g",
                settings->grid.eps / 100);
    else if (cv->alpha_index == 0 && cv->count > 1)
        note("the largest alpha was chosen: no penalised column clearly improves the prediction");
}

static void warn_about_convergence(const lasso_settings *settings, const lasso_result *result)
{
    const char *remedy = convergence_remedy(settings->fit.max_iter);
    if (!result->report.converged)
        warning("the fit did not converge: its objective may be %.3g above the least; %s",
                result->report.gap, remedy);
    else if (result->cv)
        warning("%" PRId64 " fit%s within the folds did not converge (gap up to %.3g), so alpha "
                "may be badly chosen; %s",
                result->cv->unconverged, plural(result->cv->unconverged), result->cv->worst_gap,
                remedy);
}

static exit_status present(const lasso_settings *settings, const lasso_result *result)
{
    result_forms forms = {lasso_print_table, lasso_write_json, lasso_write_model, lasso_print_page};
    if (results_present(&settings->common, forms, result))
        return STATUS_BAD_DATA;
    if (result->cv)
        warn_about_edge(settings, result->cv);
    if (result->converged)
        return STATUS_OK;
    warn_about_convergence(settings, result);
    return STATUS_NOT_CONVERGED;
}

static exit_status run(const lasso_settings *settings)
{
    dataset data;
    lasso_result result = {.settings = settings, .data = &data};
    data_part part = {0};
    exit_status status = ranks_agree(dataset_load(&data, &settings->common.data));
    if (!status)
        status = part_take(&part, &data, (split_choice)settings->split);
    if (!status)
        status = fit(settings, &part, &result);
    if (!status && settings->common.report_path)
        status = trace_path(settings, &part, &result);
    if (!status && ranks_is_first())
        status = present(settings, &result);
    part_destroy(&part);
    pauca_path_destroy(result.path);
    pauca_cv_destroy(result.cv);
    free(result.coef);
    dataset_destroy(&data);
    return status;
}

exit_status lasso_command(int argc, char **argv)
{
    lasso_settings settings;
    if (ranks_start())
        return STATUS_BAD_DATA;
    exit_status status = ranks_agree(lasso_parse(&settings, argc, argv));
    if (!status && ranks_in_use() && is_standard_stream(settings.common.data.path))
        status = usage_error("only one rank can read standard input, so DATA must be a file");
    if (!status)
        status = run(&settings);
    settings_destroy(&settings.common);
    return ranks_finish(status);
}
