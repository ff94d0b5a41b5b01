/* Each row's scores as CSV: a column for each vector, and in CCA for each of its two views. */
#include <inttypes.h>

#include "base/number_text.h"
#include "eigen/eigen.h"

static double score_of(const eigen_result *result, int64_t t, const dataset *view, int64_t row)
{
    const pauca_eigenvectors *vectors = result->vectors;
    const double *values = view->file.matrix + row * view->X.cols;
    double score = 0;
    for (int64_t k = vectors->starts[t], column; k < vectors->starts[t + 1]; k++) {
        int64_t i = vectors->indices[k];
        if (view_of(result, i, &column) == view)
            score += (values[column] - vectors->means[i]) / vectors->scales[i] * vectors->values[k];
    }
    return score;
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
    int64_t columns = views * result->vectors->count;
    for (int64_t c = 0; c < columns; c++)
        fprintf(out, "%s%c",
                score_name(result, c / views, c % views ? &result->second : &result->first).text,
                c + 1 < columns ? ',' : '\n');
    for (int64_t row = 0; row < result->first.X.rows && !ferror(out); row++) {
        for (int64_t c = 0; c < columns; c++) {
            char text[LONGEST_FORMATTED + 1];
            const dataset *view = c % views ? &result->second : &result->first;
            char *end = format_double(text, score_of(result, c / views, view, row));
            *end++ = c + 1 < columns ? ',' : '\n';
            fwrite(text, 1, (size_t)(end - text), out);
        }
    }
}
