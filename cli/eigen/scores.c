/* Each row's scores as CSV: a column for each vector, and in CCA for each of its two views. */
#include <inttypes.h>

#include "base/memory.h"
#include "base/output.h"
#include "eigen/eigen.h"
#include "samples.h"

static void add_scores(const eigen_result *result, int64_t t, const dataset *view, double *scores)
{
    const pauca_eigenvectors *vectors = result->vectors;
    double *values = allocate(view->X.rows, sizeof *values);
    for (int64_t k = vectors->starts[t], column; k < vectors->starts[t + 1]; k++) {
        int64_t i = vectors->indices[k];
        if (view_of(result, i, &column) != view)
            continue;
        dataset_column(view, column, values);
        for (int64_t row = 0; row < view->X.rows; row++)
            scores[row] +=
                (values[row] - vectors->means[i]) / vectors->scales[i] * vectors->values[k];
    }
    free(values);
}

score_words score_name(const eigen_result *result, int64_t t, const dataset *view)
{
    const int64_t *sweep = result->settings->fit.sweep;
    const char *stem = view == &result->first ? "x" : "y";
    score_words name;
    snprintf(name.text, sizeof name.text, "%s%s%" PRId64,
             result->settings->task == TASK_CCA ? stem : "score", sweep ? "_k" : "",
             sweep ? sweep[t] : t + 1);
    return name;
}

void eigen_print_scores(FILE *out, const void *content)
{
    const eigen_result *result = content;
    const eigen_settings *settings = result->settings;
    int views = settings->task == TASK_CCA ? 2 : 1;
    int64_t columns = views * result->vectors->count, rows = result->first.X.rows;
    sample_list samples = samples_of(&result->first);
    double *scores = allocate(rows, (size_t)columns * sizeof *scores);
    samples_print_heading(out, &samples);
    for (int64_t c = 0; c < columns; c++) {
        const dataset *view = c % views ? &result->second : &result->first;
        fprintf(out, "%s%c", score_name(result, c / views, view).text,
                c + 1 < columns ? ',' : '\n');
        add_scores(result, c / views, view, scores + c * rows);
    }
    for (int64_t row = 0; row < rows && !ferror(out); row++) {
        sample_print(out, &samples, row);
        for (int64_t c = 0; c < columns; c++)
            csv_print_number(out, scores[c * rows + row], c + 1 < columns ? ',' : '\n');
    }
    free(scores);
}
