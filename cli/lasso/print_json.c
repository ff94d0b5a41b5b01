#include "lasso/lasso.h"
#include "saved/write.h"

static void write_cv(json_writer *json, const pauca_cv_options *options, const pauca_cv *cv)
{
    json_open(json);
    json_count(json_key(json, "folds"), (uint64_t)cv->folds);
    json_text(json_key(json, "rule"), span_of(options->rule == PAUCA_RULE_MIN ? "min" : "1se"));
    json_count(json_key(json, "seed"), options->seed);
    json_number(json_key(json, "error"), cv->mean_error[cv->alpha_index]);
    json_number(json_key(json, "standard_error"), cv->standard_error[cv->alpha_index]);
    json_bool(json_key(json, "at_edge"), cv->at_edge);
    json_close(json);
}

void lasso_write_json(json_writer *json, const void *content)
{
    const lasso_result *result = content;
    const lasso_settings *settings = result->settings;
    linear_model model = lasso_model(result);
    model_write(json, &model);
    json_number(json_key(json, "alpha"), result->alpha);
    json_number(json_key(json, "l1_ratio"), settings->fit.l1_ratio);
    json_number(json_key(json, "objective"), result->report.objective);
    json_number(json_key(json, "gap"), result->report.gap);
    json_bool(json_key(json, "converged"), result->converged);
    json_bool(json_key(json, "fit_intercept"), settings->fit.fit_intercept);
    json_bool(json_key(json, "standardize"), settings->fit.standardize);
    model_write_data(json, result->data);
    if (result->cv)
        write_cv(json_key(json, "cv"), &settings->cv, result->cv);
}

void lasso_write_model(json_writer *json, const void *content)
{
    const lasso_result *result = content;
    saved_write_heading(json, "lasso", LOSS_SQUARED);
    lasso_write_json(json, result);
    saved_write_input(json_key(json, "input"), result->data, result->coef);
}
