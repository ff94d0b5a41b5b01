/* What the parts of `pauca lasso` share. */
#ifndef PAUCA_CLI_LASSO_H
#define PAUCA_CLI_LASSO_H

#include "model.h"
#include "ranks/part.h"
#include "settings.h"

typedef struct {
    common_settings common;
    bool has_alpha;
    double alpha;
    choice_word solver;
    int split; /* a split_choice */
    bool profile;
    pauca_lasso_options fit;
    pauca_grid grid;
    pauca_cv_options cv;
} lasso_settings;

typedef struct {
    const lasso_settings *settings;
    const dataset *data;
    double alpha;
    double *coef;
    pauca_report report;
    pauca_cv *cv;     /* NULL if alpha was given */
    pauca_path *path; /* for a report only */
    bool converged;   /* the final fit, and every fit within the folds */
} lasso_result;

/* As settings_parse. */
exit_status lasso_parse(lasso_settings *settings, int argc, char **argv);

static inline linear_model lasso_model(const lasso_result *result)
{
    return (linear_model){result->data, result->coef, result->report.intercept};
}

static inline const char *lasso_title(const lasso_result *result)
{
    return result->settings->fit.l1_ratio == 1 ? "Lasso" : "Elastic net";
}

/* The result's forms. */
void lasso_print_table(const void *content);
void lasso_write_json(json_writer *json, const void *content);
void lasso_write_model(json_writer *json, const void *content);
void lasso_print_page(FILE *out, const void *content);

#endif
