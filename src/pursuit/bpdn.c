/* Basis pursuit denoising: the point of the Lasso's path whose residual meets the bound. */
#include <math.h>

#include "lasso/certificate.h"
#include "pursuit/tracker.h"

typedef struct {
    pc_pursuit_request arguments;
    pc_code_list list;
    pauca_bpdn_report report;
} bpdn_call;

/* Any vector v proves that the least l1 norm is at least (y'v - bound |v|) / max_j level_j(v).
 * As in the Lasso, a correlation within `floor` of the expected level counts as on it. */
static bool raise_lower_bound(pc_tracker *t, const double *v, double expected, double floor,
                              double *lower)
{
    const pc_design *design = &t->atoms->problem.design;
    t->sweep.shadow_too_coarse = true;
    if (!pc_sweep_run(&t->sweep, &t->set, v, &(double){HUGE_PENALTY}, 1))
        return false;
    double level = expected;
    for (int64_t j = 0; j < design->p; j++)
        level = max_real(level, t->sweep.scores[j] - floor * t->atoms->problem.entry[j]);
    double bound = sqrt(t->pursuit.limits.squared_residual * pc_dot(design->n, v, v));
    *lower = max_real(*lower, (pc_dot(design->n, t->set.response->y, v) - bound) / level);
    return true;
}

static double rounding_of(const pc_tracker *t, const double *coef)
{
    double size = 0;
    for (int64_t i = 0; i < t->pursuit.factor->count; i++)
        size += fabs(coef[i]);
    return 4 * size * pc_rounding_floor(t->atoms->units.n, 0);
}

/* The residual is the best such vector, but near level 0 rounding hides its correlations. Then the
 * path's direction is mixed in, or, if the residual vanishes, takes its place. */
static bool bound_from_below(pc_tracker *t, double enough, double *lower)
{
    pc_pursuit *s = &t->pursuit;
    const pc_design *design = &t->atoms->problem.design;
    pc_positions members = {s->factor->count, s->factor->members};
    double *v = t->residuals.R;
    double floor = rounding_of(t, s->x) + pc_rounding_floor(design->n, 0);
    if (s->level > 0 && !raise_lower_bound(t, v, s->level, floor, lower))
        return false;
    if (*lower >= enough)
        return true;
    /* This share balances what mixing loses against what rounding does. */
    double share = 3e-8 * sqrt(s->squared_residual / pc_path_direction(s));
    for (int64_t i = 0; i < members.count; i++)
        s->turn[i] = share * s->d[i];
    if (s->squared_residual > TRUSTED_RESIDUAL &&
        (!design->storage->add(&t->set.subset, members, s->turn, 1, v) ||
         !raise_lower_bound(t, v, s->level + share, floor, lower)))
        return false;
    CLEAR(v, design->n + 1);
    return *lower >= enough || (design->storage->add(&t->set.subset, members, s->d, 1, v) &&
                                raise_lower_bound(t, v, 1, rounding_of(t, s->d), lower));
}

static bool certify(pc_tracker *t, pauca_bpdn_report *report)
{
    const pc_pursuit *s = &t->pursuit;
    double norm = 0;
    double rounding = 0;
    double lower = 0;
    for (int64_t i = 0; i < s->factor->count; i++) {
        norm += fabs(s->x[i]) * s->weight[s->factor->members[i]];
        rounding += 4 * STEP_ROUNDING * s->weight[s->factor->members[i]];
    }
    if (norm > 0 && !bound_from_below(t, (1 - 1e-12) * norm, &lower))
        return false;
    /* Once the level is down among the rounding errors, no vector proves much. But the l1 norm only
     * grows along the path, so that of an earlier knot is a bound too. */
    if (t->leap == 1 || pc_set_is_complete(&t->set))
        lower = max_real(lower, s->knot_norm);
    double unit = t->signal_norm / t->atoms->units.penalty_unit;
    report->l1_norm = unit * norm;
    report->gap = unit * max_real(norm - lower, 0);
    report->converged = norm - lower <= 1e-6 * norm + rounding &&
                        t->pursuit.squared_residual <=
                            (1 + 1e-6) * t->pursuit.limits.squared_residual + TRUSTED_RESIDUAL;
    return true;
}

static bool check_feasible(const pc_tracker *t, double residual_norm)
{
    const pc_pursuit *s = &t->pursuit;
    double bound = t->atoms->units.options.max_residual;
    if (s->ending == PAUCA_END_STEPS)
        return pc_fail(
            s->ctx, PAUCA_INVALID_DATA,
            "the atoms are so nearly dependent that rounding stopped the path at a residual of %g",
            residual_norm);
    if (s->ending == PAUCA_END_RESIDUAL)
        return true;
    /* Rounded up, so that the printed value is itself feasible. */
    return pc_fail(s->ctx, PAUCA_INVALID_DATA,
                   "max_residual = %.9g is infeasible: the smallest feasible max_residual is %.9g "
                   "(noise %.9g)",
                   bound, residual_norm * (1 + 1e-8),
                   residual_norm * (1 + 1e-8) / sqrt((double)t->atoms->units.n));
}

static bool solve(pc_model *model, void *arg)
{
    bpdn_call *call = arg;
    const pauca_pursuit_options *options = &call->arguments.options;
    pc_atoms atoms = {0};
    pc_tracker tracker = {0};
    bool ok = pc_atoms_init(&atoms, &model->problem, options,
                            pc_expected_steps(options, model->source.n, model->source.p)) &&
              pc_track(&tracker, &atoms, &model->response, false, &call->list) &&
              check_feasible(&tracker, call->list.codes.residual_norms[0]) &&
              certify(&tracker, &call->report);
    pc_tracker_free(&tracker);
    pc_atoms_free(&atoms);
    return ok;
}

pauca_status pauca_bpdn(pauca_context *ctx, const pauca_matrix *A, const double *b,
                        const pauca_pursuit_options *options, double *x, pauca_bpdn_report *report)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    bpdn_call call = {0};
    pauca_pursuit_options *o = &call.arguments.options;
    pc_request *request = &call.arguments.request;
    if (!pc_read_pursuit(&call.arguments, ctx, A, options) ||
        !pc_read_sized(ctx, "report", report, &call.report, sizeof call.report))
        return ctx->status;
    request->y = b;
    o->method = PAUCA_LASSO_LARS;
    if (!b || !x || !report) {
        pc_fail(ctx, PAUCA_INVALID_OPTION, "%s is NULL", !b ? "b" : (x ? "report" : "x"));
    } else if (o->nonzeros || o->penalty > 0 || o->max_steps) {
        pc_fail(ctx, PAUCA_INVALID_OPTION, "BPDN takes no limit but max_residual or noise");
    } else if (pc_with_model(request, 0, pc_expected_steps(o, request->X.rows, request->X.cols),
                             solve, &call)) {
        const pauca_codes *code = &call.list.codes;
        CLEAR(x, request->X.cols);
        for (int64_t k = 0; k < code->starts[1]; k++)
            x[code->indices[k]] = code->values[k];
        call.report.intercept = code->intercepts[0];
        call.report.penalty = code->penalties[0];
        call.report.residual_norm = code->residual_norms[0];
        call.report.steps = code->steps[0];
        memcpy(report, &call.report, report->size);
    }
    pc_code_list_free(&call.list);
    return ctx->status;
}
