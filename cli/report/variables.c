#include "report/variables.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "report/page.h"

/* These keep a page small enough to mail. */
enum { MOST_ROWS = 1000, MOST_CURVES = 150 };

typedef struct {
    int64_t column;
    double spread;
    double size, peak; /* of its effect in the model, and anywhere on the path */
} ranked;

static int by_falling_size(const void *first, const void *second)
{
    const ranked *a = first, *b = second;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    if (a->peak != b->peak)
        return a->peak > b->peak ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

/* The standard deviation, with the rows' weights, or 1 if that is 0, as the library takes it. */
static double spread_of(const dataset *data, int64_t j, double *values)
{
    dataset_column(data, j, values);
    long double total = 0, sum = 0, squares = 0; /* squares of doubles need the range */
    for (int64_t i = 0; i < data->X.rows; i++) {
        long double weight = data->weights ? data->weights[i] : 1;
        total += weight;
        sum += weight * values[i];
    }
    for (int64_t i = 0; i < data->X.rows; i++) {
        long double deviation = values[i] - sum / total;
        squares += (data->weights ? data->weights[i] : 1) * deviation * deviation;
    }
    return squares > 0 ? (double)sqrtl(squares / total) : 1;
}

/* Lists the columns whose peak is not 0, largest first. The caller frees the list. */
static ranked *rank(const linear_model *model, const double *peaks, bool as_effects, int64_t *count)
{
    const dataset *data = model->data;
    *count = 0;
    for (int64_t j = 0; j < data->X.cols; j++)
        *count += peaks[j] != 0;
    ranked *list = allocate(*count + 1, sizeof *list), *next = list;
    double *scratch = allocate(data->X.rows, sizeof *scratch);
    for (int64_t j = 0; j < data->X.cols; j++) {
        if (peaks[j] != 0) {
            double spread = as_effects ? spread_of(data, j, scratch) : 1;
            *next++ = (ranked){j, spread, fabs(model->coef[j]) * spread, fabs(peaks[j]) * spread};
        }
    }
    free(scratch);
    qsort(list, (size_t)*count, sizeof *list, by_falling_size);
    return list;
}

void page_open_model(FILE *out, const linear_model *model, const char *method)
{
    const dataset *data = model->data;
    page_open(out, method, data->target_name);
    fprintf(out, "<p>%" PRId64 " of %" PRId64 " variable%s chosen, from %" PRId64 " row%s of <bdi>",
            model_size(model), data->predictors, plural(data->predictors), data->X.rows,
            plural(data->X.rows));
    page_text(out, span_of(data->file.input.name));
    fputs("</bdi>.", out);
    if (data->classes.present) {
        fputs(" The target has two classes, ", out);
        for (int k = 0; k < 2; k++) {
            if (data->classes.labels[k].begin) {
                fputs("<bdi>", out);
                page_text(out, data->classes.labels[k]);
                fputs("</bdi> = ", out);
            }
            fprintf(out, "%g%s", data->classes.values[k],
                    k == 0 ? " and " : ", fitted by least squares.");
        }
    }
    fputs("</p>\n", out);
}

static void print_row(FILE *out, const linear_model *model, ranked row, double largest,
                      bool as_effects)
{
    const dataset *data = model->data;
    double value = model->coef[row.column],
           length = isfinite(largest) ? 50 * (row.size / largest) : 0;
    bool kept = data->penalty_factor && data->penalty_factor[row.column] == 0;
    fputs("<tr><td><bdi>", out);
    page_text(out, data->names[row.column]);
    fprintf(out, "</bdi>%s</td><td class=\"number\">%.6g</td>",
            kept ? " <span class=\"aside\">(kept)</span>" : "", value);
    if (as_effects)
        fprintf(out, "<td class=\"number\">%.3g</td>", value * row.spread);
    fprintf(out,
            "<td class=\"bar\"><div%s style=\"margin-left:%.1f%%;width:%.1f%%\"></div></td></tr>\n",
            value < 0 ? " class=\"negative\"" : "", value < 0 ? 50 - length : 50, length);
}

void page_variables(FILE *out, const linear_model *model, bool as_effects, bool has_intercept)
{
    int64_t count;
    ranked *list = rank(model, model->coef, as_effects, &count);
    fprintf(out,
            "<div class=\"scroll\"><table class=\"variables\">\n<thead><tr><th>variable</th>"
            "<th class=\"number\">coefficient</th>%s<th></th></tr></thead>\n<tbody>\n",
            as_effects ? "<th class=\"number\">effect</th>" : "");
    for (int64_t k = 0; k < count && k < MOST_ROWS; k++)
        print_row(out, model, list[k], list[0].size, as_effects);
    if (has_intercept)
        fprintf(out,
                "<tr><td class=\"aside\">(intercept)</td><td class=\"number\">%.6g</td>"
                "<td></td><td></td></tr>\n",
                model->intercept + 0.0);
    fputs("</tbody></table></div>\n", out);
    free(list);
    if (count > MOST_ROWS)
        page_paragraph(out, "%" PRId64 " smaller ones are left out here; --json gives them all.",
                       count - MOST_ROWS);
    if (as_effects && count > 0)
        fputs("<p class=\"aside\">A coefficient is in the data's own units. Its effect is that "
              "times the variable's standard deviation.</p>\n",
              out);
}

void page_path(FILE *out, chart frame, path_entries path, const linear_model *model)
{
    const dataset *data = model->data;
    double *peaks = allocate(data->X.cols, sizeof *peaks);
    for (int64_t k = 0; k < path.starts[frame.count]; k++)
        peaks[path.indices[k]] = fmax(peaks[path.indices[k]], fabs(path.values[k]));
    int64_t count;
    ranked *list = rank(model, peaks, true, &count);
    free(peaks);

    frame.curve_count = count < MOST_CURVES ? (int)count : MOST_CURVES;
    curve curves[MOST_CURVES];
    double *effects = allocate(frame.count, MOST_CURVES * sizeof *effects);
    int *places = allocate(data->X.cols, sizeof *places); /* from 1 */
    for (int k = 0; k < frame.curve_count; k++) {
        curves[k] = (curve){data->names[list[k].column], effects + k * frame.count};
        places[list[k].column] = k + 1;
    }
    for (int64_t t = 0; t < frame.count; t++) {
        for (int64_t k = path.starts[t]; k < path.starts[t + 1]; k++) {
            int place = places[path.indices[k]] - 1;
            if (place >= 0)
                effects[place * frame.count + t] = path.values[k] * list[place].spread;
        }
    }
    frame.curves = curves;
    frame.y_title = "effect";
    chart_print(out, &frame);
    if (count > MOST_CURVES)
        page_paragraph(out, "Of the %" PRId64 " variables on the path, the largest %d are drawn.",
                       count, MOST_CURVES);
    free(places);
    free(effects);
    free(list);
}
