/* Sparse principal components. Each later one has the most variance that the scores of the earlier
 * ones do not predict. */
#include "eigen/analysis.h"

typedef struct {
    pc_analysis analysis;
    double total_variance;
    /* An orthonormal basis of the components so far, on the variables that any of them has. */
    pc_point newest;
    int64_t rank;
    int64_t *position; /* by variable, in `newest`, or -1 */
    double **basis;
    int64_t *lengths;
    double *scores;
} pca_call;

static bool prepare(pc_analysis *analysis)
{
    pca_call *call = (pca_call *)analysis;
    pauca_context *ctx = analysis->request.ctx;
    pc_covariance *cov = &analysis->cov;
    pc_pencil *pencil = &cov->pencil;
    const pc_design *design = &cov->designs[0];
    if (!pc_covariance_open(cov, ctx, GRAM_IN_A, &analysis->X, NULL, NULL) ||
        !pc_point_init(&call->newest, ctx, pencil->n) || !NEW(ctx, call->position, pencil->n) ||
        !NEW(ctx, call->basis, analysis->count) || !NEW(ctx, call->lengths, analysis->count) ||
        !NEW(ctx, call->scores, design->step))
        return false;
    double largest = 0;
    for (int64_t j = 0; j < pencil->n; j++)
        largest = max_real(largest, design->deviation[j]);
    bool standardize = analysis->request.options.standardize;
    double n = (double)design->n;
    pencil->value_unit = standardize || largest == 0 ? 1 : largest * largest * (n / (n - 1));
    pencil->size = 1;
    pencil->semidefinite = true;
    for (int64_t j = 0; j < pencil->n; j++) {
        double deviation = design->deviation[j];
        cov->weight[j] = deviation == 0 ? 0 : (standardize ? 1 : deviation / largest);
        pencil->diagonal[j] = cov->weight[j] * cov->weight[j];
        pencil->unit[j] = 1;
        call->total_variance += pencil->diagonal[j] * pencil->value_unit;
        call->position[j] = -1;
    }
    return true;
}

static void forget_basis(pca_call *call)
{
    for (; call->rank > 0; call->rank--)
        free(call->basis[call->rank - 1]);
    for (; call->newest.count > 0; call->newest.count--)
        call->position[call->newest.at[call->newest.count - 1]] = -1;
}

/* Sets `newest` to the point's part outside the basis, and returns its length. */
static double orthogonalise(pca_call *call, const pc_point *point)
{
    pc_point *q = &call->newest;
    CLEAR(q->x, q->count);
    for (int64_t k = 0; k < point->count; k++) {
        if (call->position[point->at[k]] < 0) {
            call->position[point->at[k]] = q->count;
            q->at[q->count++] = point->at[k];
        }
        q->x[call->position[point->at[k]]] = point->x[k];
    }
    for (int pass = 0; pass < 2; pass++)
        for (int64_t r = 0; r < call->rank; r++)
            pc_axpy(call->lengths[r], -pc_dot(call->lengths[r], call->basis[r], q->x),
                    call->basis[r], q->x);
    return sqrt(pc_dot(q->count, q->x, q->x));
}

static void describe_columns(pca_call *call)
{
    const pc_design *design = &call->analysis.cov.designs[0];
    pauca_eigenvectors *result = call->analysis.result;
    double n = (double)design->n;
    result->total_variance = call->total_variance;
    for (int64_t j = 0; call->analysis.request.options.standardize && j < design->p; j++)
        if (design->deviation[j] > 0)
            result->scales[j] = design->deviation[j] * sqrt(n / (n - 1));
}

/* Sparse components are not orthogonal, so their variances do not add. Those of the basis do. */
static bool describe(pc_analysis *analysis, int64_t t, const pc_point *point)
{
    pca_call *call = (pca_call *)analysis;
    const pc_covariance *cov = &analysis->cov;
    pc_point *q = &call->newest;
    if (t == 0)
        describe_columns(call);
    if (analysis->request.options.sweep)
        forget_basis(call);
    analysis->result->explained[t] = 0;
    double length = orthogonalise(call, point);
    if (length < 1e-8)
        return true;
    for (int64_t k = 0; k < q->count; k++)
        q->x[k] /= length;
    if (!pc_scores(cov, q, 0, call->scores) ||
        !NEW(cov->pencil.ctx, call->basis[call->rank], q->count))
        return false;
    COPY(call->basis[call->rank], q->x, q->count);
    call->lengths[call->rank++] = q->count;
    analysis->result->explained[t] =
        pc_dot(cov->designs[0].n, call->scores, call->scores) * cov->pencil.value_unit;
    return true;
}

pauca_status pauca_pca(pauca_context *ctx, const pauca_matrix *X, const pauca_eig_options *options,
                       pauca_eigenvectors **vectors)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    pca_call call = {
        .analysis = {.prepare = prepare, .describe = describe, .deflate = pc_deflate_by_schur}};
    pc_analysis *analysis = &call.analysis;
    if (pc_analysis_read(analysis, ctx, X, NULL, options, vectors) &&
        pc_check_components(analysis, min_int(analysis->X.rows, analysis->X.cols),
                            "the lesser of the numbers of samples and features"))
        pc_analysis_run(analysis, ctx);
    forget_basis(&call);
    pc_point_free(&call.newest);
    free(call.position);
    free(call.basis);
    free(call.lengths);
    free(call.scores);
    return pc_result_return(ctx, analysis->result, vectors);
}
