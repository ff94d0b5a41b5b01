#include "pursuit/summary.h"

#include "results.h"

exit_status fit_parse(command_syntax *syntax, pursuit_settings *settings, int argc, char **argv)
{
    add_result_options(syntax, &settings->common, true);
    exit_status status = pursuit_parse(syntax, settings, argc, argv);
    return status ? status : results_check(&settings->common, NULL);
}

void print_residual(const pursuit_settings *settings, double residual_norm, int64_t rows)
{
    printf("  residual   %-12.6g its norm", residual_norm);
    if (has_bound(settings))
        printf(", with the bound %.6g", bound_of(settings, rows));
    putchar('\n');
}

void write_fit(json_writer *json, const pursuit_settings *settings, const dataset *data,
               double residual_norm, int64_t steps)
{
    json_number(json_key(json, "residual_norm"), residual_norm);
    if (has_bound(settings))
        json_number(json_key(json, "max_residual"), bound_of(settings, data->X.rows));
    json_count(json_key(json, "steps"), (uint64_t)steps);
    json_bool(json_key(json, "fit_intercept"), settings->fit.fit_intercept);
    json_bool(json_key(json, "standardize"), settings->fit.standardize);
    model_write_data(json, data);
}
