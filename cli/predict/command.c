/* `pauca predict`: reads a model, makes its variables from new data, and applies it. */
#include "base/memory.h"
#include "base/output.h"
#include "commands.h"
#include "predict/predict.h"

static const char HELP[] =
    "Usage: pauca predict MODEL DATA [OPTIONS]\n"
    "\n"
    "Applies a model that lasso, lars, omp, bpdn, pca, fda or cca saved with -o, and\n"
    "prints CSV with a line for each row of DATA, and its name if it has one. DATA\n"
    "needs only the columns that the model uses, in any order: they are found by\n"
    "name, or without names by position. Text is encoded as it was for the fit.\n"
    "Defaults are in brackets.\n";

static const char EXAMPLES[] = "  pauca predict model.json patients.csv -o predictions.csv\n"
                               "  pauca predict model.json held_out.csv --target y\n";

enum { VIEW_X, VIEW_Y };

typedef struct {
    common_settings common;
    const char *model_path, *output;
    int view;
} predict_settings;

static exit_status parse(predict_settings *settings, int argc, char **argv)
{
    *settings = (predict_settings){.output = "-"};
    dataset_request *data = &settings->common.data;
    data->keeps_unlabelled = true;
    const char *data_path = NULL;
    int missing = MISSING_ERROR;
    command_syntax syntax = {.name = "predict",
                             .help_before = HELP,
                             .examples = EXAMPLES,
                             .second_operand = &data_path,
                             .operands = "a model and a data file"};
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {.help = "Columns and files:"},
        {"target", "COLUMN", "the true values or classes, to report the error",
         .string = &data->target},
        {"missing", "error|drop|mean", "drop leaves out rows that lack a value; the others\n"
 "fill in the means of a fit with --missing mean, or stop", "error", .choice = &missing},
        {"view", "x|y", "which table of pauca cca DATA is like", "x", .choice = &settings->view},
        output_option(&settings->output, "where to write the predictions"));
    /* clang-format on */
    exit_status status = settings_parse(&syntax, &settings->common, argc, argv);
    settings->model_path = data->path;
    data->path = data_path;
    data->reading.missing = (missing_policy)missing;
    if (status)
        return status;
    if (is_standard_stream(settings->model_path) && is_standard_stream(data_path))
        return usage_error("the model and the data cannot both be standard input");
    const char *inputs[] = {settings->model_path, data_path, data->target};
    return output_check("--output", settings->output, inputs, 3);
}

static void evaluate(const linear_function *function, const dataset *data, double *values)
{
    double *coef = allocate(data->X.cols + 1, sizeof *coef);
    for (int64_t k = 0; k < function->term_count; k++)
        coef[function->terms[k].variable] = function->terms[k].coef;
    dataset_multiply(data, coef, values);
    for (int64_t i = 0; i < data->X.rows; i++)
        values[i] += function->intercept;
    free(coef);
}

/* The first of the largest. */
static void choose_by_discriminants(const function_list *list, const dataset *data,
                                    int64_t *classes)
{
    double *best = allocate(data->X.rows, sizeof *best);
    double *values = allocate(data->X.rows, sizeof *values);
    for (int64_t c = 0; c < list->count; c++) {
        evaluate(&list->items[c], data, values);
        for (int64_t i = 0; i < data->X.rows; i++) {
            if (c == 0 || values[i] > best[i]) {
                best[i] = values[i];
                classes[i] = c;
            }
        }
    }
    free(values);
    free(best);
}

static void apply(predictions *found)
{
    const saved_model *model = found->model;
    int64_t rows = found->data->X.rows;
    found->scores = allocate(rows, (size_t)model->scores.count * sizeof *found->scores);
    for (int64_t t = 0; t < model->scores.count; t++)
        evaluate(&model->scores.items[t], found->data, found->scores + t * rows);
    if (model->class_count == 0)
        return;
    found->classes = allocate(rows, sizeof *found->classes);
    if (model->is_regression)
        for (int64_t i = 0; i < rows; i++)
            found->classes[i] = found->scores[i] > model->threshold;
    else
        choose_by_discriminants(&model->discriminants, found->data, found->classes);
}

static exit_status predict(const predict_settings *settings, const saved_model *model)
{
    const dataset_request *request = &settings->common.data;
    if (request->target && !model->is_regression && model->class_count == 0)
        return usage_error("--target has nothing to be compared with: %s gives only scores",
                           model->name);
    dataset data;
    predictions found = {model, &data};
    exit_status status = dataset_load_like(&data, request, model->name, &model->file,
                                           model->variables, model->variable_count);
    if (!status && request->target && !data.labels.codes)
        status = usage_error("--target: %s has no column %s", data.file.input.name,
                             text_excerpt(span_of(request->target)).text);
    if (!status) {
        progress_show("predicting", 0, 0, "");
        apply(&found);
        status = output_write(
            settings->output,
            settings->common.json ? predictions_print_json : predictions_print_csv, &found);
    }
    if (!status && request->target)
        status = predictions_compare(&found, request->target);
    if (!status && !model->converged)
        warning("the fit that made %s did not converge", model->name);
    free(found.classes);
    free(found.scores);
    dataset_destroy(&data);
    return status;
}

exit_status predict_command(int argc, char **argv)
{
    predict_settings settings;
    exit_status status = parse(&settings, argc, argv);
    if (!status) {
        saved_model model;
        status = saved_read(&model, settings.model_path, settings.view == VIEW_Y);
        if (!status)
            status = predict(&settings, &model);
        saved_destroy(&model);
    }
    settings_destroy(&settings.common);
    return status;
}
