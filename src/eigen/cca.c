/* Sparse canonical correlation. A holds the covariances across the views and C those within them,
 * so the value of a vector is the correlation of its two halves' scores. Each later pair has the
 * highest covariance after each view's earlier scores are regressed out of it. */
#include "eigen/analysis.h"

typedef struct {
    pc_analysis analysis;
    double *scores;
    /* The earlier halves, C-orthogonal, with 1 / h'Ch as their factors, and their products with C.
     */
    pc_outer_products halves, c_halves;
    pc_point half;
} cca_call;

static bool prepare(pc_analysis *analysis)
{
    cca_call *call = (cca_call *)analysis;
    pauca_context *ctx = analysis->request.ctx;
    pc_covariance *cov = &analysis->cov;
    pc_pencil *pencil = &cov->pencil;
    if (!pc_covariance_open(cov, ctx, GRAM_BY_VIEWS, &analysis->X, &analysis->Y, NULL) ||
        !NEW(ctx, call->scores, 2 * cov->designs[0].step) ||
        !pc_point_init(&call->half, ctx, pencil->n))
        return false;
    double ridge = analysis->request.options.ridge;
    for (int64_t i = 0, j = 0; i < pencil->n; i++) {
        const pc_design *design = pc_design_of(cov, i, &j);
        cov->weight[i] = design->scale[j] == 0 ? 0 : 1 / sqrt(1 + ridge);
        cov->ridge[i] = design->scale[j] == 0 ? 1 : ridge / (1 + ridge);
        pencil->unit[i] = cov->weight[i] * design->scale[j] * sqrt((double)design->n - 1);
    }
    pencil->value_unit = pencil->size = pencil->ceiling = 1;
    return true;
}

/* Scales each half to give its scores unit variance. */
static bool describe(pc_analysis *analysis, int64_t t, const pc_point *point)
{
    cca_call *call = (cca_call *)analysis;
    const pc_covariance *cov = &analysis->cov;
    pauca_eigenvectors *result = analysis->result;
    int64_t rows = analysis->X.rows;
    double *scores[2] = {call->scores, call->scores + cov->designs[0].step};
    double factors[2];
    for (int view = 0; view < 2; view++) {
        if (!pc_scores(cov, point, view, scores[view]))
            return false;
        double squares = pc_dot(rows, scores[view], scores[view]);
        factors[view] = squares > NEGLIGIBLE ? 1 / sqrt(squares) : 1;
    }
    double correlation = pc_dot(rows, scores[0], scores[1]) * factors[0] * factors[1];
    if (correlation < 0 && !analysis->request.options.positive) { /* deflation can turn it round */
        factors[1] = -factors[1];
        correlation = -correlation;
    }
    result->explained[t] = max_real(-1, min_real(correlation, 1));
    for (int64_t k = result->starts[t]; k < result->starts[t + 1]; k++)
        result->values[k] *= factors[result->indices[k] >= cov->first[1]];
    return true;
}

/* Sets call->half to the point's part in a view, less its C-projection on the earlier halves. */
static void take_half(cca_call *call, const pc_point *point, int view, double *dense)
{
    const pc_covariance *cov = &call->analysis.cov;
    int64_t n = cov->pencil.n;
    int64_t step = cov->pencil.step;
    CLEAR(dense, n);
    for (int64_t k = 0; k < point->count; k++)
        if ((point->at[k] >= cov->first[1]) == view)
            dense[point->at[k]] = point->x[k];
    for (int64_t t = 0; t < call->halves.count; t++)
        pc_axpy(n, -call->halves.factors[t] * pc_dot(n, call->c_halves.vectors + t * step, dense),
                call->halves.vectors + t * step, dense);
    call->half.count = 0;
    for (int64_t i = 0; i < n; i++) {
        call->half.at[call->half.count] = i;
        call->half.x[call->half.count] = dense[i];
        call->half.count += dense[i] != 0;
    }
}

/* For a half h with h'Ch = 1, A becomes P'AP with P = I - hh'C. Since h'Ah = 0, that takes
 * gc' + cg' = ((g + c)(g + c)' - (g - c)(g - c)') / 2 from A, where g = Ah and c = Ch. Nothing is
 * divided by a correlation, so one of 0 does no harm. */
static bool project_out(cca_call *call, const pc_point *point, int view, double *dense)
{
    pc_covariance *cov = &call->analysis.cov;
    pc_pencil *pencil = &cov->pencil;
    double *g = call->analysis.Ax;
    double *c = call->analysis.Cx;
    take_half(call, point, view, dense);
    if (!pencil->multiply(pencil, &call->half, g, c))
        return false;
    double norm = pc_dot(pencil->n, dense, c);
    if (norm < 1e-12)
        return true;
    if (!pc_add_outer_product(cov, &call->halves, 1 / norm, dense) ||
        !pc_add_outer_product(cov, &call->c_halves, 1, c))
        return false;
    CLEAR(g + cov->first[view], cov->first[view + 1] - cov->first[view]); /* it is only rounding */
    pc_axpy(pencil->n, 1, c, g);
    if (!pc_add_outer_product(cov, &cov->a_terms, -0.5 / norm, g))
        return false;
    pc_axpy(pencil->n, -2, c, g);
    pencil->noise += 16 * DBL_EPSILON;
    return pc_add_outer_product(cov, &cov->a_terms, 0.5 / norm, g);
}

static bool deflate(pc_analysis *analysis, const pc_point *point)
{
    cca_call *call = (cca_call *)analysis;
    double *dense = NULL;
    bool ok = NEW(analysis->request.ctx, dense, analysis->cov.pencil.n) &&
              project_out(call, point, 0, dense) && project_out(call, point, 1, dense);
    CLEAR(analysis->cov.pencil.diagonal, analysis->cov.pencil.n);
    free(dense);
    return ok;
}

static bool check_limits(const pc_analysis *analysis)
{
    const pauca_eig_options *options = &analysis->request.options;
    for (int64_t t = 0; t < (options->sweep ? options->sweep_count : 1); t++)
        if (pc_nonzeros_of(options, t) == 1 && options->y_nonzeros == 0)
            return pc_fail(analysis->request.ctx, PAUCA_INVALID_OPTION,
                           "CCA needs at least 2 non-zeros, one in each view, not 1");
    return pc_check_components(
        analysis, min_int(analysis->X.rows, min_int(analysis->X.cols, analysis->Y.cols)),
        "the least of the numbers of samples and of each view's features");
}

pauca_status pauca_cca(pauca_context *ctx, const pauca_matrix *X, const pauca_matrix *Y,
                       const pauca_eig_options *options, pauca_eigenvectors **vectors)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    cca_call call = {
        .analysis = {.has_y = true, .prepare = prepare, .describe = describe, .deflate = deflate}};
    if (pc_analysis_read(&call.analysis, ctx, X, Y, options, vectors) &&
        check_limits(&call.analysis))
        pc_analysis_run(&call.analysis, ctx);
    free(call.scores);
    pc_outer_products_free(&call.halves);
    pc_outer_products_free(&call.c_halves);
    pc_point_free(&call.half);
    return pc_result_return(ctx, call.analysis.result, vectors);
}
