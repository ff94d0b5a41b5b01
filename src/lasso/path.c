/* A path of penalties. */
#include "lasso/model.h"

typedef struct {
    pc_request request;
    pauca_grid grid;
    pauca_path *path;
    pc_solution *solutions;
} path_call;

/* Two counting sorts, by column and then by penalty, put each solution's columns in order. */
static bool compress_solutions(pauca_context *ctx, const pc_solution *solutions, int64_t p,
                               pauca_path *path)
{
    int64_t *cursors = NULL;
    int32_t *owners = NULL;
    double *values = NULL;
    int64_t total = path->starts[path->count];
    bool ok = NEW_ZEROS(ctx, cursors, p + 1) && NEW(ctx, owners, total) &&
              NEW(ctx, values, total) && NEW(ctx, path->indices, total) &&
              NEW(ctx, path->values, total);
    if (ok) {
        for (int64_t t = 0; t < path->count; t++)
            for (int64_t k = 0; k < solutions[t].coef.count; k++)
                cursors[solutions[t].coef.columns[k] + 1]++;
        for (int64_t j = 0; j < p; j++)
            cursors[j + 1] += cursors[j];
        for (int64_t t = 0; t < path->count; t++) {
            for (int64_t k = 0; k < solutions[t].coef.count; k++) {
                int64_t to = cursors[solutions[t].coef.columns[k]]++;
                owners[to] = (int32_t)t;
                values[to] = solutions[t].coef.values[k];
            }
        }
        for (int64_t j = 0, from = 0; j < p; j++) {
            for (; from < cursors[j]; from++) {
                int64_t to = path->starts[owners[from]]++;
                path->indices[to] = j;
                path->values[to] = values[from];
            }
        }
        memmove(path->starts + 1, path->starts, (size_t)path->count * sizeof *path->starts);
        path->starts[0] = 0;
    }
    free(cursors);
    free(owners);
    free(values);
    return ok;
}

static bool solve_path(pc_model *model, void *arg)
{
    path_call *call = arg;
    const pauca_lasso_options *options = &call->request.options;
    pauca_path *path = call->path;
    pc_job job = {&model->problem,   &model->response, options->start, false,
                  options->l1_ratio, path->alphas,     path->count};
    if (!pc_fill_grid(model, &call->grid, options->l1_ratio, path->alphas) ||
        !pc_solve(&job, call->solutions))
        return false;
    path->starts[0] = 0;
    for (int64_t t = 0; t < path->count; t++) {
        pauca_report report = call->solutions[t].report;
        path->intercepts[t] = report.intercept;
        path->objectives[t] = report.objective;
        path->gaps[t] = report.gap;
        path->iterations[t] = report.iterations;
        path->converged[t] = report.converged;
        path->starts[t + 1] = path->starts[t] + call->solutions[t].coef.count;
    }
    return compress_solutions(call->request.ctx, call->solutions, model->source.p, path);
}

static bool create_path(pauca_context *ctx, int64_t count, pauca_path **created)
{
    if (!NEW_ZEROS(ctx, *created, 1))
        return false;
    pauca_path *path = *created;
    path->count = count;
    return NEW(ctx, path->alphas, count) && NEW(ctx, path->intercepts, count) &&
           NEW(ctx, path->objectives, count) && NEW(ctx, path->gaps, count) &&
           NEW(ctx, path->iterations, count) && NEW(ctx, path->converged, count) &&
           NEW(ctx, path->starts, count + 1);
}

pauca_status pauca_lasso_path(pauca_context *ctx, const pauca_matrix *X, const double *y,
                              const pauca_grid *grid, const pauca_lasso_options *options,
                              pauca_path **path)
{
    if (path)
        *path = NULL;
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    path_call call = {0};
    bool ok =
        pc_read_request(&call.request, ctx, X, y, 1, options) && pc_match_call(ctx, __func__) &&
        (path || pc_fail(ctx, PAUCA_INVALID_OPTION, "path is NULL")) &&
        pc_read_grid(ctx, grid, &call.grid) && create_path(ctx, call.grid.count, &call.path) &&
        NEW_ZEROS(ctx, call.solutions, call.grid.count);
    call.request.fits = call.grid.count > 1 ? call.grid.count : 0;
    ok = ok &&
         pc_with_model(&call.request, call.grid.count, (double)call.grid.count, solve_path, &call);
    pc_solutions_free(call.solutions, call.grid.count);
    if (pc_end_request(&call.request) && ok && path)
        *path = call.path;
    else
        pauca_path_destroy(call.path);
    return ctx->status;
}

void pauca_path_destroy(pauca_path *path)
{
    if (!path)
        return;
    free(path->alphas);
    free(path->intercepts);
    free(path->objectives);
    free(path->gaps);
    free(path->iterations);
    free(path->converged);
    free(path->starts);
    free(path->indices);
    free(path->values);
    free(path);
}
