#include "base/json.h"
#include "eigen/eigen.h"

static const char *const EXPLAINED[] = {
    [TASK_PCA] = "explained_variance", [TASK_FDA] = "fisher_ratio", [TASK_CCA] = "correlation"};

/* At vector t's variables in one table: its weights, or the entries of `by_variable`. */
static void write_entries(json_writer *json, const eigen_result *result, int64_t t,
                          const dataset *view, const double *by_variable)
{
    const pauca_eigenvectors *vectors = result->vectors;
    json_open(json);
    for (int64_t k = vectors->starts[t], column; k < vectors->starts[t + 1]; k++)
        if (view_of(result, vectors->indices[k], &column) == view)
            json_number(json_key_text(json, view->names[column]),
                        by_variable ? by_variable[vectors->indices[k]] : vectors->values[k]);
    json_close(json);
}

static void write_vector(json_writer *json, const eigen_result *result, int64_t t)
{
    const eigen_settings *settings = result->settings;
    const pauca_eigenvectors *vectors = result->vectors;
    json_open(json);
    json_count(json_key(json, "nonzeros"), limit_of(settings, t));
    write_entries(json_key(json, "coef"), result, t, &result->first, NULL);
    if (vectors->means)
        write_entries(json_key(json, "mean"), result, t, &result->first, vectors->means);
    if (settings->fit.standardize)
        write_entries(json_key(json, "scale"), result, t, &result->first, vectors->scales);
    if (settings->task == TASK_CCA) {
        write_entries(json_key(json, "y_coef"), result, t, &result->second, NULL);
        write_entries(json_key(json, "y_mean"), result, t, &result->second, vectors->means);
    }
    if (vectors->explained)
        json_number(json_key(json, EXPLAINED[settings->task]), vectors->explained[t]);
    json_number(json_key(json, "value"), vectors->objectives[t]);
    json_number(json_key(json, "bound"), vectors->bounds[t]);
    json_bool(json_key(json, "optimal"), vectors->optimal[t]);
    json_close(json);
}

static void write_classifier(json_writer *json, const eigen_result *result)
{
    const pauca_eigenvectors *vectors = result->vectors;
    json_open(json);
    for (int64_t c = 0; c < vectors->classes; c++) {
        const double *weights = vectors->class_weights + c * vectors->variables;
        json_open(json_key_text(json, result->first.labels.names[c]));
        json_open(json_key(json, "coef"));
        for (int64_t j = 0; j < vectors->variables; j++)
            if (weights[j] != 0)
                json_number(json_key_text(json, result->first.names[j]), weights[j]);
        json_close(json);
        json_number(json_key(json, "intercept"), vectors->class_intercepts[c]);
        json_close(json);
    }
    json_close(json);
}

void eigen_write_members(json_writer *json, const eigen_result *result)
{
    const eigen_settings *settings = result->settings;
    const pauca_eigenvectors *vectors = result->vectors;
    json_text(json_key(json, "method"), span_of(settings->method.text));
    json_count(json_key(json, "variables"),
               (uint64_t)(result->first.predictors + result->second.predictors));
    if (settings->task != TASK_EIG)
        json_count(json_key(json, "rows"), (uint64_t)result->first.X.rows);
    if (settings->task == TASK_PCA)
        json_number(json_key(json, "total_variance"), vectors->total_variance);
    else
        json_number(json_key(json, "ridge"), vectors->ridge);
    json_open_array(json_key(json, "vectors"));
    for (int64_t t = 0; t < vectors->count; t++)
        write_vector(json_item(json), result, t);
    json_close_array(json);
}

void eigen_write_json(json_writer *json, const void *content)
{
    const eigen_result *result = content;
    eigen_write_members(json, result);
    if (result->vectors->classes > 0)
        write_classifier(json_key(json, "classes"), result);
}
