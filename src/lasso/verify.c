#include "lasso/verify.h"

#include <math.h>

#include "core/ranks.h"
#include "lasso/rough.h"

/* A column that is surely this far past its penalty must enter; no exact value is needed. */
static const double CLEARLY_PAST = 1 + 1e-4;

/* The cache fetches ahead by the scores. */
static void advise_cache(const pc_verifier *verifier, pc_working_set *set)
{
    set->cache.scores = verifier->sweep.scores + pc_own_columns(&set->problem->design).first;
}

bool pc_verifier_init(pc_verifier *verifier, pc_working_set *set)
{
    verifier->doubtful =
        (pc_subset){.design = pc_own_part(&set->problem->design), .cache = &set->cache};
    if (!pc_sweep_init(&verifier->sweep, set))
        return false;
    advise_cache(verifier, set);
    return true;
}

void pc_verifier_free(pc_verifier *verifier)
{
    pc_sweep_free(&verifier->sweep);
    pc_subset_free(&verifier->doubtful);
    pc_residuals_free(&verifier->residuals);
    free(verifier->face.data);
    free(verifier->correlations.data);
    free(verifier->doubtful_correlations.data);
    free(verifier->terms.data);
}

/* In the whole matrix. */
static int64_t column_of(const pc_subset *subset, int64_t k)
{
    return subset->design->X->first_col + subset->columns[k];
}

/* g[k * step] belongs to columns[k]. A NULL b stands for zeros. Returns the number written, which
 * leaves out the terms that add nothing. */
static int64_t write_terms(const pc_working_set *set, pc_penalty penalty, const pc_subset *subset,
                           const double *b, const double *g, int64_t step, pc_term *terms)
{
    int64_t count = 0;
    for (int64_t k = 0; k < subset->count; k++) {
        int64_t j = column_of(subset, k);
        double value = b ? b[k] : 0;
        if (value != 0 || fabs(g[k * step]) * set->problem->entry[j] > penalty.l1)
            terms[count++] =
                (pc_term){value, g[k * step], pc_column_penalty(set->problem, penalty, j)};
    }
    return count;
}

/* Where the Gram matrix covers every column, X need not be read again, unless the objective is so
 * small that the Gram matrix's rounding matters. */
static bool certify_by_gram(pc_verifier *verifier, pc_working_set *set, pc_trial *trial,
                            bool *trusted)
{
    pc_face face;
    pc_term *terms = pc_reserve(set->ctx, &verifier->terms, set->count, sizeof *terms);
    pc_set_load(set, &trial->point);
    if (!terms || !pc_face_init(&face, (pc_quadratic){set, true}, &verifier->face) ||
        !pc_face_reset_state(&face))
        return false;
    double squared_residual = set->response->squared_norm;
    double b_norm = 0;
    for (int64_t k = 0; k < set->count; k++) {
        squared_residual -= set->b[k] * (set->target[k] + face.state[k]);
        b_norm += fabs(set->b[k]);
    }
    int64_t count = write_terms(set, trial->penalty, &set->subset, set->b, face.state, 1, terms);
    pc_certificate certificate = pc_certify(terms, count, 1, max_real(squared_residual, 0),
                                            pc_all_rows(&set->problem->design), set->positive);
    double rounding = certificate.floor * (1 + b_norm);
    certificate.gap += rounding;
    trial->whole = trial->inside = certificate;
    double tol = set->problem->request->options.tol;
    *trusted = pc_meets(certificate, tol) && rounding <= 1e-9 * certificate.objective;
    return true;
}

/* The exact correlations of a subset, which also correct its scores. NULL on failure. */
static const double *correlate(pc_verifier *verifier, const pc_working_set *set, pc_subset *subset,
                               const double *l1, int64_t count, pc_buffer *memory)
{
    double *g = pc_reserve(set->ctx, memory, subset->count * count, sizeof *g);
    if (!g || !subset->design->storage->correlate(subset, (pc_positions){subset->count, NULL},
                                                  verifier->residuals.R, count, g))
        return NULL;
    for (int64_t k = 0; k < subset->count; k++)
        pc_sweep_rescore(&verifier->sweep, set, column_of(subset, k), g + k * count, 1, l1, count);
    return g;
}

static bool needs_exact(const pc_sweep *sweep, const pc_working_set *set, const pc_trial *trials,
                        int64_t count)
{
    for (int64_t t = 0; t < count; t++) {
        double l1 = trials[t].penalty.l1;
        /* Near the rounding floor, a violation may be no violation. */
        bool clear = sweep->at_least[t] > CLEARLY_PAST * l1 && !trials[t].last_try &&
                     set->problem->request->options.tol < 1e-5 && trials[t].setbacks == 0 && l1 > 0;
        if (trials[t].index >= 0 && sweep->at_most[t] > l1 && !clear)
            return true;
    }
    return false;
}

static bool sweep_outside(pc_verifier *verifier, pc_working_set *set, const pc_trial *trials,
                          const double *l1, int64_t count, bool *exact)
{
    pc_sweep *sweep = &verifier->sweep;
    const pc_design *design = &set->problem->design;
    const double *R = verifier->residuals.R;
    if (!pc_sweep_run(sweep, set, R, l1, count))
        return false;
    advise_cache(verifier, set);
    *exact = needs_exact(sweep, set, trials, count);
    if (*exact && set->problem->shadow && !sweep->shadow_too_coarse &&
        sweep->all_doubtful > design->p / 3) {
        sweep->shadow_too_coarse = true;
        if (!pc_sweep_run(sweep, set, R, l1, count))
            return false;
    }
    return true;
}

/* From the exact correlations of the set and of the doubtful columns, `step` apart. */
static bool certify(pc_verifier *verifier, pc_working_set *set, pc_trial *trial, const double *r,
                    const double *inside, const double *outside, int64_t step, double overshoot)
{
    const pc_design *design = &set->problem->design;
    const pc_subset *doubtful = &verifier->doubtful;
    pc_term *terms =
        pc_reserve(set->ctx, &verifier->terms, set->count + doubtful->count, sizeof *terms);
    if (!terms)
        return false;
    double squared_residual = pc_squared_norm(design, r);
    pc_set_load(set, &trial->point);
    int64_t own = write_terms(set, trial->penalty, &set->subset, set->b, inside, step, terms);
    int64_t others = write_terms(set, trial->penalty, doubtful, NULL, outside, step, terms + own);
    if (design->part && !pc_ranks_collect(set->ctx, &verifier->terms, own, &others, sizeof *terms))
        return false;
    terms = verifier->terms.data;
    int64_t n = pc_all_rows(design);
    trial->whole = trial->inside = pc_certify(terms, own, 1, squared_residual, n, set->positive);
    if (others > 0 || overshoot > 1)
        trial->whole =
            pc_certify(terms, own + others, overshoot, squared_residual, n, set->positive);
    return true;
}

bool pc_verify(pc_verifier *verifier, pc_working_set *set, pc_trial *trials, int64_t count)
{
    pauca_context *ctx = set->ctx;
    const pc_design *design = &set->problem->design;
    pc_sweep *sweep = &verifier->sweep;
    double since = pc_now();
    bool complete = pc_set_is_complete(set);
    bool trusted = complete && set->gram.count == set->count && !set->subset.rough;
    for (int64_t t = 0; trusted && t < count; t++)
        if (!certify_by_gram(verifier, set, &trials[t], &trusted))
            return false;
    const pc_point *points[MOST_PROBES];
    for (int64_t t = 0; t < count; t++)
        points[t] = &trials[t].point;
    if (!trusted && !pc_compute_residuals(&verifier->residuals, set, points, count))
        return false;
    since = pc_charge(ctx, PHASE_CERTIFY, since);
    if (trusted)
        return true;

    double l1[MOST_PROBES];
    for (int64_t t = 0; t < count; t++)
        l1[t] = trials[t].penalty.l1;
    bool exact = complete;
    if (!complete && !sweep_outside(verifier, set, trials, l1, count, &exact))
        return false;
    since = pc_charge(ctx, PHASE_SWEEP, since);
    if (trials[0].index < 0)
        return true;

    pc_subset *doubtful = &verifier->doubtful;
    doubtful->count = 0;
    if (exact && !complete && !pc_subset_select(doubtful, sweep->doubtful, sweep->doubtful_count))
        return false;
    const double *inside =
        correlate(verifier, set, &set->subset, l1, count, &verifier->correlations);
    const double *outside =
        correlate(verifier, set, doubtful, l1, count, &verifier->doubtful_correlations);
    if (!inside || !outside)
        return false;
    for (int64_t t = 0; t < count; t++) {
        double overshoot = !exact && sweep->at_most[t] > l1[t] ? sweep->at_most[t] / l1[t] : 1;
        if (!certify(verifier, set, &trials[t], verifier->residuals.R + t * design->step,
                     inside + t, outside + t, count, overshoot))
            return false;
    }
    if (pc_is_rough(set) && !pc_correct_rough(set, inside, &verifier->face))
        return false;
    const double *scores = sweep->scores + pc_own_columns(design).first;
    int64_t violators = 0;
    for (int64_t k = 0; !complete && k < sweep->doubtful_count; k++)
        violators += scores[sweep->doubtful[k]] > (1 + 1e-9) * l1[count - 1];
    verifier->violators = pc_total_over_columns(design, violators);
    pc_charge(ctx, PHASE_CERTIFY, since);
    return true;
}
