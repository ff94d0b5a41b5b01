#include "lasso/face.h"

#include <math.h>

bool pc_face_init(pc_face *face, pc_quadratic q, pc_buffer *memory)
{
    int64_t m = round_up(q.set->count + 1, 8);
    int64_t length = round_up(pc_state_length(q), 8) + 8;
    double *next = pc_reserve(q.set->ctx, memory, 12 * m + 3 * length, sizeof *next);
    if (!next)
        return false;
    *face = (pc_face){.q = q};
    double **vectors[] = {&face->sign,  &face->slope,      &face->direction,  &face->curved,
                          &face->slack, &face->vectors[0], &face->vectors[1], &face->vectors[2]};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++, next += m)
        *vectors[k] = next;
    face->state = next;
    face->states[0] = next + length;
    face->states[1] = next + 2 * length;
    face->slots = (void *)(next + 3 * length);
    face->dropped = face->slots + m;
    face->ranked = (void *)(face->dropped + m);
    return true;
}

bool pc_face_reset_state(pc_face *face)
{
    const pc_working_set *set = face->q.set;
    int64_t count = 0;
    for (int64_t k = 0; k < set->count; k++) {
        face->slots[count] = k;
        face->direction[count] = -set->b[k];
        count += set->b[k] != 0;
    }
    COPY(face->state, face->q.by_gram ? set->target : set->response->y, pc_state_length(face->q));
    if (!pc_state_add(face->q, (pc_positions){count, face->slots}, face->direction, face->state))
        return false;
    if (!face->q.by_gram)
        pc_design_recentre(&set->problem->design, face->state);
    return true;
}

void pc_face_place(pc_face *face, int64_t i, int64_t slot, double g)
{
    const pc_working_set *set = face->q.set;
    double b = set->b[slot];
    double sign = set->positive ? 1 : (set->l1[slot] == 0 ? 0 : copysign(1, b == 0 ? g : b));
    face->slots[i] = slot;
    face->sign[i] = sign;
    face->slope[i] = g - sign * set->l1[slot] - set->l2[slot] * b;
}

static bool within_slack(const pc_face *face, const double *slope, double share)
{
    for (int64_t i = 0; i < face->count; i++)
        if (fabs(slope[i]) > share * face->slack[face->slots[i]])
            return false;
    return true;
}

bool pc_face_is_settled(const pc_face *face)
{
    return within_slack(face, face->slope, 1);
}

static bool multiply(pc_face *face, const double *x, double *product)
{
    pc_positions list = {face->count, face->slots};
    double *image = face->states[0];
    CLEAR(image, pc_state_length(face->q));
    if (!pc_state_add(face->q, list, x, image) || !pc_state_dots(face->q, list, image, product))
        return false;
    for (int64_t i = 0; i < face->count; i++)
        product[i] += face->q.set->l2[face->slots[i]] * x[i];
    return true;
}

static void precondition(const pc_face *face, const pc_cholesky *factor, const double *x, double *z)
{
    const pc_working_set *set = face->q.set;
    COPY(z, x, face->count);
    if (factor)
        pc_cholesky_solve_shared(set->ctx, factor, z);
    bool reweighted = set->problem->request->solver == SOLVER_IRLS;
    /* With more columns than rows, dividing by the ridge alone leaves the identity plus a matrix of
     * rank n, which takes at most n steps. */
    bool wide = !reweighted && face->count > pc_all_rows(&set->problem->design);
    for (int64_t i = 0; !factor && (set->ridge > 0 || reweighted) && i < face->count; i++) {
        double l2 = set->l2[face->slots[i]];
        z[i] /= wide && l2 > 0 ? l2 + 1e-12 : l2 + 1;
    }
}

/* Whether following x would bring a coefficient to zero, other than by rounding. */
static bool meets_boundary(const pc_face *face, const double *x)
{
    double noticeable = 1e-6 * sqrt(pc_dot(face->count, x, x));
    for (int64_t i = 0; i < face->count; i++)
        if (face->sign[i] * x[i] < -noticeable)
            return true;
    return false;
}

bool pc_face_conjugate(pc_face *face, const pc_cholesky *factor, double reduction, int64_t *steps)
{
    /* Curvature this slight is an exact dependence, worth following only to a boundary. */
    double flat = face->q.by_gram ? CHOLESKY_SHIFT : 1e-28;
    double noise = 0.1 * face->floor;
    int64_t k = face->count;
    double *residual = face->vectors[0];
    double *search = face->vectors[1];
    double *work = face->vectors[2];
    CLEAR(face->direction, k);
    CLEAR(face->curved, k);
    COPY(residual, face->slope, k);
    precondition(face, factor, residual, search);
    double energy = pc_dot(k, residual, search);
    double enough = energy * reduction * reduction;
    int64_t limit = *steps;
    for (*steps = 0; *steps < limit && energy > enough && !within_slack(face, residual, 0.4);) {
        if (!multiply(face, search, work) || !pc_alive(face->q.set->ctx))
            return false;
        ++*steps;
        double curvature = pc_dot(k, search, work);
        double squared_size = pc_dot(k, search, search);
        bool is_flat = curvature <= flat * squared_size;
        if (is_flat && !meets_boundary(face, search))
            break;
        double length = energy / max_real(curvature, flat * squared_size);
        /* A long step down a slope that is only rounding would inflate b for nothing. */
        bool is_noise = length > 2 && energy <= noise * sqrt(squared_size);
        if (is_noise)
            length = 1;
        pc_axpy(k, length, search, face->direction);
        pc_axpy(k, length, work, face->curved);
        pc_axpy(k, -length, work, residual);
        if (is_flat || is_noise)
            break;
        precondition(face, factor, residual, work);
        double next = pc_dot(k, residual, work);
        double kept = next / energy;
        for (int64_t i = 0; i < k; i++)
            search[i] = work[i] + kept * search[i];
        energy = next;
    }
    /* A factor is used where H is nearly singular, and there the recurrence for H d drifts. */
    return !factor || *steps <= 1 || multiply(face, face->direction, face->curved);
}

/* The steps at which coefficients reach zero, as negative scores, so that the first ranks best. */
static int64_t find_crossings(pc_face *face, double horizon)
{
    const double *b = face->q.set->b;
    int64_t count = 0;
    for (int64_t i = 0; i < face->count; i++) {
        double rate = -face->sign[i] * face->direction[i];
        double distance = fabs(b[face->slots[i]]);
        if (distance <= horizon * rate && rate > 0)
            face->ranked[count++] = (pc_ranked){-distance / rate, i};
    }
    pc_sort_ranked(face->ranked, count);
    return count;
}

/* Along the bent path the objective's derivative is t curvature - descent. Holding a coefficient
 * changes both, by amounts that follow from two states: the image of the held part of d, and that
 * of the move which that part made. */
bool pc_face_advance(pc_face *face)
{
    pc_quadratic q = face->q;
    pc_working_set *set = q.set;
    double *d = face->direction;
    double *held = face->states[0];
    double *held_move = face->states[1];
    double descent = pc_dot(face->count, face->slope, d);
    face->dropped_count = 0;
    /* Every direction is already a full step. Less curvature than that is rounding, or the shift.
     */
    double curvature = max_real(pc_dot(face->count, face->curved, d), descent);
    double horizon = descent / curvature;
    if (!(descent > 0 && horizon > 0))
        return false;
    double t = horizon;
    int64_t crossings = find_crossings(face, horizon);
    int64_t passed = 0;
    if (crossings > 0) {
        CLEAR(held, pc_state_length(q));
        CLEAR(held_move, pc_state_length(q));
    }
    for (; passed < crossings && -face->ranked[passed].score <= t * (1 + 1e-12); passed++) {
        int64_t i = face->ranked[passed].index;
        int64_t slot = face->slots[i];
        double at = -face->ranked[passed].score;
        double own = (1 + set->l2[slot]) * d[i];
        double bend = face->curved[i] - pc_state_dot(q, slot, held);
        descent -= d[i] * (face->slope[i] - pc_state_dot(q, slot, held_move) + at * (bend - own));
        curvature -= d[i] * (2 * bend - own);
        pc_state_axpy(q, slot, d[i], held);
        pc_state_axpy(q, slot, at * d[i], held_move);
        t = curvature > 0 ? max_real(at, min_real(descent / curvature, horizon)) : at;
    }

    for (int64_t k = 0; k < passed; k++)
        d[face->ranked[k].index] = -face->sign[face->ranked[k].index] * INFINITY;
    bool moved = false;
    for (int64_t i = 0; i < face->count; i++) {
        int64_t slot = face->slots[i];
        double old = set->b[slot];
        double b = isinf(d[i]) ? 0 : old + t * d[i];
        if (face->sign[i] != 0 && face->sign[i] * b <= 0) {
            b = 0;
            face->dropped[face->dropped_count++] = i;
        }
        set->b[slot] = b;
        d[i] = b == 0 ? -old : t * d[i];
        moved |= d[i] != 0;
        face->slope[i] -= t * face->curved[i];
        if (passed > 0 && q.by_gram)
            face->slope[i] += t * held[slot] - held_move[slot];
    }
    return moved;
}

bool pc_face_follow(pc_face *face)
{
    for (int64_t i = 0; i < face->count; i++)
        face->direction[i] = -face->direction[i];
    return pc_state_add(face->q, (pc_positions){face->count, face->slots}, face->direction,
                        face->state);
}

void pc_face_shrink(pc_face *face)
{
    int64_t kept = 0;
    for (int64_t i = 0, next = 0; i < face->count; i++) {
        if (next < face->dropped_count && face->dropped[next] == i) {
            next++;
            continue;
        }
        face->slots[kept] = face->slots[i];
        face->sign[kept] = face->sign[i];
        face->slope[kept++] = face->slope[i];
    }
    face->count = kept;
}
