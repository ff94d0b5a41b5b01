/* The predictions as CSV, and as JSON with a list for each of its columns. */
#include "base/json.h"
#include "base/output.h"
#include "predict/predict.h"
#include "samples.h"

static span score_name(const saved_model *model, int64_t t)
{
    return model->is_regression ? span_of("prediction") : model->scores.items[t].name;
}

void predictions_print_csv(FILE *out, const void *content)
{
    const predictions *found = content;
    const saved_model *model = found->model;
    int64_t rows = found->data->X.rows;
    sample_list samples = samples_of(found->data);
    samples_print_heading(out, &samples);
    for (int64_t t = 0; t < model->scores.count; t++) {
        fputs(t > 0 ? "," : "", out);
        csv_print_text(out, score_name(model, t));
    }
    fputs(found->classes ? ",class\n" : "\n", out);

    for (int64_t i = 0; i < rows && !ferror(out); i++) {
        sample_print(out, &samples, i);
        for (int64_t t = 0; t < model->scores.count; t++)
            csv_print_number(out, found->scores[t * rows + i],
                             t + 1 < model->scores.count || found->classes ? ',' : '\n');
        if (found->classes) {
            csv_print_text(out, model->class_names[found->classes[i]]);
            fputc('\n', out);
        }
    }
}

static void open_column(json_writer *json, span name)
{
    json_open_array(json_key_text(json, name));
    json_one_line(json);
}

void predictions_print_json(FILE *out, const void *content)
{
    const predictions *found = content;
    const saved_model *model = found->model;
    int64_t rows = found->data->X.rows;
    json_writer writer = {.out = out}, *json = &writer;
    json_open(json);
    sample_list samples = samples_of(found->data);
    if (samples.named) {
        open_column(json, span_of("name"));
        for (int64_t i = 0; i < rows; i++)
            json_text(json_item(json), sample_name(&samples, i));
        json_close_array(json);
    }
    if (samples.numbered) {
        open_column(json, span_of("row"));
        for (int64_t i = 0; i < rows; i++)
            json_count(json_item(json), (uint64_t)dataset_row(found->data, i));
        json_close_array(json);
    }
    for (int64_t t = 0; t < model->scores.count; t++) {
        open_column(json, score_name(model, t));
        for (int64_t i = 0; i < rows; i++)
            json_number(json_item(json), found->scores[t * rows + i]);
        json_close_array(json);
    }
    if (found->classes) {
        open_column(json, span_of("class"));
        for (int64_t i = 0; i < rows; i++)
            json_text(json_item(json), model->class_names[found->classes[i]]);
        json_close_array(json);
    }
    json_close(json);
}
