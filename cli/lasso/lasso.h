/* What the parts of `pauca lasso` share. */
#ifndef PAUCA_CLI_LASSO_H
#define PAUCA_CLI_LASSO_H

#include "dataset.h"

typedef struct {
    dataset_request data;
    bool has_alpha;
    double alpha;
    pauca_lasso_options fit;
    pauca_grid grid;
    pauca_cv_options cv;
    int threads;
    bool json;
} lasso_settings;

typedef struct {
    double alpha;
    double *coef;
    pauca_report report;
    pauca_cv *cv;   /* NULL if alpha was given */
    bool converged; /* the final fit, and every fit within the folds */
} lasso_result;

/* Leaves settings->data.path NULL if it only printed the help. The caller frees the lists in
 * settings->data whatever this returns. */
exit_status lasso_parse(lasso_settings *settings, int argc, char **argv);

void lasso_print_table(const lasso_settings *settings, const dataset *data,
                       const lasso_result *result);
void lasso_print_json(const lasso_settings *settings, const dataset *data,
                      const lasso_result *result);

#endif
