/* The vectors for people: each with its weights, or a sweep as one line for each count. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "eigen/eigen.h"
#include "model.h"

enum { NAMES_ON_A_LINE = 8 };

const eigen_words EIGEN_WORDS[] = {
    [TASK_EIG] = {"eig", "Sparse eigenvector", "Vector", NULL},
    [TASK_PCA] = {"pca", "Sparse PCA", "Component", "variance"},
    [TASK_FDA] = {"fda", "Sparse FDA", "Discriminant", "Fisher ratio"},
    [TASK_CCA] = {"cca", "Sparse CCA", "Pair", "correlation"}};

static void print_heading(const eigen_result *result)
{
    const eigen_settings *settings = result->settings;
    const dataset *data = &result->first;
    printf("%s by %s: %" PRId64, EIGEN_WORDS[settings->task].title, settings->method.text,
           data->predictors);
    if (settings->task == TASK_CCA)
        printf(" + %" PRId64, result->second.predictors);
    printf(" variable%s", plural(result->vectors->variables));
    if (settings->task != TASK_EIG)
        printf(", %" PRId64 " rows", data->X.rows);
    if (settings->task == TASK_FDA) {
        printf(", %" PRId64 " classes of ", data->labels.count);
        text_print(stdout, data->target_name);
    }
    putchar('\n');
    if (settings->task == TASK_PCA)
        printf("Columns are centred, %s scaled to unit variance.\n",
               settings->fit.standardize ? "and" : "but not");
}

double *weights_in(const eigen_result *result, int64_t t, const dataset *view)
{
    const pauca_eigenvectors *vectors = result->vectors;
    double *coef = allocate(view->X.cols, sizeof *coef);
    for (int64_t k = vectors->starts[t], column; k < vectors->starts[t + 1]; k++)
        if (view_of(result, vectors->indices[k], &column) == view)
            coef[column] = vectors->values[k];
    return coef;
}

static void print_weights(const eigen_result *result, int64_t t, const dataset *view)
{
    double *coef = weights_in(result, t, view);
    if (result->settings->task == TASK_CCA)
        printf("\n  in %s:", view == &result->first ? "X" : "Y");
    model_print_coefficients(&(linear_model){view, coef, 0}, false);
    free(coef);
}

static void print_vector(const eigen_result *result, int64_t t)
{
    const pauca_eigenvectors *vectors = result->vectors;
    eigen_task task = result->settings->task;
    if (vectors->count > 1)
        printf("\n%s %" PRId64 "\n", EIGEN_WORDS[task].vector, t + 1);
    print_weights(result, t, &result->first);
    if (task == TASK_CCA)
        print_weights(result, t, &result->second);
    putchar('\n');
    if (task != TASK_EIG)
        printf("  %-13s %.6g", EIGEN_WORDS[task].explained, vectors->explained[t]);
    if (task == TASK_PCA && vectors->total_variance > 0)
        printf(", %.1f%% of the total%s", 100 * vectors->explained[t] / vectors->total_variance,
               t > 0 ? ", beyond the earlier components" : "");
    printf("%s  %-13s %.6g", task == TASK_EIG ? "" : "\n", "value", vectors->objectives[t]);
    if (vectors->optimal[t])
        puts(", proved the best");
    else if (isfinite(vectors->bounds[t]))
        printf(", and none is beyond %.6g\n", vectors->bounds[t]);
    else
        puts(result->settings->fit.tight_bounds ? "" : "; --tight-bound computes a bound");
}

static void print_sweep(const eigen_result *result)
{
    const pauca_eigenvectors *vectors = result->vectors;
    printf("\n  %6s  %12s  %12s  variables\n", "k", "value", "bound");
    for (int64_t t = 0; t < vectors->count; t++) {
        printf("  %6" PRIu64 "  %12.6g  ", limit_of(result->settings, t), vectors->objectives[t]);
        if (vectors->optimal[t] || !isfinite(vectors->bounds[t]))
            printf("%12s ", vectors->optimal[t] ? "proved" : "none");
        else
            printf("%12.6g ", vectors->bounds[t]);
        int64_t first = vectors->starts[t], count = vectors->starts[t + 1] - first;
        for (int64_t k = 0, column; k < count && k < NAMES_ON_A_LINE; k++) {
            const dataset *view = view_of(result, vectors->indices[first + k], &column);
            fputs(k > 0 ? ", " : " ", stdout);
            text_print(stdout, view->names[column]);
        }
        puts(count > NAMES_ON_A_LINE ? ", ..." : "");
    }
}

void eigen_print_table(const void *content)
{
    const eigen_result *result = content;
    print_heading(result);
    if (result->settings->fit.sweep)
        print_sweep(result);
    else
        for (int64_t t = 0; t < result->vectors->count; t++)
            print_vector(result, t);
}
