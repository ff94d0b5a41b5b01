#include "results.h"

#include "base/output.h"

void add_result_options(command_syntax *syntax, common_settings *settings, bool has_model)
{
    OPTIONS_ADD(syntax, {.help = "Results:"});
    if (has_model)
        OPTIONS_ADD(syntax, output_option(&settings->model_path,
                                          "save the model as JSON, for pauca predict"));
    OPTIONS_ADD(syntax, {"report", "FILE", "write a page of HTML, with charts",
                         .string = &settings->report_path});
}

exit_status results_check(const common_settings *settings, const char *other_input,
                          const char *scores)
{
    const dataset_request *data = &settings->data;
    const char *inputs[] = {data->path, other_input, data->target, data->weights, data->groups};
    const char *options[] = {"--json", "--output", "--report", "--scores"};
    const char *paths[] = {settings->json ? "-" : NULL, settings->model_path, settings->report_path,
                           scores};
    exit_status status = STATUS_OK;
    for (size_t k = 0; k < sizeof paths / sizeof *paths && !status; k++) {
        for (size_t earlier = 0; paths[k] && earlier < k; earlier++) {
            if (!paths[earlier] || !outputs_collide(paths[earlier], paths[k]))
                continue;
            if (is_standard_stream(paths[k]))
                return usage_error("%s and %s cannot share standard output", options[earlier],
                                   options[k]);
            return usage_error("%s and %s both name %s", options[earlier], options[k], paths[k]);
        }
        status = output_check(options[k], paths[k], inputs, sizeof inputs / sizeof *inputs);
    }
    return status;
}

exit_status results_write(const common_settings *settings,
                          void (*print_model)(FILE *out, const void *content),
                          void (*print_page)(FILE *out, const void *content), const void *content)
{
    if (settings->model_path && output_write(settings->model_path, print_model, content))
        return STATUS_BAD_DATA;
    return settings->report_path ? output_write(settings->report_path, print_page, content)
                                 : STATUS_OK;
}

bool results_replace_table(const common_settings *settings)
{
    return is_standard_stream(settings->model_path) || is_standard_stream(settings->report_path);
}
