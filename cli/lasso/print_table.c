/* The result as people read it. */
#include <inttypes.h>

#include "lasso/lasso.h"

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

static void print_coefficients(const dataset *data, const lasso_result *result, bool has_intercept)
{
    column_widths widths = {0};
    widen(&widths, span_of(INTERCEPT), result->report.intercept);
    for (int64_t j = 0; j < data->X.cols; j++)
        if (result->coef[j] != 0)
            widen(&widths, data->names[j], result->coef[j]);
    if (widths.whole + widths.fraction < (int)strlen(COEFFICIENT))
        widths.whole = (int)strlen(COEFFICIENT) - widths.fraction;

    printf("\n  %-*s  %*s\n", widths.name, "variable", widths.whole + widths.fraction, COEFFICIENT);
    for (int64_t j = 0; j < data->X.cols; j++)
        if (result->coef[j] != 0)
            print_row(widths, data->names[j], result->coef[j],
                      data->penalty_factor && data->penalty_factor[j] == 0);
    if (has_intercept)
        print_row(widths, span_of(INTERCEPT), result->report.intercept, false);
}

static void print_heading(const lasso_settings *settings, const dataset *data, const double *coef)
{
    int64_t chosen = 0;
    for (int64_t j = 0; j < data->X.cols; j++)
        chosen += coef[j] != 0;
    fputs(settings->fit.l1_ratio == 1 ? "Lasso for " : "Elastic net for ", stdout);
    text_print(stdout, data->target_name);
    printf(": %" PRId64 " of %" PRId64 " variable%s chosen, from %" PRId64 " row%s\n", chosen,
           data->X.cols, plural(data->X.cols), data->X.rows, plural(data->X.rows));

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

static void print_summary(const lasso_settings *settings, const lasso_result *result)
{
    const pauca_cv *cv = result->cv;
    printf("\n  alpha      %-12.6g ", result->alpha);
    if (cv) {
        printf("%s in %" PRId64 "-fold cross-validation%s\n",
               settings->cv.rule == PAUCA_RULE_MIN ? "least error" : "one-standard-error rule",
               cv->folds, settings->data.groups ? " by groups" : "");
    } else {
        puts("as given");
    }
    if (settings->fit.l1_ratio != 1)
        printf("  l1 ratio   %.6g\n", settings->fit.l1_ratio);
    if (cv)
        printf("  CV error   %-12.6g mean squared, with standard error %.3g\n",
               cv->mean_error[cv->alpha_index], cv->standard_error[cv->alpha_index]);
    printf("  objective  %.6g\n", result->report.objective);
    printf("  gap        %-12.2g %s\n", result->report.gap,
           result->converged ? "converged" : "NOT converged");
}

void lasso_print_table(const lasso_settings *settings, const dataset *data,
                       const lasso_result *result)
{
    print_heading(settings, data, result->coef);
    print_coefficients(data, result, settings->fit.fit_intercept);
    print_summary(settings, result);
}
