/* A path and its last model, for people, in JSON and as a report. */
#include <inttypes.h>

#include "pursuit/page.h"
#include "pursuit/path.h"
#include "pursuit/summary.h"
#include "report/page.h"
#include "report/variables.h"
#include "saved/write.h"

static const struct {
    const char *title, *name;
} METHODS[] = {[PAUCA_OMP] = {"Orthogonal matching pursuit", "omp"},
               [PAUCA_LAR] = {"Least-angle regression", "lar"},
               [PAUCA_LASSO_LARS] = {"Lasso path", "lasso"}};

static bool has_penalties(const path_result *result)
{
    return result->settings->fit.method != PAUCA_OMP;
}

static double alpha_at(const path_result *result, int64_t t)
{
    double penalty = result->path->penalties[t];
    /* Dividing might not give back the very number that the user typed. */
    if (penalty == result->settings->fit.penalty)
        return result->settings->alpha;
    return penalty / (double)result->data->X.rows;
}

/* The index after the events of vector t, which start at first. */
static int64_t end_of_events(const path_result *result, int64_t first, int64_t t)
{
    while (first < result->event_count && result->events[first].at == t)
        first++;
    return first;
}

static void print_steps(const path_result *result)
{
    const pauca_codes *path = result->path;
    fputs(has_penalties(result) ? "\n  knot  alpha        " : "\n  step  ", stdout);
    puts("residual     non-zeros  change");
    for (int64_t t = 0, k = 0; t < path->count; t++) {
        printf("  %4" PRId64 "  ", t);
        if (has_penalties(result))
            printf("%-12.6g ", alpha_at(result, t));
        printf("%-12.6g %9" PRId64, path->residual_norms[t], path->starts[t + 1] - path->starts[t]);
        const char *separator = "  ";
        for (int64_t end = end_of_events(result, k, t); k < end; k++) {
            fputs(separator, stdout);
            text_print(stdout, result->data->names[result->events[k].column]);
            fputs(result->events[k].enters ? " enters" : " leaves", stdout);
            separator = ", ";
        }
        putchar('\n');
    }
}

void path_print_table(const void *content)
{
    const path_result *result = content;
    const pauca_pursuit_options *fit = &result->settings->fit;
    int64_t last = result->path->count - 1;
    model_print_heading(&result->model, METHODS[fit->method].title);
    model_print_preparation(fit->fit_intercept, fit->standardize);
    print_steps(result);
    model_print_coefficients(&result->model, fit->fit_intercept);

    putchar('\n');
    if (has_penalties(result))
        printf("  alpha      %.6g\n", alpha_at(result, last));
    print_residual(result->settings, result->path->residual_norms[last], result->data->X.rows);
    printf("  ended      %s%s\n",
           ending_explain(result->settings, result->path->endings[last]).text,
           result->converged ? "" : "; NOT converged");
}

static void write_names(json_writer *json, const path_result *result, int64_t first, int64_t end,
                        bool enters)
{
    json_open_array(json);
    for (int64_t k = first; k < end; k++)
        if (result->events[k].enters == enters)
            json_text(json_item(json), result->data->names[result->events[k].column]);
    json_close_array(json);
}

static void write_steps(json_writer *json, const path_result *result)
{
    const pauca_codes *path = result->path;
    json_open_array(json);
    for (int64_t t = 0, first = 0; t < path->count; t++) {
        int64_t end = end_of_events(result, first, t);
        json_open(json_item(json));
        json_one_line(json);
        if (has_penalties(result))
            json_number(json_key(json, "alpha"), alpha_at(result, t));
        json_number(json_key(json, "residual_norm"), path->residual_norms[t]);
        write_names(json_key(json, "enters"), result, first, end, true);
        write_names(json_key(json, "leaves"), result, first, end, false);
        json_open(json_key(json, "coef"));
        for (int64_t k = path->starts[t]; k < path->starts[t + 1]; k++)
            json_number(json_key_text(json, result->data->names[path->indices[k]]),
                        path->values[k]);
        json_close(json);
        json_number(json_key(json, "intercept"), path->intercepts[t]);
        json_close(json);
        first = end;
    }
    json_close_array(json);
}

static void write_members(json_writer *json, const path_result *result)
{
    const pursuit_settings *settings = result->settings;
    const pauca_codes *path = result->path;
    int64_t last = path->count - 1;
    model_write(json, &result->model);
    if (has_penalties(result))
        json_number(json_key(json, "alpha"), alpha_at(result, last));
    json_text(json_key(json, "method"), span_of(METHODS[settings->fit.method].name));
    json_text(json_key(json, "ending"), span_of(ending_name(path->endings[last])));
    json_bool(json_key(json, "converged"), result->converged);
    write_fit(json, settings, result->data, path->residual_norms[last], path->steps[last]);
}

void path_write_json(json_writer *json, const void *content)
{
    write_members(json, content);
    write_steps(json_key(json, "path"), content);
}

void path_write_model(json_writer *json, const void *content)
{
    const path_result *result = content;
    saved_write_heading(json, has_penalties(result) ? "lars" : "omp", LOSS_SQUARED);
    write_members(json, result);
    saved_write_input(json_key(json, "input"), result->data, result->model.coef);
}

void path_print_page(FILE *out, const void *content)
{
    const path_result *result = content;
    const pauca_codes *path = result->path;
    int64_t last = path->count - 1, rows = result->data->X.rows;
    page_open_model(out, &result->model, METHODS[result->settings->fit.method].title);
    if (!result->converged)
        page_alert(out, "The pursuit ended short of its limit. See the certificate below.");
    page_pursuit(out, result->settings, &result->model, path, "alpha", (double)rows);
    if (has_penalties(result))
        page_figure(out, "alpha", alpha_at(result, last), "the penalty at the end of the path");
    page_close_pursuit(out, result->settings, rows, path->residual_norms[last], path->endings[last],
                       result->converged);
}
