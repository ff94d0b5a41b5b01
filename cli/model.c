#include "model.h"

#include <inttypes.h>

static const char INTERCEPT[] = "(intercept)", COEFFICIENT[] = "coefficient";

/* A longer name sticks out, rather than pushing every number away. */
enum { WIDEST_NAME = 48 };

typedef struct {
    char text[32];
    int whole, fraction; /* the characters before the decimal point, and from it on */
} figure;

typedef struct {
    int name, whole, fraction;
} column_widths;

static figure figure_of(double value)
{
    figure shown;
    int length = snprintf(shown.text, sizeof shown.text, "%.6g", value + 0.0);
    shown.whole = (int)strcspn(shown.text, ".e");
    shown.fraction = length - shown.whole;
    return shown;
}

static void widen(column_widths *widths, span name, double value)
{
    figure shown = figure_of(value);
    int64_t width = text_width(name);
    if (width > widths->name && width <= WIDEST_NAME)
        widths->name = (int)width;
    if (shown.whole > widths->whole)
        widths->whole = shown.whole;
    if (shown.fraction > widths->fraction)
        widths->fraction = shown.fraction;
}

static void print_row(column_widths widths, span name, double value, bool kept)
{
    figure shown = figure_of(value);
    int64_t width = text_width(name);
    int padding = width < widths.name ? widths.name - (int)width : 0;
    fputs("  ", stdout);
    text_print(stdout, name);
    printf("%*s  %s", padding + widths.whole - shown.whole, "", shown.text);
    if (kept)
        printf("%*s  kept", widths.fraction - shown.fraction, "");
    putchar('\n');
}

void model_print_coefficients(const linear_model *model, bool has_intercept)
{
    const dataset *data = model->data;
    column_widths widths = {0};
    widen(&widths, span_of(INTERCEPT), model->intercept);
    for (int64_t j = 0; j < data->X.cols; j++)
        if (model->coef[j] != 0)
            widen(&widths, data->names[j], model->coef[j]);
    if (widths.whole + widths.fraction < (int)strlen(COEFFICIENT))
        widths.whole = (int)strlen(COEFFICIENT) - widths.fraction;

    printf("\n  %-*s  %*s\n", widths.name, "variable", widths.whole + widths.fraction, COEFFICIENT);
    for (int64_t j = 0; j < data->X.cols; j++)
        if (model->coef[j] != 0)
            print_row(widths, data->names[j], model->coef[j],
                      data->penalty_factor && data->penalty_factor[j] == 0);
    if (has_intercept)
        print_row(widths, span_of(INTERCEPT), model->intercept, false);
}

int64_t model_size(const linear_model *model)
{
    int64_t chosen = 0;
    for (int64_t j = 0; j < model->data->X.cols; j++)
        chosen += model->coef[j] != 0;
    return chosen;
}

void model_print_heading(const linear_model *model, const char *method)
{
    const dataset *data = model->data;
    printf("%s for ", method);
    text_print(stdout, data->target_name);
    printf(": %" PRId64 " of %" PRId64 " variable%s chosen, from %" PRId64 " row%s\n",
           model_size(model), data->predictors, plural(data->predictors), data->X.rows,
           plural(data->X.rows));

    const two_classes *classes = &data->classes;
    if (!classes->present)
        return;
    fputs("The target has two classes, ", stdout);
    for (int k = 0; k < 2; k++) {
        if (classes->labels[k].begin)
            printf("%s = ", text_excerpt(classes->labels[k]).text);
        printf("%g%s", classes->values[k], k == 0 ? " and " : ", fitted by least squares.\n");
    }
}

void model_print_preparation(bool has_intercept, bool standardized)
{
    printf("Columns are %s, and there is %s intercept.\n",
           standardized ? "standardised for the fit" : "taken as they are",
           has_intercept ? "an" : "no");
}

void model_write(json_writer *json, const linear_model *model)
{
    json_open(json_key(json, "coef"));
    for (int64_t j = 0; j < model->data->X.cols; j++)
        if (model->coef[j] != 0)
            json_number(json_key_text(json, model->data->names[j]), model->coef[j]);
    json_close(json);
    json_number(json_key(json, "intercept"), model->intercept);
}

static void write_classes(json_writer *json, const two_classes *classes)
{
    static const char *const keys[] = {"low", "high"};
    json_open(json);
    json_text(json_key(json, "fit"), span_of("least squares"));
    for (int k = 0; k < 2; k++) {
        json_open(json_key(json, keys[k]));
        if (classes->labels[k].begin)
            json_text(json_key(json, "label"), classes->labels[k]);
        json_number(json_key(json, "value"), classes->values[k]);
        json_close(json);
    }
    json_close(json);
}

void model_write_data(json_writer *json, const dataset *data)
{
    json_text(json_key(json, "target"), data->target_name);
    json_count(json_key(json, "rows"), (uint64_t)data->X.rows);
    json_count(json_key(json, "predictors"), (uint64_t)data->predictors);
    if (data->classes.present)
        write_classes(json_key(json, "classes"), &data->classes);
}
