/* The report of `pauca eig`, `pca`, `fda` and `cca`. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "eigen/eigen.h"
#include "report/page.h"
#include "report/variables.h"

enum { MOST_NAMES = 40, MOST_VECTORS = 200 };

static void print_summary(FILE *out, const eigen_result *result)
{
    const eigen_settings *settings = result->settings;
    const dataset *data = &result->first;
    page_open(out, EIGEN_WORDS[settings->task].title, span_of(data->file.input.name));
    fprintf(out, "<p>%" PRId64 " variable%s", data->predictors, plural(data->predictors));
    if (settings->task == TASK_CCA) {
        fprintf(out, ", and %" PRId64 " of <bdi>", result->second.predictors);
        page_text(out, span_of(result->second.file.input.name));
        fputs("</bdi>", out);
    }
    if (settings->task != TASK_EIG)
        fprintf(out, ", from %" PRId64 " rows", data->X.rows);
    if (settings->task == TASK_FDA) {
        fprintf(out, " in %" PRId64 " classes of <bdi>", data->labels.count);
        page_text(out, data->target_name);
        fputs("</bdi>", out);
    }
    if (settings->task == TASK_PCA)
        fprintf(out, ". They are centred, %s scaled to unit variance",
                settings->fit.standardize ? "and" : "but not");
    fputs(".</p>\n", out);
    if (lacks_its_proof(result))
        page_alert(out, "The search reached a limit before it had a proof. See the certificate.");
}

static void print_weights(FILE *out, const eigen_result *result, int64_t t, const dataset *view)
{
    eigen_task task = result->settings->task;
    double *coef = weights_in(result, t, view);
    if (task == TASK_CCA)
        page_paragraph(out, "In %s:", view == &result->first ? "X" : "Y");
    page_variables(out, &(linear_model){view, coef}, task == TASK_FDA || task == TASK_CCA, false);
    free(coef);
}

static void print_vector(FILE *out, const eigen_result *result, int64_t t)
{
    const pauca_eigenvectors *vectors = result->vectors;
    eigen_task task = result->settings->task;
    if (vectors->count > 1)
        fprintf(out, "<h3>%s %" PRId64 "</h3>\n", EIGEN_WORDS[task].vector, t + 1);
    if (task == TASK_PCA && vectors->total_variance > 0)
        page_paragraph(out, "Its variance is %.6g, or %.1f%% of the total%s.",
                       vectors->explained[t], 100 * vectors->explained[t] / vectors->total_variance,
                       t > 0 ? ", beyond the earlier components" : "");
    else if (task != TASK_EIG)
        page_paragraph(out, "Its %s is %.6g.", EIGEN_WORDS[task].explained, vectors->explained[t]);
    print_weights(out, result, t, &result->first);
    if (task == TASK_CCA)
        print_weights(out, result, t, &result->second);
}

static void print_supports(FILE *out, const eigen_result *result, int64_t shown)
{
    const pauca_eigenvectors *vectors = result->vectors;
    fputs("<table class=\"facts\"><thead><tr><th>k</th><th>variables</th></tr></thead><tbody>\n",
          out);
    for (int64_t t = 0; t < shown; t++) {
        int64_t first = vectors->starts[t], count = vectors->starts[t + 1] - first;
        fprintf(out, "<tr><td class=\"value\">%" PRIu64 "</td><td>", limit_of(result->settings, t));
        for (int64_t k = 0, column; k < count && k < MOST_NAMES; k++) {
            const dataset *view = view_of(result, vectors->indices[first + k], &column);
            fputs(k > 0 ? ", <bdi>" : "<bdi>", out);
            page_text(out, view->names[column]);
            fputs("</bdi>", out);
        }
        if (count > MOST_NAMES)
            fprintf(out, " and %" PRId64 " more", count - MOST_NAMES);
        fputs("</td></tr>\n", out);
    }
    fputs("</tbody></table>\n", out);
}

typedef struct {
    double k, value, bound;
} point;

static int by_rising_k(const void *first, const void *second)
{
    const point *a = first, *b = second;
    return (a->k > b->k) - (a->k < b->k);
}

static void print_curve(FILE *out, const eigen_result *result, const pauca_eigenvectors *sweep,
                        const int64_t *counts)
{
    int64_t n = sweep->count;
    point *points = allocate(n, sizeof *points);
    bool has_bounds = false;
    for (int64_t t = 0; t < n; t++) {
        points[t] = (point){(double)counts[t], sweep->objectives[t], sweep->bounds[t]};
        has_bounds |= !sweep->optimal[t] && isfinite(sweep->bounds[t]);
    }
    qsort(points, (size_t)n, sizeof *points, by_rising_k);
    double *k = allocate(n, 3 * sizeof *k), *values = k + n, *bounds = values + n;
    for (int64_t t = 0; t < n; t++) {
        k[t] = points[t].k;
        values[t] = points[t].value;
        bounds[t] = points[t].bound;
    }
    page_heading(out, "Curve against k");
    page_paragraph(out, "The best value found with k non-zeros%s%s.",
                   result->curve ? ", in a separate search for the first vector" : "",
                   has_bounds ? ", and a bound that no vector can pass" : "");
    const curve curves[] = {{span_of("value"), values}, {span_of("bound"), bounds, .dashed = true}};
    chart_print(out, &(chart){.x_title = "k, the number of non-zeros",
                              .y_title = "value",
                              .x_scale = SCALE_WHOLE,
                              .dots = true,
                              .count = n,
                              .x = k,
                              .curves = curves,
                              .curve_count = has_bounds ? 2 : 1,
                              .mark_label = result->curve ? "given" : NULL,
                              .mark = fmin((double)result->settings->fit.nonzeros, k[n - 1])});
    free(k);
    free(points);
}

static void print_certificate(FILE *out, const eigen_result *result, int64_t shown)
{
    const eigen_settings *settings = result->settings;
    const pauca_eigenvectors *vectors = result->vectors;
    page_heading(out, "Certificate");
    page_paragraph(out,
                   "The search %s the value x'Ax / x'Cx, by --method %s. No vector with as few "
                   "non-zeros has a value beyond the bound.",
                   settings->fit.largest ? "maximises" : "minimises", settings->method.text);
    fputs("<table class=\"facts\"><thead><tr><th></th><th>value</th><th>bound</th><th></th></tr>"
          "</thead><tbody>\n",
          out);
    for (int64_t t = 0; t < shown; t++) {
        if (settings->fit.sweep)
            fprintf(out, "<tr><th>k = %" PRIu64, limit_of(settings, t));
        else
            fprintf(out, "<tr><th>%s %" PRId64, EIGEN_WORDS[settings->task].vector, t + 1);
        fprintf(out, "</th><td class=\"value\">%.6g</td><td class=\"value\">",
                vectors->objectives[t]);
        if (isfinite(vectors->bounds[t]))
            fprintf(out, "%.6g", vectors->bounds[t]);
        else
            fputs("none", out);
        fprintf(out, "</td><td class=\"aside\">%s</td></tr>\n",
                vectors->optimal[t] ? "proved the best" : "not proved the best");
    }
    fputs("</tbody></table>\n", out);
}

void eigen_print_page(FILE *out, const void *content)
{
    const eigen_result *result = content;
    const int64_t *sweep = result->settings->fit.sweep;
    int64_t count = result->vectors->count, shown = count < MOST_VECTORS ? count : MOST_VECTORS;
    print_summary(out, result);
    if (sweep)
        print_curve(out, result, result->vectors, sweep);
    page_heading(out, "Chosen variables");
    if (sweep)
        print_supports(out, result, shown);
    for (int64_t t = 0; t < shown && !sweep; t++)
        print_vector(out, result, t);
    if (shown < count)
        page_paragraph(out, "%" PRId64 " more are left out here; --json gives them all.",
                       count - shown);
    if (result->curve)
        print_curve(out, result, result->curve, result->curve_counts);
    print_certificate(out, result, shown);
    page_close(out);
}
