/* Every step of one signal's pursuit. */
#include "pursuit/path.h"

#include "pursuit/tracker.h"

/* Orders the last vector's atoms by the last step at which each was zero. */
static bool list_active(pauca_context *ctx, pauca_codes *path, int64_t p)
{
    int64_t last = path->count - 1;
    int64_t first = path->starts[last];
    int64_t *run = NULL; /* of steps, back from the last, in which an atom is non-zero */
    pc_ranked *ranked = NULL;
    path->active_count = path->starts[last + 1] - first;
    bool ok = NEW_ZEROS(ctx, run, p) && NEW(ctx, ranked, path->active_count) &&
              NEW(ctx, path->active, path->active_count);
    if (ok) {
        for (int64_t t = last; t >= 0; t--)
            for (int64_t k = path->starts[t]; k < path->starts[t + 1]; k++)
                run[path->indices[k]] += run[path->indices[k]] == last - t;
        for (int64_t k = 0; k < path->active_count; k++)
            ranked[k] =
                (pc_ranked){(double)run[path->indices[first + k]], path->indices[first + k]};
        pc_sort_ranked(ranked, path->active_count);
        for (int64_t k = 0; k < path->active_count; k++)
            path->active[k] = ranked[k].index;
    }
    free(run);
    free(ranked);
    return ok;
}

bool pc_trace(pc_problem *problem, const pc_response *response,
              const pauca_pursuit_options *options, bool shared, pc_code_list *list)
{
    pc_atoms atoms = {0};
    pc_tracker tracker = {0};
    double steps = shared ? 0 : pc_expected_steps(options, problem->design.n, problem->design.p);
    bool ok = pc_atoms_init(&atoms, problem, options, steps) &&
              pc_track(&tracker, &atoms, response, true, list);
    if (ok)
        memset(list->codes.endings, (int)tracker.pursuit.ending, (size_t)list->codes.count);
    pc_tracker_free(&tracker);
    pc_atoms_free(&atoms);
    return ok;
}

typedef struct {
    pc_pursuit_request arguments;
    pc_code_list list;
} path_call;

static bool trace(pc_model *model, void *arg)
{
    path_call *call = arg;
    return pc_trace(&model->problem, &model->response, &call->arguments.options, false,
                    &call->list) &&
           list_active(call->arguments.request.ctx, &call->list.codes, model->source.p);
}

pauca_status pauca_pursuit_path(pauca_context *ctx, const pauca_matrix *A, const double *b,
                                const pauca_pursuit_options *options, pauca_codes **path)
{
    if (path)
        *path = NULL;
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    path_call call = {0};
    if (!pc_read_pursuit(&call.arguments, ctx, A, options))
        return ctx->status;
    pc_request *request = &call.arguments.request;
    request->y = b;
    double steps = pc_expected_steps(&call.arguments.options, request->X.rows, request->X.cols);
    if (!b || !path)
        pc_fail(ctx, PAUCA_INVALID_OPTION, "%s is NULL", b ? "path" : "b");
    else if (call.arguments.options.method == PAUCA_THRESHOLD)
        pc_fail(ctx, PAUCA_INVALID_OPTION, "thresholding has no path");
    else if (pc_with_model(request, 0, steps, trace, &call))
        pc_code_list_release(ctx, &call.list, path);
    pc_code_list_free(&call.list);
    return ctx->status;
}
