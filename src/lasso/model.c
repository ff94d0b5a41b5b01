#include "lasso/model.h"

#include <math.h>

#include "matrix/shards.h"

/* Stands in for the largest penalty where no column would enter at any. */
static const double NOMINAL_ALPHA = 1e-15;
enum { LARGE_ELEMENTS = 16000000 };

typedef struct {
    const pc_request *request;
    bool (*body)(pc_model *, void *);
    void *arg;
} call;

static bool open_source(const pc_request *request, pc_source *source)
{
    if (request->shards)
        return pc_shards_open(request->ctx, request->shards, source);
    if (!pc_source_open(request->ctx, &request->X, source))
        return false;
    pc_source_plan_memory(request->ctx, source);
    return true;
}

static bool run(void *arg)
{
    const call *c = arg;
    const pc_request *request = c->request;
    pc_model model = {0};
    double since = pc_now();
    bool ok = open_source(request, &model.source);
    model.source.name = request->X_name;
    pc_charge(request->ctx, PHASE_SETUP, since);
    ok = ok &&
         pc_problem_init(&model.problem, request, &model.source, request->options.sample_weight,
                         &model.response) &&
         c->body(&model, c->arg);
    free(model.gram.values);
    pc_response_free(&model.response);
    pc_problem_free(&model.problem);
    pc_source_close(&model.source);
    return ok;
}

bool pc_with_model(const pc_request *request, int64_t total, double steps,
                   bool (*body)(pc_model *, void *), void *arg)
{
    request->ctx->total = total;
    double sweeps = request->solver >= SOLVER_ISTA ? 100 * steps : 8 + 0.3 * steps;
    double cost = pc_matrix_cost(request->shards ? &request->shards->part : &request->X) * sweeps;
    return pc_with_threads(request->ctx, cost, run, &(call){request, body, arg});
}

bool pc_prepare_for_many(pc_model *model, bool gram_pays)
{
    pc_design *design = &model->problem.design;
    if (gram_pays && !model->source.is_sparse && !model->source.is_operator) {
        if (!pc_gram_of_all(design, &model->gram))
            return false;
        model->itself = (pc_gram_parent){.design = design, .gram = &model->gram};
        design->parent = &model->itself;
    }
    return (design->parent && design->p <= pc_all_rows(design)) ||
           pc_problem_add_shadow(&model->problem);
}

bool pc_for_each_fit(const pc_model *model, int64_t count, pc_task job, void *arg)
{
    pauca_context *ctx = model->problem.request->ctx;
    const pc_source *X = &model->source;
    pc_solver solver = model->problem.request->solver;
    bool large =
        (double)X->n * (double)X->p > LARGE_ELEMENTS &&
        (solver >= SOLVER_PL_ADMM || X->is_convolution || (!X->is_sparse && X->p > 2 * X->n));
    /* Exchanges must stay on the calling thread. */
    if (!large && ctx->device == PAUCA_CPU && !X->shards && !X->budget.tight)
        return pc_parallel_jobs(ctx, count, job, arg);
    /* Each fit may hold a tenth of X or more, and keeps the threads or the device busy alone. */
    for (int64_t k = 0; k < count && pc_alive(ctx); k++)
        job(arg, k, NULL);
    return pc_alive(ctx);
}

static int falling(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first < second) - (first > second);
}

bool pc_fill_grid(pc_model *model, const pauca_grid *grid, double l1_ratio, double *alphas)
{
    pauca_context *ctx = model->problem.request->ctx;
    if (grid->alphas) {
        COPY(alphas, grid->alphas, grid->count);
        qsort(alphas, (size_t)grid->count, sizeof *alphas, falling);
        return true;
    }
    if (l1_ratio == 0)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "with l1_ratio = 0 no penalty keeps every column out, so there is no "
                       "automatic grid: give the alphas");
    double l1 = 0;
    if (!pc_largest_l1(&model->problem, &model->response, &l1))
        return false;
    double largest = l1 / l1_ratio;
    if (isinf(largest))
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "the largest useful alpha is beyond the range of a double: rescale X or y");
    for (int64_t t = 0; t < grid->count; t++) {
        double part = t == 0 ? 1 : pow(grid->eps, (double)t / (double)(grid->count - 1));
        alphas[t] = largest > 0 ? largest * part : NOMINAL_ALPHA;
    }
    /* pow may round differently on another machine. */
    return pc_ranks_spread(ctx, 0, alphas, grid->count);
}
