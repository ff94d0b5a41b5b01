/* `pauca bpdn`. */
#include "base/memory.h"
#include "commands.h"
#include "library.h"
#include "pursuit/page.h"
#include "pursuit/summary.h"
#include "report/page.h"
#include "report/variables.h"
#include "results.h"
#include "saved/write.h"

static const char HELP[] =
    "Usage: pauca bpdn DATA --target COLUMN --max-residual R | --noise S [OPTIONS]\n"
    "\n"
    "Basis pursuit denoising: the coefficients of least l1 norm whose residual is\n"
    "within a bound, which may be 0. The columns are taken as they are, with no\n"
    "intercept. The penalty that it reports is the P for which they also minimise\n"
    "|residual|^2 / 2 + P |coef|_1; that is n times the alpha of pauca lasso. DATA\n"
    "has n samples, in rows. Defaults are in brackets.\n";

static const char EXAMPLES[] = "  pauca bpdn measurements.csv --target b --noise 0.1\n"
                               "  pauca bpdn measurements.csv --target b --max-residual 0 --json\n";

static exit_status parse(pursuit_settings *settings, int argc, char **argv)
{
    command_syntax syntax = {.name = "bpdn", .help_before = HELP, .examples = EXAMPLES};
    pursuit_init(settings);
    add_column_options(&syntax, &settings->common);
    OPTIONS_ADD(&syntax, {.help = "The bound, by one of:"});
    add_bound_options(&syntax, settings);
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {.help = "Model:"},
        {"standardize", NULL, "take the l1 norm for columns of unit variance",
         .flag = &settings->fit.standardize},
        {"intercept", NULL, "fit an intercept", .flag = &settings->fit.fit_intercept},
        positive_option(&settings->fit.positive));
    /* clang-format on */
    exit_status status = fit_parse(&syntax, settings, argc, argv);
    if (!status && !has_bound(settings))
        return usage_error("bpdn needs --max-residual or --noise; --max-residual 0 fits exactly");
    return status;
}

static const char TITLE[] = "Basis pursuit denoising";

typedef struct {
    const pursuit_settings *settings;
    linear_model model;
    pauca_bpdn_report report;
    pauca_codes *path; /* for a report only */
} bpdn_result;

static void print_table(const void *content)
{
    const bpdn_result *result = content;
    const pursuit_settings *settings = result->settings;
    const pauca_bpdn_report *report = &result->report;
    model_print_heading(&result->model, TITLE);
    model_print_preparation(settings->fit.fit_intercept, settings->fit.standardize);
    model_print_coefficients(&result->model, settings->fit.fit_intercept);
    printf("\n  l1 norm    %.6g\n", report->l1_norm);
    printf("  gap        %.2g\n", report->gap);
    printf("  penalty    %-12.6g in |residual|^2 / 2 + penalty |coef|_1\n", report->penalty);
    print_residual(settings, report->residual_norm, result->model.data->X.rows);
    printf("  ended      %s\n", ending_explain(settings, PAUCA_END_RESIDUAL).text);
}

static void write_json(json_writer *json, const void *content)
{
    const bpdn_result *result = content;
    const pauca_bpdn_report *report = &result->report;
    model_write(json, &result->model);
    json_number(json_key(json, "penalty"), report->penalty);
    json_number(json_key(json, "objective"), report->l1_norm);
    json_number(json_key(json, "gap"), report->gap);
    /* The library makes an error of any other ending. */
    json_text(json_key(json, "ending"), span_of(ending_name(PAUCA_END_RESIDUAL)));
    json_bool(json_key(json, "converged"), report->converged);
    write_fit(json, result->settings, result->model.data, report->residual_norm, report->steps);
}

static void write_model(json_writer *json, const void *content)
{
    const bpdn_result *result = content;
    saved_write_heading(json, "bpdn", LOSS_SQUARED);
    write_json(json, result);
    saved_write_input(json_key(json, "input"), result->model.data, result->model.coef);
}

static void print_page(FILE *out, const void *content)
{
    const bpdn_result *result = content;
    const pauca_bpdn_report *report = &result->report;
    page_open_model(out, &result->model, TITLE);
    if (!report->converged)
        page_alert(out, "The l1 norm is not proved to be the least. See the certificate below.");
    page_pursuit(out, result->settings, &result->model, result->path, "penalty", 1);
    page_figure(out, "l1 norm", report->l1_norm, "of the coefficients");
    page_figure(out, "duality gap", report->gap,
                "no coefficients within the bound have an l1 norm that is lower by more than this");
    page_figure(out, "penalty", report->penalty, "at which the Lasso has the same solution");
    page_close_pursuit(out, result->settings, result->model.data->X.rows, report->residual_norm,
                       PAUCA_END_RESIDUAL, report->converged);
}

static exit_status fit(bpdn_result *result, double *coef)
{
    const pursuit_settings *settings = result->settings;
    const dataset *data = result->model.data;
    pauca_pursuit_options options = settings->fit;
    options.method = PAUCA_LASSO_LARS;
    pauca_bpdn_report_init(&result->report);
    pauca_context *ctx = library_begin(&settings->common, "fitting");
    pauca_status outcome = pauca_bpdn(ctx, &data->X, data->y, &options, coef, &result->report);
    result->model.intercept = result->report.intercept;
    if (outcome == PAUCA_OK && settings->common.report_path)
        outcome = pauca_pursuit_path(ctx, &data->X, data->y, &options, &result->path);
    return library_end(ctx, outcome, data);
}

static exit_status present(const bpdn_result *result)
{
    result_forms forms = {print_table, write_json, write_model, print_page};
    if (results_present(&result->settings->common, forms, result))
        return STATUS_BAD_DATA;
    if (result->report.converged)
        return STATUS_OK;
    warning("the l1 norm may be %.3g above its minimum, because the columns in use are nearly "
            "dependent; remove some with --ignore, or allow a larger residual",
            result->report.gap);
    return STATUS_NOT_CONVERGED;
}

static exit_status solve(void *settings, dataset *data)
{
    double *coef = allocate(data->X.cols, sizeof *coef);
    bpdn_result result = {settings, {data, coef}};
    exit_status status = fit(&result, coef);
    if (!status)
        status = present(&result);
    pauca_codes_destroy(result.path);
    free(coef);
    return status;
}

exit_status bpdn_command(int argc, char **argv)
{
    pursuit_settings settings;
    return settings_run(&settings.common, parse(&settings, argc, argv), solve, &settings);
}
