/* The model file of `pauca pca`, `fda` and `cca`, whose scores are linear in the variables. */
#include "base/memory.h"
#include "eigen/eigen.h"
#include "saved/write.h"

static void write_score(json_writer *json, const eigen_result *result, int64_t t,
                        const dataset *view, double *used)
{
    const pauca_eigenvectors *vectors = result->vectors;
    double intercept = 0;
    json_open(json);
    json_text(json_key(json, "name"), span_of(score_name(result, t, view).text));
    json_open(json_key(json, "coef"));
    for (int64_t k = vectors->starts[t], column; k < vectors->starts[t + 1]; k++) {
        int64_t variable = vectors->indices[k];
        if (view_of(result, variable, &column) != view)
            continue;
        double coef = vectors->values[k] / vectors->scales[variable];
        json_number(json_key_text(json, view->names[column]), coef);
        intercept -= coef * vectors->means[variable];
        used[column] = 1;
    }
    json_close(json);
    json_number(json_key(json, "intercept"), intercept);
    json_close(json);
}

static void write_discriminants(json_writer *json, const eigen_result *result, double *used)
{
    const pauca_eigenvectors *vectors = result->vectors;
    json_open_array(json);
    for (int64_t c = 0; c < vectors->classes; c++) {
        linear_model function = {&result->first, vectors->class_weights + c * vectors->variables,
                                 vectors->class_intercepts[c]};
        json_open(json_item(json));
        json_text(json_key(json, "name"), result->first.labels.names[c]);
        model_write(json, &function);
        json_close(json);
        for (int64_t j = 0; j < vectors->variables; j++)
            used[j] += function.coef[j] != 0;
    }
    json_close_array(json);
}

static void write_view(json_writer *json, const eigen_result *result, const dataset *view)
{
    bool is_first = view == &result->first;
    double *used = allocate(view->X.cols, sizeof *used);
    json_open_array(json_key(json, is_first ? "scores" : "y_scores"));
    for (int64_t t = 0; t < result->vectors->count; t++)
        write_score(json_item(json), result, t, view, used);
    json_close_array(json);
    if (result->vectors->classes > 0)
        write_discriminants(json_key(json, "discriminants"), result, used);
    saved_write_input(json_key(json, is_first ? "input" : "y_input"), view, used);
    free(used);
}

void eigen_write_model(json_writer *json, const void *content)
{
    const eigen_result *result = content;
    eigen_task task = result->settings->task;
    saved_write_heading(json, EIGEN_WORDS[task].command, LOSS_RAYLEIGH);
    eigen_write_members(json, result);
    json_bool(json_key(json, "converged"), !lacks_its_proof(result));
    if (task == TASK_FDA)
        json_text(json_key(json, "target"), result->first.target_name);
    write_view(json, result, &result->first);
    if (task == TASK_CCA)
        write_view(json, result, &result->second);
}
