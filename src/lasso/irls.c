/* Iteratively reweighted least squares. Since |b| <= b^2 / (2 w) + w / 2, with equality at w = |b|,
 * each iteration solves a ridge problem with the penalties l1 / w. The usual statement, with
 * 2 l1 / w, solves the Lasso at twice the penalty.
 *
 * The iterates have no zeros and converge slowly. So once they show a steady support, the problem
 * on that support is solved exactly, and the answer kept if it is optimal. */
#include <math.h>

#include "lasso/certificate.h"
#include "lasso/methods.h"

static const double SMOOTHING_DECAY = 0.7;
enum { CONJUGATE_STEPS = 50, MOST_ITERATIONS = 3000, RETRY_AFTER = 50 };

typedef struct {
    pc_face *face;
    double *iterate, *g, *l2;
    bool *active;
    pc_term *terms;
} reweighting;

/* Correlates at the iterate, which becomes the set's point. */
static bool look(reweighting *s)
{
    pc_working_set *set = s->face->q.set;
    COPY(set->b, s->iterate, set->count);
    return pc_face_reset_state(s->face) &&
           pc_state_dots(s->face->q, (pc_positions){set->count, NULL}, s->face->state, s->g);
}

static bool reweight(reweighting *s, double smoothing)
{
    pc_face *face = s->face;
    pc_working_set *set = face->q.set;
    face->count = set->count;
    face->floor = 0;
    for (int64_t k = 0; k < set->count; k++) {
        double w = sqrt(set->b[k] * set->b[k] + smoothing * smoothing);
        set->l2[k] += min_real(set->l1[k] / w, 1e100);
        face->slots[k] = k;
        face->sign[k] = face->slack[k] = 0;
        face->slope[k] = s->g[k] - set->l2[k] * set->b[k];
    }
    int64_t steps = CONJUGATE_STEPS;
    bool ok = pc_face_conjugate(face, NULL, 0.1, &steps);
    pc_axpy(set->count, 1, face->direction, s->iterate);
    COPY(set->l2, s->l2, set->count);
    return ok;
}

static bool report(const reweighting *s, const pc_goal *goal)
{
    const pc_working_set *set = s->face->q.set;
    const pc_design *design = &set->problem->design;
    /* The sum over the rows needs every rank, whichever of them is listening. */
    if (!(set->ctx->progress || design->by_rows) || !pc_set_is_complete(set))
        return pc_alive(set->ctx);
    for (int64_t k = 0; k < set->count; k++)
        s->terms[k] = (pc_term){set->b[k], s->g[k], {set->l1[k], set->l2[k]}};
    pc_certificate c = pc_certify(s->terms, set->count, 1, pc_squared_norm(design, s->face->state),
                                  pc_all_rows(design), false);
    return pc_report_gap(set->ctx, goal->iterations, pc_in_user_units(set->response, c.objective),
                         pc_in_user_units(set->response, c.gap));
}

/* Zeroes the coefficients that a coordinate step would. Returns whether they are the same as last
 * time. */
static bool threshold(reweighting *s)
{
    pc_working_set *set = s->face->q.set;
    bool steady = true;
    for (int64_t k = 0; k < set->count; k++) {
        bool active = fabs(s->iterate[k] + s->g[k]) > set->l1[k];
        steady &= active == s->active[k];
        s->active[k] = active;
        set->b[k] = active ? s->iterate[k] : 0;
    }
    return steady;
}

static bool iterate(reweighting *s, pc_goal *goal)
{
    pc_working_set *set = s->face->q.set;
    double scale = 0;
    for (int64_t k = 0; k < set->count; k++)
        scale = max_real(scale, fabs(set->response->correlations[set->columns[k]]));
    bool optimal = false;
    COPY(s->iterate, set->b, set->count);
    COPY(s->l2, set->l2, set->count);
    if (!pc_polish(s->face, goal->tol, false, &optimal) || (!optimal && !look(s)))
        return false;
    double smoothing = scale;
    int64_t last = min_int(goal->most_iterations, goal->iterations + MOST_ITERATIONS);
    for (int64_t wait = 0; !optimal && goal->iterations < last; wait--) {
        goal->iterations++;
        if (!reweight(s, smoothing) || !look(s) || !report(s, goal))
            return false;
        smoothing = max_real(min_real(SMOOTHING_DECAY * smoothing, 0.1 * scale), 1e-12 * scale);
        if (!threshold(s))
            wait = min_int(max_int(wait, 3), 10);
        if (wait <= 0 || goal->iterations % RETRY_AFTER == 0) {
            wait = RETRY_AFTER;
            if (!pc_polish(s->face, goal->tol, true, &optimal))
                return false;
        }
        if (!optimal && goal->iterations < last)
            COPY(set->b, s->iterate, set->count);
    }
    return true;
}

bool pc_reweighted_least_squares(pc_face *face, pc_goal *goal)
{
    pauca_context *ctx = face->q.set->ctx;
    int64_t m = face->q.set->count;
    reweighting s = {.face = face};
    bool ok = NEW(ctx, s.iterate, m) && NEW(ctx, s.g, m) && NEW(ctx, s.l2, m) &&
              NEW_ZEROS(ctx, s.active, m) && NEW(ctx, s.terms, m) && iterate(&s, goal);
    free(s.iterate);
    free(s.g);
    free(s.l2);
    free(s.active);
    free(s.terms);
    return ok;
}
