/* What the parts of `pauca lasso` share. */
#ifndef PAUCA_CLI_LASSO_H
#define PAUCA_CLI_LASSO_H

#include "settings.h"

typedef struct {
    common_settings common;
    bool has_alpha;
    double alpha;
    choice_word solver;
    pauca_lasso_options fit;
    pauca_grid grid;
    pauca_cv_options cv;
} lasso_settings;

typedef struct {
    double alpha;
    double *coef;
    pauca_report report;
    pauca_cv *cv;   /* NULL if alpha was given */
    bool converged; /* the final fit, and every fit within the folds */
} lasso_result;

/* As settings_parse. */
exit_status lasso_parse(lasso_settings *settings, int argc, char **argv);

void lasso_print_table(const lasso_settings *settings, const dataset *data,
                       const lasso_result *result);
void lasso_print_json(const lasso_settings *settings, const dataset *data,
                      const lasso_result *result);

#endif
