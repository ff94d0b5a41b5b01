#include <math.h>

#include "lasso/methods.h"

/* Conjugate gradients take over when a pass leaves more than this of the squared step. */
static const double SLOW = 0.3;
enum { FIRST_CONJUGATE_STEPS = 10, COLUMNS_PER_CHECK = 256, PATIENCE = 200 };

typedef struct {
    bool settled;   /* no slot was found outside its slack */
    double squares; /* of the steps */
} pass;

static pass visit(pc_face *face, pc_positions list)
{
    pc_quadratic q = face->q;
    const pc_working_set set = *q.set;
    double *state = face->state;
    pass result = {true, 0};
    for (int64_t i = 0; i < list.count; i++) {
        if (i % COLUMNS_PER_CHECK == COLUMNS_PER_CHECK - 1 && !pc_alive(set.ctx))
            break;
        int64_t k = pc_position(list, i);
        double old = set.b[k];
        double curvature = 1 + set.l2[k];
        double target = old + pc_state_dot(q, k, state);
        double excess = (set.positive ? target : fabs(target)) - set.l1[k];
        if (old == 0 && excess <= 0.5 * face->slack[k])
            continue;
        double b = copysign(max_real(excess, 0), target);
        if (curvature > 1)
            b /= curvature;
        double step = b - old;
        set.b[k] = b;
        pc_state_axpy(q, k, -step, state);
        result.settled &= fabs(step) * curvature <= face->slack[k];
        result.squares += step * step;
    }
    return result;
}

/* Violations of tol l1 leave a gap of about tol times the penalty. Under a ridge term they count
 * only by their squares. Unpenalised slots get the typical slack, and are finished last. */
static void set_slack(pc_face *face, double tol)
{
    const pc_working_set *set = face->q.set;
    face->floor = pc_set_floor(set);
    double penalty = 0;
    double b_norm = 0;
    for (int64_t k = 0; k < set->count; k++) {
        double size = fabs(set->b[k]);
        penalty += size * (set->l1[k] + 0.5 * set->l2[k] * size);
        b_norm += size;
    }
    double share = tol * sqrt(tol) * penalty / (double)set->count;
    double typical = b_norm > 0 ? penalty / b_norm : 0;
    for (int64_t k = 0; k < set->count; k++) {
        double slack = tol * set->l1[k];
        if (set->l2[k] > 0)
            slack = max_real(slack, sqrt(share * set->l2[k]));
        else if (set->l1[k] == 0)
            slack = tol * typical;
        face->slack[k] = 0.5 * face->floor + slack;
    }
}

static pc_positions list_support(pc_face *face, bool unpenalised_only)
{
    const pc_working_set *set = face->q.set;
    face->count = 0;
    for (int64_t k = 0; k < set->count; k++) {
        face->slots[face->count] = k;
        face->count += unpenalised_only
                           ? pc_set_is_unpenalised(set, k) && (set->b[k] > 0 || !set->positive)
                           : set->b[k] != 0;
    }
    return (pc_positions){face->count, face->slots};
}

static bool conjugate_step(pc_face *face, pc_positions list, double reduction, int64_t *steps)
{
    /* Adding nothing completes the pending axpys, whose rounding would otherwise be chased. */
    if (!pc_state_add(face->q, (pc_positions){0, NULL}, face->slope, face->state) ||
        !pc_state_dots(face->q, list, face->state, face->slope))
        return false;
    for (int64_t i = 0; i < list.count; i++)
        pc_face_place(face, i, list.at[i], face->slope[i]);
    return pc_face_conjugate(face, NULL, reduction, steps) &&
           (!pc_face_advance(face) || pc_face_follow(face));
}

/* Goes on until a step drops nothing. Returning to coordinate steps sooner would bring back the
 * dropped columns, and zigzag. */
static bool settle_face(pc_face *face, int64_t *most_steps, double most_passes, double *passes)
{
    do {
        int64_t steps = *most_steps;
        if (!conjugate_step(face, list_support(face, false), 1e-4, &steps))
            return false;
        *passes += (double)steps + 1;
        /* Long runs pay only while the face holds. */
        if (face->dropped_count == 0)
            *most_steps = min_int(max_int(*most_steps, 2 * steps), 4 * face->count + 100);
        else if (face->dropped_count > face->count / 100)
            *most_steps = max_int(FIRST_CONJUGATE_STEPS, *most_steps / 2);
    } while (face->dropped_count > 0 && *passes < most_passes);
    return true;
}

/* Looks without moving. Among correlated columns a pass creates the violations that it meets. */
static bool check(pc_face *face, bool *optimal)
{
    const pc_working_set *set = face->q.set;
    if (!pc_state_dots(face->q, (pc_positions){set->count, NULL}, face->state, face->slope))
        return false;
    *optimal = true;
    for (int64_t k = 0; k < set->count; k++) {
        pc_face_place(face, k, k, face->slope[k]);
        bool held = set->b[k] == 0 && face->sign[k] * face->slope[k] < 0;
        *optimal &= held || fabs(face->slope[k]) <= 0.5 * face->slack[k];
    }
    return true;
}

/* The certificate needs a residual that is orthogonal to the unpenalised columns. */
static bool finish_unpenalised(pc_face *face)
{
    const pc_working_set *set = face->q.set;
    int64_t count = list_support(face, true).count;
    if (count == 0 || count == set->count)
        return true;
    face->floor = pc_set_floor(set);
    for (int64_t k = 0; k < set->count; k++)
        face->slack[k] = 0.25 * face->floor;
    int64_t steps = 2 * count + 20;
    return pc_face_reset_state(face) && conjugate_step(face, list_support(face, true), 0, &steps);
}

bool pc_polish(pc_face *face, double tol, bool solve, bool *optimal)
{
    enum { ROUNDS = 4 };
    int64_t most_steps = 10 * FIRST_CONJUGATE_STEPS;
    double passes = 0;
    if (!pc_face_reset_state(face))
        return false;
    set_slack(face, tol);
    for (int round = 0; solve && round < ROUNDS; round++)
        if (!settle_face(face, &most_steps, INFINITY, &passes))
            return false;
    return check(face, optimal) && (!*optimal || finish_unpenalised(face));
}

bool pc_descend(pc_face *face, pc_goal *goal, double *passes, bool *finished)
{
    pc_working_set *set = face->q.set;
    double limit = *passes;
    int64_t conjugate_limit = FIRST_CONJUGATE_STEPS;
    bool slow = false;
    double least_squares = INFINITY;
    int idle = 0;
    *passes = 0;
    *finished = true;
    if (!pc_face_reset_state(face))
        return false;
    while (goal->iterations < goal->most_iterations && idle < PATIENCE) {
        if (*passes >= limit) {
            *finished = false;
            return true;
        }
        goal->iterations++;
        set_slack(face, goal->tol);
        pass whole = visit(face, (pc_positions){set->count, NULL});
        ++*passes;
        if (!pc_alive(set->ctx))
            return false;
        if (whole.settled)
            break;
        idle = whole.squares < least_squares ? 0 : idle + 1;
        least_squares = min_real(least_squares, whole.squares);

        /* Gain a few digits on the support before looking at the other slots again. */
        pc_positions support = list_support(face, false);
        pass last = whole;
        while (!slow && !last.settled && last.squares > 1e-5 * whole.squares) {
            pass next = visit(face, support);
            ++*passes;
            slow = next.squares > SLOW * last.squares;
            last = next;
        }
        if (last.settled && support.count == set->count)
            break;
        bool optimal = false;
        if (slow && (!settle_face(face, &conjugate_limit, limit, passes) || !check(face, &optimal)))
            return false;
        if (optimal)
            break;
    }
    return finish_unpenalised(face);
}
