/* Lawson and Hanson's active-set method, with signs, and with columns admitted in blocks.
 *
 * The face lists the factor's members in the factor's order. A column that depends on them waits,
 * unless it is the worst violator: the factor's shift then makes the step follow the dependence,
 * at no cost in fit, until another coefficient reaches zero. */
#include <math.h>

#include "lasso/methods.h"

enum { LEAST_ADMITTED = 16, MOST_REFINEMENTS = 4, CONJUGATE_STEPS = 40 };

static void hessian_row(const void *arg, int64_t member, const int64_t *members, int64_t count,
                        double *row)
{
    const pc_working_set *set = arg;
    const double *gram = pc_gram_row(&set->gram, member);
    for (int64_t k = 0; k < count; k++)
        row[k] = gram[members[k]];
    row[count - 1] += set->l2[member];
}

static bool remove_dropped(pc_face *face)
{
    pc_working_set *set = face->q.set;
    return face->dropped_count == 0 || pc_cholesky_remove(set->ctx, &set->factor, face->dropped,
                                                          face->dropped_count, hessian_row, set);
}

/* Appends the ranked slots, best first. */
static bool append_ranked(pc_face *face, int64_t count, int64_t required)
{
    pc_working_set *set = face->q.set;
    pc_sort_ranked(face->ranked, count);
    for (int64_t k = 0; k < count; k++)
        face->dropped[k] = face->ranked[k].index;
    return pc_cholesky_append(set->ctx, &set->factor, face->dropped, count, required, hessian_row,
                              set);
}

/* Makes the factor's members the non-zeros of b. */
static bool match_support(pc_face *face)
{
    pc_working_set *set = face->q.set;
    if (set->factor_ridge != set->ridge)
        set->factor.count = 0;
    set->factor_ridge = set->ridge;
    double *absent = face->vectors[0];
    COPY(absent, set->b, set->count);
    face->dropped_count = 0;
    for (int64_t i = 0; i < set->factor.count; i++) {
        if (set->b[set->factor.members[i]] == 0)
            face->dropped[face->dropped_count++] = i;
        absent[set->factor.members[i]] = 0;
    }
    /* Small coefficients go last, since they are the likeliest to leave, and late rows leave
     * cheaply. */
    int64_t count = 0;
    for (int64_t k = 0; k < set->count; k++)
        if (absent[k] != 0)
            face->ranked[count++] = (pc_ranked){fabs(absent[k]), k};
    return remove_dropped(face) && append_ranked(face, count, count);
}

/* g = Z'y - G b in the slots from `first` on: all of them, or only those where b is zero. */
static bool correlate_by_gram(pc_face *face, int64_t first, bool all)
{
    pc_working_set *set = face->q.set;
    int64_t count = 0;
    for (int64_t k = first; k < set->count; k++) {
        face->dropped[count] = k;
        face->curved[count] = set->response->correlations[set->columns[k]];
        count += all || set->b[k] == 0;
    }
    if (count > set->factor.count) { /* the support's rows are fewer, and give every slot */
        if (!pc_face_reset_state(face))
            return false;
        COPY(set->g, face->state, set->count);
        return true;
    }
    if (!pc_gram_dots(set->ctx, &set->gram, (pc_positions){count, face->dropped}, set->b, -1,
                      face->curved))
        return false;
    for (int64_t k = 0; k < count; k++)
        set->g[face->dropped[k]] = face->curved[k];
    return true;
}

static bool correlate_by_columns(pc_face *face)
{
    pc_working_set *set = face->q.set;
    return pc_face_reset_state(face) &&
           pc_state_dots(face->q, (pc_positions){set->count, NULL}, face->state, set->g);
}

static bool correlate_at_start(pc_face *face)
{
    pc_working_set *set = face->q.set;
    if (!face->q.by_gram)
        return correlate_by_columns(face);
    int64_t known = set->known;
    for (int64_t k = 0; k < set->count; k++)
        if (set->b[k] != (k < set->known ? set->known_b[k] : 0))
            known = 0;
    return correlate_by_gram(face, known, true);
}

static bool correlate_after_step(pc_face *face)
{
    pc_working_set *set = face->q.set;
    if (!face->q.by_gram)
        return correlate_by_columns(face);
    for (int64_t i = 0; i < face->count; i++) {
        int64_t k = face->slots[i];
        set->g[k] = face->slope[i] + face->sign[i] * set->l1[k] + set->l2[k] * set->b[k];
    }
    return correlate_by_gram(face, 0, false);
}

static void place_members(pc_face *face, int64_t first)
{
    const pc_working_set *set = face->q.set;
    face->count = set->factor.count;
    for (int64_t i = first; i < face->count; i++)
        pc_face_place(face, i, set->factor.members[i], set->g[set->factor.members[i]]);
}

/* Ranks the zero coefficients that should move, and returns how many there are. */
static int64_t find_violators(pc_face *face, double tol)
{
    const pc_working_set *set = face->q.set;
    double floor = pc_set_floor(set);
    double relative = min_real(1e-3 * tol, 1e-11);
    int64_t count = 0;
    for (int64_t k = 0; k < set->count; k++) {
        face->slack[k] = 0.5 * floor + relative * set->l1[k];
        double excess = (set->positive ? set->g[k] : fabs(set->g[k])) - set->l1[k];
        if (excess > face->slack[k] && set->b[k] == 0)
            face->ranked[count++] = (pc_ranked){excess, k};
    }
    return count;
}

/* Returns d'H d, or a little more. */
static double newton_direction(pc_face *face)
{
    /* Slopes that are done with count as zero, which the solve can skip. */
    for (int64_t i = 0; i < face->count; i++) {
        bool done = fabs(face->slope[i]) <= 0.25 * face->slack[face->slots[i]];
        face->direction[i] = face->curved[i] = done ? 0 : face->slope[i];
    }
    pc_cholesky_solve(&face->q.set->factor, face->direction);
    double curvature = pc_dot(face->count, face->direction, face->curved);
    pc_axpy(face->count, -CHOLESKY_SHIFT, face->direction, face->curved);
    return curvature;
}

/* Finds the newcomers that the direction would push the wrong way. */
static bool drop_backward_newcomers(pc_face *face)
{
    face->dropped_count = 0;
    for (int64_t i = 0; i < face->count; i++)
        if (face->sign[i] * face->direction[i] < 0 && face->q.set->b[face->slots[i]] == 0)
            face->dropped[face->dropped_count++] = i;
    return face->dropped_count > 0;
}

static bool minimise_on_face(pc_face *face, bool *moved)
{
    pc_working_set *set = face->q.set;
    do {
        double curvature = 0;
        int64_t steps = CONJUGATE_STEPS;
        if (face->q.by_gram)
            curvature = newton_direction(face);
        else if (pc_face_conjugate(face, &set->factor, 0, &steps))
            curvature = pc_dot(face->count, face->direction, face->curved);
        bool stepped = !drop_backward_newcomers(face) && pc_face_advance(face, curvature);
        *moved |= stepped;
        if (!pc_alive(set->ctx) || !remove_dropped(face))
            return false;
        pc_face_shrink(face);
        if (stepped && !face->q.by_gram)
            break; /* the slope is out of date */
    } while (face->dropped_count > 0 && face->count > 0);

    face->dropped_count = 0;
    for (int64_t i = 0; i < face->count; i++)
        if (set->b[face->slots[i]] == 0)
            face->dropped[face->dropped_count++] = i;
    bool ok = remove_dropped(face);
    pc_face_shrink(face);
    return ok;
}

bool pc_active_set(pc_face *face, pc_goal *goal)
{
    pc_working_set *set = face->q.set;
    if (!match_support(face) || !correlate_at_start(face))
        return false;
    int64_t room = max_int(LEAST_ADMITTED, set->factor.count / 2);
    /* Only rounding can make the method cycle, and the caller then judges the point. */
    int64_t last = min_int(goal->most_iterations, goal->iterations + 200 + 20 * set->count);
    for (int refinements = 0; goal->iterations < last; goal->iterations++) {
        int64_t violators = find_violators(face, goal->tol);
        place_members(face, 0);
        if (violators == 0 && (pc_face_is_settled(face) || refinements > MOST_REFINEMENTS))
            break;
        int64_t before = face->count;
        pc_select_best(face->ranked, violators, room);
        if (!append_ranked(face, min_int(violators, room), 1))
            return false;
        place_members(face, before);
        bool moved = false;
        if (!minimise_on_face(face, &moved) || !correlate_after_step(face))
            return false;
        if (!moved)
            break;
        refinements += violators == 0 && set->factor.count == before;
        room = max_int(LEAST_ADMITTED, max_int(room / 2, 2 * (set->factor.count - before)));
    }
    COPY(set->known_b, set->b, set->count);
    set->known = set->count;
    return true;
}
