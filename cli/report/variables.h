/* The parts of a report that show coefficients. Columns come in all units, so coefficients are
 * compared as effects: each times its column's standard deviation. */
#ifndef PAUCA_CLI_VARIABLES_H
#define PAUCA_CLI_VARIABLES_H

#include "model.h"
#include "report/chart.h"

/* The title, and what was fitted to what. */
void page_open_model(FILE *out, const linear_model *model, const char *method);

/* The non-zeros, largest first: by their effects, or else as they are. */
void page_variables(FILE *out, const linear_model *model, bool as_effects, bool has_intercept);

/* Solutions in compressed columns, as the library gives them. */
typedef struct {
    const int64_t *starts, *indices;
    const double *values;
} path_entries;

/* Adds curves to a chart that has the rest, and prints it. The model's variables come first. */
void page_path(FILE *out, chart frame, path_entries path, const linear_model *model);

#endif
