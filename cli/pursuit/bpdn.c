/* `pauca bpdn`. */
#include "base/memory.h"
#include "commands.h"
#include "library.h"
#include "pursuit/summary.h"

static const char HELP[] =
    "Usage: pauca bpdn DATA --target COLUMN --max-residual R | --noise S [OPTIONS]\n"
    "\n"
    "Basis pursuit denoising: the coefficients of least l1 norm whose residual is\n"
    "within a bound, which may be 0. The columns are taken as they are, with no\n"
    "intercept. The penalty that it reports is the P for which they also minimise\n"
    "|residual|^2 / 2 + P |coef|_1; that is n times the alpha of pauca lasso. DATA is\n"
    "a table of n rows in a text file, such as CSV, or - for standard input.\n";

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
    exit_status status = pursuit_parse(&syntax, settings, argc, argv);
    if (!status && settings->common.data.path && !has_bound(settings))
        return usage_error("bpdn needs --max-residual or --noise; --max-residual 0 fits exactly");
    return status;
}

static void print_table(const pursuit_settings *settings, const linear_model *model,
                        const pauca_bpdn_report *report)
{
    model_print_heading(model, "Basis pursuit denoising");
    model_print_preparation(settings->fit.fit_intercept, settings->fit.standardize);
    model_print_coefficients(model, settings->fit.fit_intercept);
    printf("\n  l1 norm    %.6g\n", report->l1_norm);
    printf("  gap        %.2g\n", report->gap);
    printf("  penalty    %-12.6g in |residual|^2 / 2 + penalty |coef|_1\n", report->penalty);
    print_residual(settings, report->residual_norm, model->data->X.rows);
    printf("  ended      %s\n", ending_explain(settings, PAUCA_END_RESIDUAL).text);
}

static void print_json(const pursuit_settings *settings, const linear_model *model,
                       const pauca_bpdn_report *report)
{
    json_writer writer = {.out = stdout}, *json = &writer;
    json_open(json);
    model_write(json, model);
    json_number(json_key(json, "penalty"), report->penalty);
    json_number(json_key(json, "objective"), report->l1_norm);
    json_number(json_key(json, "gap"), report->gap);
    /* The library makes an error of any other ending. */
    json_text(json_key(json, "ending"), span_of(ending_name(PAUCA_END_RESIDUAL)));
    json_bool(json_key(json, "converged"), report->converged);
    write_fit(json, settings, model->data, report->residual_norm, report->steps);
    json_close(json);
}

static exit_status solve(const pursuit_settings *settings, const dataset *data)
{
    double *coef = allocate(data->X.cols, sizeof *coef);
    pauca_bpdn_report report;
    pauca_bpdn_report_init(&report);
    pauca_context *ctx = library_begin(&settings->common, "fitting");
    exit_status status =
        library_end(ctx, pauca_bpdn(ctx, &data->X, data->y, &settings->fit, coef, &report), data);
    linear_model model = {data, coef, report.intercept};
    if (!status && settings->common.json)
        print_json(settings, &model, &report);
    else if (!status)
        print_table(settings, &model, &report);
    free(coef);
    if (status || report.converged)
        return status;
    warning("the l1 norm may be %.3g above its minimum, because the columns in use are nearly "
            "dependent; remove some with --ignore, or allow a larger residual",
            report.gap);
    return STATUS_NOT_CONVERGED;
}

exit_status bpdn_command(int argc, char **argv)
{
    pursuit_settings settings;
    exit_status status = parse(&settings, argc, argv);
    if (!status && settings.common.data.path) {
        dataset data;
        status = dataset_load(&data, &settings.common.data);
        if (!status)
            status = solve(&settings, &data);
        dataset_destroy(&data);
    }
    settings_destroy(&settings.common);
    return status;
}
