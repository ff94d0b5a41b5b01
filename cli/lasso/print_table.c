/* The result as people read it. */
#include <inttypes.h>

#include "lasso/lasso.h"

static void print_summary(const lasso_settings *settings, const lasso_result *result)
{
    const pauca_cv *cv = result->cv;
    printf("\n  alpha      %-12.6g ", result->alpha);
    if (cv) {
        printf("%s in %" PRId64 "-fold cross-validation%s\n",
               settings->cv.rule == PAUCA_RULE_MIN ? "least error" : "one-standard-error rule",
               cv->folds, settings->common.data.groups ? " by groups" : "");
    } else {
        puts("as given");
    }
    if (settings->fit.l1_ratio != 1)
        printf("  l1 ratio   %.6g\n", settings->fit.l1_ratio);
    if (cv)
        printf("  CV error   %-12.6g mean squared, with standard error %.3g\n",
               cv->mean_error[cv->alpha_index], cv->standard_error[cv->alpha_index]);
    printf("  objective  %.6g\n", result->report.objective);
    printf("  gap        %-12.2g %s\n", result->report.gap,
           result->converged ? "converged" : "NOT converged");
}

void lasso_print_table(const void *content)
{
    const lasso_result *result = content;
    linear_model model = lasso_model(result);
    model_print_heading(&model, lasso_title(result));
    model_print_coefficients(&model, result->settings->fit.fit_intercept);
    print_summary(result->settings, result);
}
