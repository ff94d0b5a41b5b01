/* Sparse Fisher discriminants. With class means m_c whose own mean is m,
 *
 *     A = 2 sum_c (m_c - m)(m_c - m)',    C = the sum of the classes' covariances,
 *
 * so for two classes A = (m_1 - m_2)(m_1 - m_2)'. A row of class c has the weight 1 / (n_c - 1),
 * which makes C the weighted Gram matrix less an outer product for each class. */
#include <inttypes.h>

#include "eigen/analysis.h"

/* Keeps the classifier finite where scores are dependent or classes have no spread. */
static const double SCORE_RIDGE = 1e-9;

typedef struct {
    pc_analysis analysis;
    const int64_t *labels;
    int64_t classes;
    double *sizes;
    double *row_weights;
    double *scores;      /* [vector][row], less the class's mean */
    double *score_means; /* [vector][class] */
} fda_call;

static double class_weight(const fda_call *call, int64_t c)
{
    return 1 / max_real(call->sizes[c] - 1, 1);
}

static bool count_classes(fda_call *call)
{
    pauca_context *ctx = call->analysis.request.ctx;
    int64_t rows = call->analysis.X.rows;
    if (!NEW_ZEROS(ctx, call->sizes, call->classes) || !NEW(ctx, call->row_weights, rows))
        return false;
    for (int64_t i = 0; i < rows; i++) {
        if (call->labels[i] < 0 || call->labels[i] >= call->classes)
            return pc_fail(ctx, PAUCA_INVALID_DATA,
                           "labels has %" PRId64 " at index %" PRId64 ", outside 0 to %" PRId64,
                           call->labels[i], i, call->classes - 1);
        call->sizes[call->labels[i]]++;
    }
    for (int64_t c = 0; c < call->classes; c++)
        if (call->sizes[c] == 0)
            return pc_fail(ctx, PAUCA_INVALID_DATA, "no row has the label %" PRId64, c);
    for (int64_t i = 0; i < rows; i++)
        call->row_weights[i] = class_weight(call, call->labels[i]);
    return true;
}

/* In units where each column's weighted sum of squares is 1. */
static bool find_means(const fda_call *call, double *means)
{
    const pc_covariance *cov = &call->analysis.cov;
    const pc_design *design = &cov->designs[0];
    double *R = NULL;
    bool ok = NEW(design->ctx, R, MOST_PROBES * design->step);
    for (int64_t first = 0; ok && first < call->classes; first += MOST_PROBES) {
        int64_t count = min_int(MOST_PROBES, call->classes - first);
        CLEAR(R, count * design->step);
        for (int64_t i = 0; i < design->n; i++) {
            int64_t c = call->labels[i];
            if (c >= first && c < first + count)
                R[(c - first) * design->step + i] =
                    1 / (call->sizes[c] * sqrt(class_weight(call, c)));
        }
        ok = pc_correlate(cov, R, count, means + first * cov->pencil.step);
    }
    free(R);
    return ok;
}

/* Scales the variables, and the means with them, to give C a unit diagonal. */
static void scale_variables(fda_call *call, double *means)
{
    pc_covariance *cov = &call->analysis.cov;
    pc_pencil *pencil = &cov->pencil;
    const pc_design *design = &cov->designs[0];
    double ridge = call->analysis.request.options.ridge;
    double total_weight = 0;
    for (int64_t c = 0; c < call->classes; c++)
        total_weight += call->sizes[c] * class_weight(call, c);
    cov->classes = call->labels;
    cov->class_unit = sqrt(total_weight / (double)design->n);
    for (int64_t j = 0; j < pencil->n; j++) {
        double within = 1;
        for (int64_t c = 0; c < call->classes; c++)
            within -= call->sizes[c] * class_weight(call, c) * means[c * pencil->step + j] *
                      means[c * pencil->step + j];
        double weight = design->scale[j] == 0 ? 0 : 1 / sqrt(max_real(within, 0) + ridge);
        cov->weight[j] = weight;
        cov->ridge[j] = weight == 0 ? 1 : ridge * weight * weight;
        pencil->unit[j] = weight * design->scale[j] * sqrt((double)design->n / total_weight);
        for (int64_t c = 0; c < call->classes; c++)
            means[c * pencil->step + j] *= weight;
    }
}

/* Helmert's contrasts give A in one term fewer than the classes. */
static bool add_class_terms(fda_call *call, double *means)
{
    pc_covariance *cov = &call->analysis.cov;
    pc_pencil *pencil = &cov->pencil;
    double *mean_so_far = means;
    for (int64_t c = 0; c < call->classes; c++) {
        double *mean = means + c * pencil->step;
        if (!pc_add_outer_product(cov, &cov->c_terms, -call->sizes[c] * class_weight(call, c),
                                  mean))
            return false;
        if (c == 0)
            continue;
        pc_axpy(pencil->n, -1, mean_so_far, mean);
        pc_axpy(pencil->n, 1 / (double)(c + 1), mean, mean_so_far);
        if (!pc_add_outer_product(cov, &cov->a_terms, 2 * (double)c / (double)(c + 1), mean))
            return false;
    }
    pencil->value_unit = 1;
    pencil->semidefinite = true;
    pencil->ceiling = 0; /* C is no less than its ridge */
    for (int64_t j = 0; j < pencil->n; j++) {
        pencil->size = max_real(pencil->size, pencil->diagonal[j]);
        pencil->ceiling += (1 + 1e-3) * pencil->diagonal[j] / cov->ridge[j];
    }
    return true;
}

static bool prepare(pc_analysis *analysis)
{
    fda_call *call = (fda_call *)analysis;
    pauca_context *ctx = analysis->request.ctx;
    pc_covariance *cov = &analysis->cov;
    double *means = NULL;
    bool ok = count_classes(call) &&
              pc_covariance_open(cov, ctx, GRAM_IN_C, &analysis->X, NULL, call->row_weights) &&
              NEW(ctx, call->scores, analysis->count * cov->designs[0].step) &&
              NEW_ZEROS(ctx, call->score_means, analysis->count * call->classes) &&
              NEW(ctx, means, call->classes * cov->pencil.step) && find_means(call, means);
    if (ok)
        scale_variables(call, means);
    ok = ok && add_class_terms(call, means);
    free(means);
    return ok;
}

/* Linear discriminant analysis of the scores, with their pooled covariance S and the classes'
 * shares as priors. */
static bool build_classifier(fda_call *call)
{
    pauca_context *ctx = call->analysis.request.ctx;
    pauca_eigenvectors *result = call->analysis.result;
    const pc_design *design = &call->analysis.cov.designs[0];
    int64_t count = result->count;
    int64_t step = pc_padded_count(count);
    double *S = NULL;
    result->classes = call->classes;
    if (!NEW_ZEROS(ctx, result->class_weights, call->classes * design->p) ||
        !NEW(ctx, result->class_intercepts, call->classes) ||
        !NEW_ZEROS(ctx, S, (count + 2) * step))
        return false;
    for (int64_t a = 0; a < count; a++) {
        for (int64_t b = 0; b < count; b++)
            S[a * step + b] = pc_dot(design->n, call->scores + a * design->step,
                                     call->scores + b * design->step) /
                              (double)max_int(design->n - call->classes, 1);
        S[a * step + a] += SCORE_RIDGE * (1 + S[a * step + a]);
    }
    pc_kernel()->invert(count, step, S);
    double *mean = S + count * step;
    double *pull = mean + step;
    for (int64_t c = 0; c < call->classes; c++) {
        double *weights = result->class_weights + c * design->p;
        for (int64_t t = 0; t < count; t++)
            mean[t] = call->score_means[t * call->classes + c];
        pc_kernel()->symmetric_product(count, step, S, mean, pull);
        for (int64_t t = 0; t < count; t++)
            for (int64_t k = result->starts[t]; k < result->starts[t + 1]; k++)
                weights[result->indices[k]] += pull[t] * result->values[k];
        result->class_intercepts[c] = log(call->sizes[c] / (double)design->n) -
                                      pc_dot(count, mean, pull) / 2 -
                                      pc_dot(design->p, weights, result->means);
    }
    free(S);
    return true;
}

/* The ratio is measured on the scores, so it is free of the ridge and of deflation. */
static bool describe(pc_analysis *analysis, int64_t t, const pc_point *point)
{
    fda_call *call = (fda_call *)analysis;
    int64_t rows = analysis->X.rows;
    double *scores = call->scores + t * analysis->cov.designs[0].step;
    double *means = call->score_means + t * call->classes;
    if (!pc_scores(&analysis->cov, point, 0, scores))
        return false;
    for (int64_t i = 0; i < rows; i++) {
        scores[i] /= sqrt(call->row_weights[i]);
        means[call->labels[i]] += scores[i] / call->sizes[call->labels[i]];
    }
    double within = 0;
    for (int64_t i = 0; i < rows; i++) {
        scores[i] -= means[call->labels[i]];
        within += call->row_weights[i] * scores[i] * scores[i];
    }
    double centre = 0;
    double between = 0;
    for (int64_t c = 0; c < call->classes; c++)
        centre += means[c] / (double)call->classes;
    for (int64_t c = 0; c < call->classes; c++)
        between += 2 * (means[c] - centre) * (means[c] - centre);
    analysis->result->explained[t] = between > 0 ? between / within : 0;
    return analysis->request.options.sweep || t + 1 < analysis->count || build_classifier(call);
}

static bool check_classes(fda_call *call)
{
    pc_analysis *analysis = &call->analysis;
    const pauca_eig_options *options = &analysis->request.options;
    if (call->classes < 2 || call->classes > analysis->X.rows)
        return pc_fail(analysis->request.ctx, PAUCA_INVALID_DATA,
                       "the labels have %" PRId64
                       " class%s, but FDA needs from 2 classes to as many "
                       "as there are samples",
                       call->classes, call->classes == 1 ? "" : "es");
    int64_t most = min_int(call->classes - 1, analysis->X.cols);
    if (!options->sweep && options->components == 0)
        analysis->count = most;
    return pc_check_components(analysis, most,
                               "the lesser of the features and one fewer than the classes");
}

pauca_status pauca_fda(pauca_context *ctx, const pauca_matrix *X, const int64_t *labels,
                       int64_t classes, const pauca_eig_options *options,
                       pauca_eigenvectors **vectors)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    fda_call call = {
        .analysis = {.prepare = prepare, .describe = describe, .deflate = pc_deflate_by_schur},
        .labels = labels,
        .classes = classes};
    if (pc_analysis_read(&call.analysis, ctx, X, NULL, options, vectors) &&
        pc_require(ctx, labels, "labels") && check_classes(&call))
        pc_analysis_run(&call.analysis, ctx);
    free(call.sizes);
    free(call.row_weights);
    free(call.scores);
    free(call.score_means);
    return pc_result_return(ctx, call.analysis.result, vectors);
}
