#include "eigen/analysis.h"

#include <inttypes.h>

#include "core/threads.h"

bool pc_analysis_read(pc_analysis *analysis, pauca_context *ctx, const pauca_matrix *X,
                      const pauca_matrix *Y, const pauca_eig_options *options,
                      pauca_eigenvectors **vectors)
{
    if (!pc_read_eig_request(&analysis->request, ctx, options, true) ||
        !pc_require(ctx, vectors, "vectors") || !pc_read_matrix(ctx, X, &analysis->X) ||
        (analysis->has_y && !(pc_require(ctx, Y, "Y") && pc_read_matrix(ctx, Y, &analysis->Y))))
        return false;
    analysis->count = pc_vector_count(&analysis->request.options);
    return analysis->has_y || analysis->request.options.y_nonzeros == 0 ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "y_nonzeros applies only to CCA");
}

bool pc_check_components(const pc_analysis *analysis, int64_t most, const char *reason)
{
    int64_t components = analysis->request.options.components;
    return components <= most ||
           pc_fail(analysis->request.ctx, PAUCA_INVALID_OPTION,
                   "%" PRId64 " components are too many: the most is %" PRId64 ", %s", components,
                   most, reason);
}

static bool find_vectors(pc_analysis *analysis, pc_answers *answers)
{
    const pc_eig_request *request = &analysis->request;
    const pc_pencil *pencil = &analysis->cov.pencil;
    bool is_sweep = request->options.sweep != NULL;
    request->ctx->total = is_sweep ? 1 : analysis->count;
    pc_covariance rough;
    bool may_be_rough = pc_can_use_rough(request, answers, pencil->n);
    for (int64_t t = 0; t < analysis->count; t++) {
        if (t == 0 || !is_sweep) {
            if (!pc_covariance_ready(&analysis->cov, may_be_rough ? &rough : NULL) ||
                !pc_solve(pencil, request, NULL, answers))
                return false;
            request->ctx->done++;
        }
        pc_answer *answer = pc_answer_for(answers, request, t);
        if (!pc_result_append(analysis->result, pencil, answer) ||
            !analysis->describe(analysis, t, &answer->point) ||
            (!is_sweep && t + 1 < analysis->count && !analysis->deflate(analysis, &answer->point)))
            return false;
    }
    return true;
}

static bool analyse(void *arg)
{
    pc_analysis *analysis = arg;
    pauca_context *ctx = analysis->request.ctx;
    const pc_covariance *cov = &analysis->cov;
    const pc_pencil *pencil = &cov->pencil;
    pc_answers answers = {0};
    bool ok = analysis->prepare(analysis) &&
              pc_result_create(pencil, analysis->count, true, &analysis->result) &&
              NEW(ctx, analysis->Ax, pencil->step) && NEW(ctx, analysis->Cx, pencil->step) &&
              pc_answers_init(&answers, &analysis->request, pencil->n, cov->first[1]);
    for (int64_t i = 0, j = 0; ok && i < pencil->n; i++) {
        const pc_design *design = pc_design_of(cov, i, &j);
        analysis->result->means[i] = design->centre[j];
        analysis->result->scales[i] = 1;
    }
    if (ok && pencil->has_c)
        analysis->result->ridge = analysis->request.options.ridge;
    ok = ok && find_vectors(analysis, &answers);
    pc_answers_free(&answers);
    return ok;
}

bool pc_analysis_run(pc_analysis *analysis, pauca_context *ctx)
{
    double x_cost = pc_matrix_cost(&analysis->X);
    double y_cost = analysis->has_y ? pc_matrix_cost(&analysis->Y) : x_cost;
    bool on_one_thread = x_cost == 0 || y_cost == 0; /* for an operator */
    double cost = 10 * (x_cost + y_cost) + pc_solve_cost(analysis->X.cols + analysis->Y.cols);
    bool ok = ctx->status == PAUCA_OK &&
              pc_with_threads(ctx, on_one_thread ? 0 : cost, analyse, analysis);
    pc_covariance_close(&analysis->cov);
    free(analysis->Ax);
    free(analysis->Cx);
    return ok;
}

bool pc_deflate_by_schur(pc_analysis *analysis, const pc_point *point)
{
    pc_pencil *pencil = &analysis->cov.pencil;
    if (point->value <= 64 * DBL_EPSILON * pencil->size) /* nothing is left but rounding */
        return true;
    pencil->noise += 16 * DBL_EPSILON * max_real(pencil->size, point->value);
    return pencil->multiply(pencil, point, analysis->Ax, analysis->Cx) &&
           pc_add_outer_product(&analysis->cov, &analysis->cov.a_terms, -1 / point->value,
                                analysis->Ax);
}
