/* Shows a fitted model, for every command that fits one: as a table for people, or in JSON. */
#ifndef PAUCA_CLI_MODEL_H
#define PAUCA_CLI_MODEL_H

#include "base/json.h"
#include "dataset.h"

typedef struct {
    const dataset *data;
    const double *coef; /* one for each predictor */
    double intercept;
} linear_model;

/* How many coefficients are not 0. */
int64_t model_size(const linear_model *model);

void model_print_heading(const linear_model *model, const char *method);
void model_print_preparation(bool has_intercept, bool standardized);
void model_print_coefficients(const linear_model *model, bool has_intercept);

/* These add members to an open object: the model itself, and what it was fitted to. */
void model_write(json_writer *json, const linear_model *model);
void model_write_data(json_writer *json, const dataset *data);

#endif
