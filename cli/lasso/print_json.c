#include "base/json.h"
#include "lasso/lasso.h"

static void write_classes(json_writer *json, const two_classes *classes)
{
    static const char *const keys[] = {"low", "high"};
    json_open(json);
    json_text(json_key(json, "fit"), span_of("least squares"));
    for (int k = 0; k < 2; k++) {
        json_open(json_key(json, keys[k]));
        if (classes->labels[k].begin)
            json_text(json_key(json, "label"), classes->labels[k]);
        json_number(json_key(json, "value"), classes->values[k]);
        json_close(json);
    }
    json_close(json);
}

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
    json_open(json_key(json, "coef"));
    for (int64_t j = 0; j < data->X.cols; j++)
        if (result->coef[j] != 0)
            json_number(json_key_text(json, data->names[j]), result->coef[j]);
    json_close(json);
    json_number(json_key(json, "intercept"), result->report.intercept);
    json_number(json_key(json, "alpha"), result->alpha);
    json_number(json_key(json, "l1_ratio"), settings->fit.l1_ratio);
    json_number(json_key(json, "objective"), result->report.objective);
    json_number(json_key(json, "gap"), result->report.gap);
    json_bool(json_key(json, "converged"), result->converged);
    json_text(json_key(json, "target"), data->target_name);
    json_count(json_key(json, "rows"), (uint64_t)data->X.rows);
    json_count(json_key(json, "predictors"), (uint64_t)data->X.cols);
    if (data->classes.present)
        write_classes(json_key(json, "classes"), &data->classes);
    if (result->cv)
        write_cv(json_key(json, "cv"), &settings->cv, result->cv);
    json_close(json);
}
