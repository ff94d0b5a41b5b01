/* The report of `pauca lasso`. */
#include <inttypes.h>

#include "lasso/lasso.h"
#include "report/page.h"
#include "report/variables.h"

static void print_cv(FILE *out, const lasso_result *result, chart frame)
{
    const pauca_cv *cv = result->cv;
    page_heading(out, "Cross-validation");
    page_paragraph(out,
                   "The mean squared error on held-out rows, over %" PRId64 " folds%s, with a band "
                   "of one standard error. The chosen alpha %s.",
                   cv->folds, result->settings->common.data.groups ? " of whole groups" : "",
                   result->settings->cv.rule == PAUCA_RULE_MIN
                       ? "has the least error"
                       : "is the largest within one standard error of the least");
    if (cv->at_edge)
        page_alert(out,
                   "The least error is at the edge of the grid, so less penalty may do better. "
                   "A smaller --eps extends the grid.");
    frame.y_title = "mean squared error";
    frame.dots = true;
    frame.count = cv->count;
    frame.x = cv->alphas;
    frame.curves = &(curve){span_of("held-out error"), cv->mean_error, cv->standard_error};
    frame.curve_count = 1;
    chart_print(out, &frame);
}

static void print_path(FILE *out, const lasso_result *result, chart frame)
{
    const pauca_path *path = result->path;
    linear_model model = lasso_model(result);
    page_heading(out, "Path");
    page_paragraph(out, "Each variable's effect as the penalty falls.");
    bool converged = true;
    for (int64_t t = 0; t < path->count; t++)
        converged &= path->converged[t];
    if (!converged)
        page_alert(out, "Some fits along the path did not converge.");
    frame.count = path->count;
    frame.x = path->alphas;
    page_path(out, frame, (path_entries){path->starts, path->indices, path->values}, &model);
}

static void print_certificate(FILE *out, const lasso_result *result)
{
    const pauca_lasso_options *fit = &result->settings->fit;
    const pauca_cv *cv = result->cv;
    page_heading(out, "Certificate");
    page_open_facts(out);
    page_figure(out, "alpha", result->alpha, cv ? "chosen by cross-validation" : "as given");
    if (fit->l1_ratio != 1)
        page_figure(out, "l1 ratio", fit->l1_ratio,
                    "from 0 for ridge regression to 1 for the Lasso");
    if (cv) {
        page_figure(out, "CV error", cv->mean_error[cv->alpha_index],
                    "mean squared, at that alpha");
        page_figure(out, "standard error", cv->standard_error[cv->alpha_index], "of the CV error");
    }
    page_figure(out, "objective", result->report.objective,
                fit->standardize ? "half the mean squared error, plus the penalty on standardised "
                                   "columns"
                                 : "half the mean squared error, plus the penalty");
    page_figure(out, "duality gap", result->report.gap,
                "no coefficients have an objective that is lower by more than this");
    page_figure(out, "tolerance", fit->tol, "for the gap, as a share of the objective");
    page_fact(out, "converged", result->converged ? "yes" : "NO",
              cv ? "the final fit, and every fit within the folds" : "");
    page_close_facts(out);
}

void lasso_print_page(FILE *out, const void *content)
{
    const lasso_result *result = content;
    linear_model model = lasso_model(result);
    chart frame = {.x_title = "alpha",
                   .x_scale = SCALE_LOG,
                   .x_falls = true,
                   .mark_label = result->cv ? "chosen" : "given",
                   .mark = result->alpha};
    page_open_model(out, &model, lasso_title(result));
    if (!result->converged)
        page_alert(out, "The fit did not converge. See the certificate below.");
    page_heading(out, "Chosen variables");
    page_variables(out, &model, true, result->settings->fit.fit_intercept);
    if (result->cv)
        print_cv(out, result, frame);
    print_path(out, result, frame);
    print_certificate(out, result);
    page_close(out);
}
