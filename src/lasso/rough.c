#include "lasso/rough.h"

#include <float.h>
#include <math.h>

/* Beyond this, rounding a column costs it too many digits. */
enum { MOST_ROWS = 2000000 };
/* Of an entry; and the share of a correction that usually remains, and that is too much. */
static const double ENTRY_ERROR = 4e-5;
static const double USUAL_RATE = 3e-3;
static const double SLOW_RATE = 0.3;

double pc_correction_cost(const pc_working_set *set)
{
    return 0.7 * set->subset.column_cost * (double)set->count;
}

bool pc_rough_pays(const pc_working_set *set)
{
    const pc_design *design = &set->problem->design;
    if (set->subset.rough)
        return true;
    if (!set->may_be_rough || design->storage != pc_dense_storage() || design->parent ||
        design->X->budget.tight || design->n > MOST_ROWS)
        return false;
    double m = (double)set->count;
    return 0.5 * (1 - ROUGH_SHARE) * (set->subset.pair_cost - 1) * m * m >
           3 * pc_correction_cost(set) + 0.5 * m * m;
}

void pc_set_rough(pc_working_set *set, bool rough)
{
    if (set->subset.rough == rough)
        return;
    set->subset.rough = set->may_be_rough = rough;
    set->gram.count = set->factor.count = set->known = 0;
    set->corrections[0] = set->corrections[1] = 0;
    for (int64_t k = 0; k < set->count; k++)
        set->target[k] = set->response->correlations[set->columns[k]];
}

bool pc_correct_rough(pc_working_set *set, const double *g, pc_buffer *memory)
{
    pc_face face;
    if (g) {
        COPY(set->g, g, set->count);
    } else if (!pc_face_init(&face, (pc_quadratic){set, false}, memory) ||
               !pc_face_reset_state(&face) ||
               !pc_state_dots(face.q, (pc_positions){set->count, NULL}, face.state, set->g)) {
        return false;
    }
    if (!pc_face_init(&face, (pc_quadratic){set, true}, memory) || !pc_face_reset_state(&face))
        return false;
    double largest = DBL_MIN; /* 0 would stand for no correction */
    for (int64_t k = 0; k < set->count; k++) {
        double change = set->g[k] - face.state[k];
        set->target[k] += change;
        largest = max_real(largest, fabs(change));
    }
    COPY(set->known_b, set->b, set->count);
    set->corrections[1] = set->corrections[0];
    set->corrections[0] = largest;
    return true;
}

double pc_rough_error(const pc_working_set *set, double tol)
{
    double least_l1 = INFINITY;
    for (int64_t k = 0; k < set->count; k++)
        least_l1 = min_real(least_l1, set->l1[k]);
    double bearable = least_l1 + pc_set_floor(set) / max_real(tol, LEAST_TOL);
    double last = set->corrections[0];
    if (last == 0)
        return ENTRY_ERROR / bearable;
    double rate = set->corrections[1] > 0 ? last / set->corrections[1] : USUAL_RATE;
    if (rate > SLOW_RATE)
        return last > max_real(tol, LEAST_TOL) * bearable ? INFINITY : 0;
    return rate * last / bearable;
}
