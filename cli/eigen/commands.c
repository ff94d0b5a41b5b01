/* Reads the files, calls the library and presents the vectors. */
#include "commands.h"

#include "base/output.h"
#include "eigen/eigen.h"
#include "library.h"
#include "results.h"

static pauca_status call_library(pauca_context *ctx, const eigen_result *result,
                                 const pauca_eig_options *fit, pauca_eigenvectors **vectors)
{
    const pauca_matrix *first = &result->first.X;
    const pauca_matrix *second = result->settings->second.path ? &result->second.X : NULL;
    const coded_labels *labels = &result->first.labels;
    switch (result->settings->task) {
    case TASK_EIG:
        return pauca_eig(ctx, first, second, fit, vectors);
    case TASK_PCA:
        return pauca_pca(ctx, first, fit, vectors);
    case TASK_FDA:
        return pauca_fda(ctx, first, labels->codes, labels->count, fit, vectors);
    default:
        return pauca_cca(ctx, first, second, fit, vectors);
    }
}

static exit_status solve(eigen_result *result)
{
    pauca_context *ctx = library_begin(&result->settings->common, "searching");
    pauca_status outcome = call_library(ctx, result, &result->settings->fit, &result->vectors);
    /* The library's messages begin with the name of the matrix at fault. */
    const char *error = pauca_context_error(ctx);
    bool blames_second = strncmp(error, "C ", 2) == 0 || strncmp(error, "Y ", 2) == 0;
    return library_end(ctx, outcome, blames_second ? &result->second : &result->first);
}

/* For the report: the first vector at counts up to somewhat above the given one. */
static exit_status trace_curve(eigen_result *result)
{
    pauca_eig_options fit = result->settings->fit;
    bool is_cca = result->settings->task == TASK_CCA;
    int64_t variables = result->first.predictors + (is_cca ? result->second.predictors : 0);
    int64_t first = is_cca ? 2 : 1, given = fit.nonzeros < variables ? fit.nonzeros : variables;
    int64_t last = given + given / 2 + 2 < variables ? given + given / 2 + 2 : variables;
    fit.sweep = result->curve_counts;
    fit.sweep_count = last - first < CURVE_POINTS ? last - first + 1 : CURVE_POINTS;
    for (int64_t t = 0; t < fit.sweep_count; t++)
        result->curve_counts[t] = first + (t > 0 ? t * (last - first) / (fit.sweep_count - 1) : 0);
    fit.nonzeros = fit.components = 0;
    if (strcmp(fit.method, "exact") == 0)
        fit.method = "auto"; /* a proof for a larger count could take far longer than the fit */
    pauca_context *ctx = library_begin(&result->settings->common, "tracing the curve");
    return library_end(ctx, call_library(ctx, result, &fit, &result->curve), &result->first);
}

bool lacks_its_proof(const eigen_result *result)
{
    bool all_optimal = true;
    for (int64_t t = 0; t < result->vectors->count; t++)
        all_optimal &= result->vectors->optimal[t];
    return !all_optimal && strcmp(result->settings->method.text, "exact") == 0;
}

static exit_status present(const eigen_result *result)
{
    const eigen_settings *settings = result->settings;
    if (settings->task == TASK_EIG && result->vectors->ridge > 0)
        note("%s is singular, so %g of its diagonal was added to it",
             result->second.file.input.name, result->vectors->ridge);
    const char *scores = settings->common.scores_path;
    result_forms forms = {eigen_print_table, eigen_write_json, eigen_write_model, eigen_print_page};
    if ((scores && output_write(scores, eigen_print_scores, result)) ||
        results_present(&settings->common, forms, result))
        return STATUS_BAD_DATA;
    if (!lacks_its_proof(result))
        return STATUS_OK;
    warning("the search reached a limit before it had a proof, so a better vector may exist, up to "
            "the bound; raise --max-work, or use fewer variables");
    return STATUS_NOT_CONVERGED;
}

static exit_status run(eigen_task task, int argc, char **argv)
{
    eigen_settings settings;
    exit_status status = eigen_parse(&settings, task, argc, argv);
    if (!status) {
        eigen_result result = {.settings = &settings};
        status = eigen_load(&result);
        if (!status)
            status = solve(&result);
        if (!status && settings.common.report_path && !settings.fit.sweep &&
            settings.fit.y_nonzeros == 0)
            status = trace_curve(&result);
        if (!status)
            status = present(&result);
        pauca_eigenvectors_destroy(result.curve);
        pauca_eigenvectors_destroy(result.vectors);
        dataset_destroy(&result.second);
        dataset_destroy(&result.first);
    }
    eigen_settings_destroy(&settings);
    return status;
}

exit_status eig_command(int argc, char **argv)
{
    return run(TASK_EIG, argc, argv);
}

exit_status pca_command(int argc, char **argv)
{
    return run(TASK_PCA, argc, argv);
}

exit_status fda_command(int argc, char **argv)
{
    return run(TASK_FDA, argc, argv);
}

exit_status cca_command(int argc, char **argv)
{
    return run(TASK_CCA, argc, argv);
}
