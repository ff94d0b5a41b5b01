#include "lasso/problem.h"

#include <math.h>

/* 1 / the root mean square of the column before scaling. */
static double inverse_size(const pc_design *design, int64_t j)
{
    return design->scale[j] * sqrt((double)pc_all_rows(design));
}

/* The coefficient that the penalty sees, for b_j = 1 and y of unit size. */
static double penalised_unit(const pc_problem *problem, int64_t j)
{
    const pc_design *design = &problem->design;
    bool standardise = problem->request->options.standardize && design->deviation[j] > 0;
    return inverse_size(design, j) * (standardise ? design->deviation[j] : 1);
}

static bool set_entries(pc_problem *problem)
{
    const double *factors = problem->request->options.penalty_factor;
    if (!NEW(problem->design.ctx, problem->entry, problem->design.p))
        return false;
    for (int64_t j = 0; j < problem->design.p; j++) {
        double factor = factors ? factors[j] : 1;
        double entry = 0;
        if (problem->design.scale[j] > 0 && factor < INFINITY) {
            double weight = min_real(factor * penalised_unit(problem, j), HUGE_PENALTY);
            entry = factor == 0 ? INFINITY : 1 / max_real(weight, 1 / HUGE_PENALTY);
            problem->eligible++;
            problem->unpenalised += factor == 0;
        }
        problem->entry[j] = entry;
    }
    return true;
}

bool pc_response_read(pc_response *response, const pc_problem *problem, const double *y,
                      const char *name)
{
    const pc_design *design = &problem->design;
    pc_measure of_y;
    if (!NEW(design->ctx, response->y, design->step) ||
        !NEW(design->ctx, response->correlations, design->p))
        return false;
    COPY(response->y, y, design->n);
    response->y[design->n] = 0;
    if (!pc_design_normalise(design, response->y, name, -1, &of_y))
        return false;
    pc_design_recentre(design, response->y);
    response->centre = of_y.centre;
    response->squared_norm = of_y.scale > 0;
    response->unit = of_y.scale > 0 ? 1 / (of_y.scale * sqrt((double)pc_all_rows(design))) : 1;
    return true;
}

static bool wants_shadow(const pc_problem *problem)
{
    return !problem->shadow && problem->request->solver < SOLVER_ISTA &&
           problem->design.ctx->device == PAUCA_CPU && pc_shadow_suits(&problem->design);
}

/* Whether a fit will sweep often, by how many of the first columns pass its penalty. */
static bool is_crowded(const pc_problem *problem, const double *weights, pc_response *response)
{
    const pc_request *request = problem->request;
    pc_source head = *problem->design.X;
    head.p = head.dense.cols = PANEL_COLS;
    pc_problem glance = {.request = request};
    int64_t passing = 0;
    if (pc_design_init(&glance.design, request->ctx, &head, weights, problem->design.centred) &&
        pc_design_measure(&glance.design, response->y, response->correlations) &&
        set_entries(&glance))
        for (int64_t j = 0; j < head.p; j++)
            passing += fabs(response->correlations[j]) * glance.entry[j] * response->unit >
                       request->only_l1;
    pc_problem_free(&glance);
    return 4 * passing > head.p;
}

/* A shadow that is sure to be wanted is built on the way, which saves reading X again. */
static bool measure(pc_problem *problem, const double *weights, pc_response *first)
{
    pc_design *design = &problem->design;
    int64_t fits = design->X->shards ? 0 : problem->request->fits;
    bool at_once =
        wants_shadow(problem) &&
        (design->X->budget.tight ? design->p >= pc_all_rows(design)
                                 : fits >= 8 || (fits == 1 && is_crowded(problem, weights, first)));
    if (!at_once)
        return pc_design_measure(design, first->y, first->correlations);
    problem->shadow = &problem->own_shadow;
    return pc_shadow_reserve(&problem->own_shadow, design) &&
           pc_design_measure_into(design, first->y, first->correlations, &problem->own_shadow);
}

bool pc_problem_init(pc_problem *problem, const pc_request *request, const pc_source *X,
                     const double *weights, pc_response *first)
{
    double since = pc_now();
    problem->request = request;
    bool ok = pc_design_init(&problem->design, request->ctx, X, weights,
                             request->options.fit_intercept) &&
              pc_response_read(first, problem, request->y, request->y_name) &&
              measure(problem, weights, first) && set_entries(problem);
    pc_charge(request->ctx, PHASE_SETUP, since);
    return ok;
}

void pc_problem_free(pc_problem *problem)
{
    pc_design_free(&problem->design);
    pc_shadow_free(&problem->own_shadow);
    free(problem->entry);
}

bool pc_problem_add_shadow(pc_problem *problem)
{
    if (!wants_shadow(problem))
        return true;
    problem->shadow = &problem->own_shadow;
    return pc_shadow_build(&problem->own_shadow, &problem->design);
}

bool pc_responses_correlate(pc_response *responses, int64_t count, const pc_problem *problem)
{
    const pc_design *design = &problem->design;
    pc_probe probe = {0};
    double *R = NULL;
    bool ok = NEW(design->ctx, R, min_int(count, MOST_PROBES) * design->step);
    for (int64_t first = 0; ok && first < count; first += MOST_PROBES) {
        int64_t width = min_int(MOST_PROBES, count - first);
        double *out[MOST_PROBES];
        for (int64_t t = 0; t < width; t++) {
            COPY(R + t * design->step, responses[first + t].y, design->n);
            out[t] = responses[first + t].correlations;
        }
        ok = pc_design_correlate_all(design, &probe, R, width, out);
    }
    pc_probe_free(&probe);
    free(R);
    return ok;
}

bool pc_response_init(pc_response *response, const pc_problem *problem, const double *y,
                      const char *name)
{
    return pc_response_read(response, problem, y, name) &&
           pc_responses_correlate(response, 1, problem);
}

void pc_response_free(pc_response *response)
{
    free(response->y);
    free(response->correlations);
}

pc_penalty pc_column_penalty(const pc_problem *problem, pc_penalty penalty, int64_t j)
{
    double entry = problem->entry[j];
    double l2 = penalty.l2 > 0 ? penalty.l2 / entry * penalised_unit(problem, j) : 0;
    if (l2 >= HUGE_PENALTY) /* the coefficient would underflow */
        return (pc_penalty){HUGE_PENALTY, 1};
    return (pc_penalty){min_real(penalty.l1 / entry, HUGE_PENALTY), l2};
}

double pc_coefficient_unit(const pc_problem *problem, const pc_response *response, int64_t j)
{
    return response->unit * inverse_size(&problem->design, j);
}

double pc_usable_start(const pc_problem *problem, const pc_response *response, int64_t j,
                       double coef)
{
    double b = problem->entry[j] > 0 ? coef / pc_coefficient_unit(problem, response, j) : 0;
    /* A start that is absurd in these units would only drown the answer in rounding. */
    return fabs(b) < 1e6 && (b > 0 || !problem->request->options.positive) ? b : 0;
}
