#include "pursuit/page.h"

#include "base/memory.h"
#include "report/page.h"
#include "report/variables.h"

void page_pursuit(FILE *out, const pursuit_settings *settings, const linear_model *model,
                  const pauca_codes *path, const char *penalty_name, double divisor)
{
    page_heading(out, "Chosen variables");
    page_variables(out, model, true, settings->fit.fit_intercept);

    bool by_steps = settings->fit.method == PAUCA_OMP;
    double *x = allocate(path->count, sizeof *x);
    for (int64_t t = 0; t < path->count; t++)
        x[t] = by_steps ? (double)t : path->penalties[t] / divisor;
    page_heading(out, "Path");
    page_paragraph(out, "Each variable's effect %s. The model is at the right-hand end.",
                   by_steps ? "after each step" : "as the penalty falls");
    page_path(out,
              (chart){.x_title = by_steps ? "step" : penalty_name,
                      .x_scale = by_steps ? SCALE_WHOLE : SCALE_LINEAR,
                      .x_falls = !by_steps,
                      .count = path->count,
                      .x = x},
              (path_entries){path->starts, path->indices, path->values}, model);

    double *bounds = allocate(path->count, sizeof *bounds);
    for (int64_t t = 0; t < path->count; t++) {
        x[t] = (double)(path->starts[t + 1] - path->starts[t]);
        bounds[t] = bound_of(settings, model->data->X.rows);
    }
    const curve curves[] = {{span_of("residual"), path->residual_norms},
                            {span_of("bound"), bounds, .dashed = true}};
    page_heading(out, "Curve against k");
    page_paragraph(out, "The residual on the rows that were fitted, along the path.");
    chart_print(out, &(chart){.x_title = "k, the number of non-zeros",
                              .y_title = "norm of the residual",
                              .x_scale = SCALE_WHOLE,
                              .dots = true,
                              .count = path->count,
                              .x = x,
                              .curves = curves,
                              .curve_count = has_bound(settings) ? 2 : 1});
    free(bounds);
    free(x);
    page_heading(out, "Certificate");
    page_open_facts(out);
}

void page_close_pursuit(FILE *out, const pursuit_settings *settings, int64_t rows,
                        double residual_norm, pauca_ending ending, bool converged)
{
    page_figure(out, "residual", residual_norm, "its norm");
    if (has_bound(settings))
        page_figure(out, "bound", bound_of(settings, rows), "on that norm");
    page_fact(out, "ending", ending_name(ending), ending_explain(settings, ending).text);
    page_fact(out, "converged", converged ? "yes" : "NO", "");
    page_close_facts(out);
    page_close(out);
}
