#include "lasso/lasso.h"
#include "model.h"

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

void lasso_print_json(const lasso_settings *settings, const dataset *data,
                      const lasso_result *result)
{
    json_writer writer = {.out = stdout}, *json = &writer;
    json_open(json);
    model_write(json, &(linear_model){data, result->coef, result->report.intercept});
    json_number(json_key(json, "alpha"), result->alpha);
    json_number(json_key(json, "l1_ratio"), settings->fit.l1_ratio);
    json_number(json_key(json, "objective"), result->report.objective);
    json_number(json_key(json, "gap"), result->report.gap);
    json_bool(json_key(json, "converged"), result->converged);
    model_write_data(json, data);
    if (result->cv)
        write_cv(json_key(json, "cv"), &settings->cv, result->cv);
    json_close(json);
}
