#include "results.h"

#include "base/output.h"
#include "convert/write.h"

void add_result_options(command_syntax *syntax, common_settings *settings, bool has_model)
{
    OPTIONS_ADD(syntax, {.help = "Results:"});
    if (has_model)
        OPTIONS_ADD(syntax, output_option(&settings->model_path,
                                          "save the model as JSON, for pauca predict"));
    OPTIONS_ADD(syntax, {"report", "FILE", "write a page of HTML, with charts",
                         .string = &settings->report_path});
}

exit_status results_check(const common_settings *settings, const char *other_input)
{
    const dataset_request *data = &settings->data;
    const char *inputs[] = {data->path, other_input, data->target, data->weights, data->groups};
    const char *options[] = {"--json", "--output", "--report", "--scores"};
    const char *paths[] = {settings->json ? "-" : NULL, settings->model_path, settings->report_path,
                           settings->scores_path};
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
    if (!status && settings->model_path && format_of_path(settings->model_path) == WRITE_CSV)
        return usage_error("--output: %s would hold the model as JSON, not CSV; end it in .json",
                           settings->model_path);
    return status;
}

typedef struct {
    void (*write_members)(json_writer *json, const void *result);
    const void *result;
} json_object;

static void print_object(FILE *out, const void *content)
{
    const json_object *object = content;
    json_writer json = {.out = out};
    json_open(&json);
    object->write_members(&json, object->result);
    json_close(&json);
}

exit_status results_present(const common_settings *settings, result_forms forms, const void *result)
{
    const char *model = settings->model_path, *report = settings->report_path;
    if ((model && output_write(model, print_object, &(json_object){forms.model, result})) ||
        (report && output_write(report, forms.page, result)))
        return STATUS_BAD_DATA;
    if (settings->json)
        print_object(stdout, &(json_object){forms.json, result});
    else if (!is_standard_stream(model) && !is_standard_stream(report) &&
             !is_standard_stream(settings->scores_path))
        forms.table(result);
    return STATUS_OK;
}
