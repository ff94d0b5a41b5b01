/* Lawson and Hanson's active-set method, with signs, and with columns admitted in blocks.
 *
 * The face lists the factor's members in the factor's order. A column that depends on them waits,
 * unless it is the worst violator: the factor's shift then makes the step follow the dependence,
 * at no cost in fit, until another coefficient reaches zero. */
#include <math.h>

#include "lasso/certificate.h"
#include "lasso/methods.h"

enum { LEAST_ADMITTED = 16, GRAM_REFINEMENTS = 4, COLUMN_REFINEMENTS = 12, CONJUGATE_STEPS = 60 };

/* Squared distances from the members' span. Below DEPENDENT the Gram matrix sees only rounding. */
static const double DEPENDENT = 1e-10;
static const double ILL_CONDITIONED = 1e-6;
static const double ROUGHLY_ILL_CONDITIONED = 1e-3;
static const double DISTINCT = 1e-2;
/* Coefficients that sum to this are a sign of near dependence. */
static const double LARGE = 1e3;
/* A change in the objective this large is no rounding, even by the Gram matrix. */
static const double GRAM_DOUBT = 1e-6;

static void hessian_row(const void *arg, int64_t member, const int64_t *members, int64_t count,
                        double *row)
{
    const pc_working_set *set = arg;
    const double *gram = pc_gram_row(&set->gram, member);
    for (int64_t k = 0; k < count; k++)
        row[k] = gram[members[k]];
    row[count - 1] += set->l2[member];
}

/* A penalty that is lost in rounding cannot push a column out, any more than none can. */
static bool is_barely_penalised(const pc_working_set *set, int64_t k, double floor)
{
    return set->l1[k] <= floor && set->l2[k] < CHOLESKY_SHIFT;
}

static bool remove_dropped(pc_face *face)
{
    pc_working_set *set = face->q.set;
    return face->dropped_count == 0 || pc_cholesky_remove(set->ctx, &set->factor, face->dropped,
                                                          face->dropped_count, hessian_row, set);
}

static bool append_ranked(pc_face *face, int64_t count, pc_admission admission)
{
    pc_working_set *set = face->q.set;
    for (int64_t k = 0; k < count; k++)
        face->dropped[k] = face->ranked[k].index;
    return pc_cholesky_append(set->ctx, &set->factor, face->dropped, count, admission, hessian_row,
                              set);
}

/* Makes the factor's members the non-zeros of b, and zeroes those that depend on the others. */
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
    pc_sort_ranked(face->ranked, count);
    if (!remove_dropped(face))
        return false;
    int64_t before = set->factor.count;
    bool unpenalised =
        count > 0 && is_barely_penalised(set, face->ranked[count - 1].index, pc_set_floor(set));
    if (!append_ranked(face, count, (pc_admission){0, unpenalised ? DISTINCT : DEPENDENT}))
        return false;
    /* Large coefficients cancel each other, so a point that lacks some is worse than none. */
    if (set->factor.count < before + count &&
        pc_set_floor(set) > pc_rounding_floor(pc_all_rows(&set->problem->design), LARGE)) {
        set->factor.count = 0;
        CLEAR(set->b, set->count);
        return true;
    }
    for (int64_t k = 0; k < count; k++)
        set->b[face->ranked[k].index] = 0;
    for (int64_t i = before; i < set->factor.count; i++)
        set->b[set->factor.members[i]] = absent[set->factor.members[i]];
    return true;
}

/* g = Z'y - G b in the slots from `first` on: all of them, or only those where b is zero. */
static bool correlate_by_gram(pc_face *face, int64_t first, bool all)
{
    pc_working_set *set = face->q.set;
    int64_t count = 0;
    for (int64_t k = first; k < set->count; k++) {
        face->dropped[count] = k;
        face->curved[count] = set->target[k];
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
    return pc_state_dots(face->q, (pc_positions){set->count, NULL}, face->state, set->g);
}

static bool correlate_at_start(pc_face *face)
{
    pc_working_set *set = face->q.set;
    if (!face->q.by_gram)
        return pc_face_reset_state(face) && correlate_by_columns(face);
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
    face->floor = pc_set_floor(set);
    double negligible = 0;
    if (!face->q.by_gram) {
        /* The residual is updated, not recomputed, so the rounding of b does not blur it. */
        const pc_design *design = &set->problem->design;
        double norm = sqrt(pc_squared_norm(design, face->state));
        if (norm > face->floor)
            face->floor = pc_rounding_floor(pc_all_rows(design), 0) * norm;
        negligible = 0.5 * RANK_CUTOFF * norm;
    }
    double relative = tol >= STAGE_TOL ? 0.2 * tol : min_real(1e-3 * tol, 1e-11);
    int64_t count = 0;
    for (int64_t k = 0; k < set->count; k++) {
        face->slack[k] = 0.5 * face->floor + relative * set->l1[k];
        double excess = (set->positive ? set->g[k] : fabs(set->g[k])) - set->l1[k];
        if (excess > face->slack[k] && set->b[k] == 0 &&
            (excess > negligible || !pc_set_is_unpenalised(set, k)))
            face->ranked[count++] = (pc_ranked){excess, k};
    }
    return count;
}

/* Nothing will push an unpenalised column out again, so the most distinct go in first, as in a
 * pivoted factorisation. *least_pivot falls only when none is left above it. */
static bool admit(pc_face *face, int64_t violators, int64_t room, double *least_pivot)
{
    pc_working_set *set = face->q.set;
    pc_select_best(face->ranked, violators, room);
    pc_sort_ranked(face->ranked, min_int(violators, room));
    if (!is_barely_penalised(set, face->ranked[0].index, face->floor))
        return append_ranked(face, min_int(violators, room), (pc_admission){1, DEPENDENT});
    int64_t before = set->factor.count;
    while (true) {
        if (!append_ranked(face, min_int(violators, 4 * room), (pc_admission){0, *least_pivot}))
            return false;
        if (set->factor.count > before || !pc_face_is_settled(face))
            return true;
        if (*least_pivot < 2 * DEPENDENT)
            return face->q.by_gram || append_ranked(face, 1, (pc_admission){1, 0});
        *least_pivot *= DISTINCT;
    }
}

static void newton_direction(pc_face *face)
{
    /* Slopes that are done with count as zero, which the solve can skip. */
    for (int64_t i = 0; i < face->count; i++) {
        bool done = fabs(face->slope[i]) <= 0.25 * face->slack[face->slots[i]];
        face->direction[i] = face->curved[i] = done ? 0 : face->slope[i];
    }
    pc_cholesky_solve_shared(face->q.set->ctx, &face->q.set->factor, face->direction);
    pc_axpy(face->count, -CHOLESKY_SHIFT, face->direction, face->curved);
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
        int64_t steps = CONJUGATE_STEPS;
        if (face->q.by_gram)
            newton_direction(face);
        else if (!pc_face_conjugate(face, &set->factor, 0, &steps))
            return false;
        bool stepped = !drop_backward_newcomers(face) && pc_face_advance(face);
        *moved |= stepped;
        if (!pc_alive(set->ctx) || (stepped && !face->q.by_gram && !pc_face_follow(face)) ||
            !remove_dropped(face))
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

/* Less a constant. By the Gram matrix it is known only to about the floor times |b|. */
static double objective_at(const pc_face *face)
{
    const pc_working_set *set = face->q.set;
    double objective =
        face->q.by_gram ? 0 : 0.5 * pc_squared_norm(&set->problem->design, face->state);
    for (int64_t i = 0; i < face->count; i++) {
        int64_t k = face->slots[i];
        double b = set->b[k];
        objective += fabs(b) * (set->l1[k] + 0.5 * set->l2[k] * fabs(b));
        if (face->q.by_gram)
            objective -= 0.5 * b * (set->target[k] + set->g[k]);
    }
    return objective;
}

/* Columns that are dependent to within rounding can lead a step uphill, or to a fit that is better
 * than perfect. Such a step is undone. */
static bool step(pc_face *face, bool *moved, bool *undone)
{
    pc_working_set *set = face->q.set;
    double before = objective_at(face);
    COPY(set->known_b, set->b, set->count);
    if (!minimise_on_face(face, moved))
        return false;
    if (!face->q.by_gram)
        pc_design_recentre(&set->problem->design, face->state);
    if (!correlate_after_step(face))
        return false;
    double after = objective_at(face);
    *undone = face->q.by_gram ? !(after <= before + GRAM_DOUBT && after >= -0.5 - GRAM_DOUBT)
                              : !(after <= before * (1 + 1e-12));
    if (*undone)
        COPY(set->b, set->known_b, set->count);
    return true;
}

bool pc_active_set(pc_face *face, pc_goal *goal)
{
    pc_working_set *set = face->q.set;
    if (!match_support(face) || !correlate_at_start(face))
        return false;
    int64_t room = max_int(LEAST_ADMITTED, set->factor.count / 2);
    double least_pivot = DISTINCT;
    bool undone = false;
    int refinements = face->q.by_gram ? GRAM_REFINEMENTS : COLUMN_REFINEMENTS;
    /* Only rounding can make the method cycle, and the caller then judges the point. */
    int64_t last = min_int(goal->most_iterations, goal->iterations + 200 + 20 * set->count);
    for (int64_t first = goal->iterations; goal->iterations < last && refinements > 0;
         goal->iterations++) {
        int64_t violators = find_violators(face, goal->tol);
        place_members(face, 0);
        int64_t before = face->count;
        /* Most violators of a new penalty stop violating once the members have adjusted to it. */
        bool adjusting = goal->iterations == first && !pc_face_is_settled(face);
        if (violators > 0 && !adjusting && !admit(face, violators, room, &least_pivot))
            return false;
        bool admitted = set->factor.count > before;
        if (!admitted && pc_face_is_settled(face))
            break;
        place_members(face, before);
        bool moved = false;
        if (!step(face, &moved, &undone))
            return false;
        if (undone || (!moved && !adjusting))
            break;
        refinements -= violators == 0 && set->factor.count == before;
        if (admitted)
            room = max_int(LEAST_ADMITTED, max_int(room / 2, 2 * (set->factor.count - before)));
    }
    if (undone) /* the factor is suspect too */
        set->factor.count = 0;
    COPY(set->known_b, set->b, set->count);
    set->known = undone ? 0 : set->count;
    return true;
}

bool pc_floor_may_hide_gain(const pc_working_set *set, double tol)
{
    double floor = pc_set_floor(set);
    double least_l1 = INFINITY;
    for (int64_t k = 0; k < set->count; k++)
        least_l1 = min_real(least_l1, set->l2[k] > ILL_CONDITIONED ? INFINITY : set->l1[k]);
    if (least_l1 * tol > floor)
        return false;
    if (set->known == 0) /* with no factor, large coefficients are the only sign */
        return floor > pc_rounding_floor(pc_all_rows(&set->problem->design), LARGE);
    double ill_conditioned = set->subset.rough ? ROUGHLY_ILL_CONDITIONED : ILL_CONDITIONED;
    for (int64_t i = 0; i < set->factor.count; i++)
        if (set->factor.inverse_diagonal[i] * sqrt(ill_conditioned) > 1)
            return true;
    for (int64_t k = 0; k < set->count; k++)
        if (set->b[k] == 0 && set->l1[k] + set->l2[k] < floor && fabs(set->g[k]) < sqrt(floor))
            return true;
    return false;
}
