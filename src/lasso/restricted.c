/* Descent needs no set-up, but slows as columns correlate. The Gram matrix makes its passes
 * cheaper, and a factor makes correlation harmless. Descent therefore runs until it has cost as
 * much as the next method would, and its rate informs the next choice. */
#include "lasso/restricted.h"

#include <math.h>

#include "lasso/rough.h"

typedef enum { COLUMN_DESCENT, GRAM_DESCENT, NEWTON, METHODS } method;

/* Below this nothing is worth saving, and Newton steps give every digit. */
static const double TRIFLING_COST = 3e4;
static const double MOST_GRAM_SLOTS = 20000;
/* Of each entry of the Gram matrix: faulting it in, clearing it and mirroring it. */
static const double ENTRY_COST = 2;

typedef struct {
    double invested[METHODS]; /* this solve's share of the set-up */
    double pass[METHODS];     /* of one pass, or of the whole Newton solve */
} costs;

static double squared(double x)
{
    return x * x;
}

static double factor_cost(double k)
{
    return (k / 200 + 2) * k * k;
}

static costs estimate(const pc_working_set *set, pc_outlook outlook)
{
    const pc_design *design = &set->problem->design;
    double m = (double)set->count;
    double support = 0;
    for (int64_t k = 0; k < set->count; k++)
        support += set->b[k] != 0;
    bool complete = pc_set_is_complete(set);
    double k = min_real(support + (complete && support > 0 ? 0.1 : 0.4) * (m - support),
                        set->ridge > 0 ? m : (double)pc_all_rows(design));
    double horizon = min_real((double)outlook.solves_left, complete ? 100 : 8);
    /* A set that may still grow will go on costing a share of its set-up at every solve. */
    double growth = complete ? 0 : 0.1;

    bool rough = pc_rough_pays(set);
    double whole_gram =
        (0.5 * (rough ? ROUGH_SHARE : 1) * set->subset.pair_cost + ENTRY_COST) * squared(m);
    double gram = whole_gram * ((1 - squared((double)set->gram.count / m)) / horizon + growth);
    /* Memory past a tenth of a wide X's is spent only where descent is far slower. */
    double size =
        design->X->shards ? pc_design_cost(design) : pc_matrix_cost(&set->problem->request->X);
    if (design->p > 2 * pc_all_rows(design) && 12 * squared(m) > max_real(48e6, size * 5))
        gram *= 3;
    if (m > MOST_GRAM_SLOTS || set->count > pc_gram_limit(design) ||
        set->problem->request->solver == SOLVER_CD)
        gram = INFINITY;
    double factored = set->factor_ridge == set->ridge ? min_real((double)set->factor.count, k) : 0;
    double factor = set->ridge > 0
                        ? factor_cost(k)
                        : (factor_cost(k) - factor_cost(factored)) / horizon + 0.2 * factor_cost(k);

    costs c = {{0, gram, gram + factor},
               {(set->subset.column_cost + set->subset.wait_cost) * (k + 0.1 * m),
                k * (0.1 * m + 15), 0.5 * k * k + 0.3 * m * min_real(k, m - k) + 100 * m}};
    return c;
}

/* Before any descent has run, its rate is guessed from the set's share of the rows. */
static double expected_passes(const pc_restricted *history, const pc_working_set *set,
                              double digits)
{
    double crowding = min_real((double)set->count / (double)pc_all_rows(&set->problem->design), 1);
    return digits *
           (history->passes_per_digit > 0 ? history->passes_per_digit : 1.3 + 5 * crowding);
}

static bool run(pc_restricted *history, pc_working_set *set, method chosen, bool by_columns,
                pc_goal *goal, double *passes, bool *finished)
{
    pc_face face;
    if (chosen != COLUMN_DESCENT)
        pc_set_rough(set, !by_columns && pc_rough_pays(set));
    if ((chosen != COLUMN_DESCENT && !pc_gram_extend(&set->gram, &set->subset)) ||
        !pc_face_init(&face, (pc_quadratic){set, chosen != COLUMN_DESCENT && !by_columns},
                      &history->memory))
        return false;
    double since = pc_now();
    *finished = true;
    if (chosen != NEWTON)
        set->known = 0;
    /* Descent need not outdo the Gram matrix. */
    double tol = goal->tol;
    if (chosen == GRAM_DESCENT && set->subset.rough)
        goal->tol = max_real(tol, min_real(0.1 * pc_rough_error(set, tol), 1e-4));
    bool ok =
        chosen == NEWTON ? pc_active_set(&face, goal) : pc_descend(&face, goal, passes, finished);
    goal->tol = tol;
    pc_charge(set->ctx, chosen == NEWTON ? PHASE_NEWTON : PHASE_DESCENT, since);
    return ok;
}

/* The method that should cost least, and in *passes how long to give it. */
static method choose(const costs *c, double expected, bool by_columns, double *passes)
{
    double total[METHODS];
    method chosen = COLUMN_DESCENT;
    for (method k = 0; k < METHODS; k++) {
        total[k] = c->invested[k] + c->pass[k] * (k == NEWTON ? 1 : expected);
        if (total[k] < total[chosen] && !(k == GRAM_DESCENT && by_columns))
            chosen = k;
    }
    if (total[NEWTON] < TRIFLING_COST)
        chosen = NEWTON;
    double affordable = min_real(total[NEWTON] / (2 * c->pass[chosen]), 8 * expected);
    *passes = isinf(total[NEWTON]) ? INFINITY : max_real(2 * expected, affordable);
    return chosen;
}

/* `exact` says that the answer owes nothing to a rough Gram matrix. */
static bool solve(pc_restricted *history, pc_working_set *set, pc_outlook outlook, pc_goal *goal,
                  bool *exact)
{
    double tol = goal->tol;
    double digits = 1 - log10(min_real(max_real(tol, 1e-14), 0.1));
    for (bool finished = false; !finished; outlook.trend = NULL) {
        costs c = estimate(set, outlook);
        double expected = expected_passes(history, set, digits);
        double passes = 0;
        method chosen = choose(&c, expected, outlook.by_columns, &passes);
        if (chosen != NEWTON && outlook.trend)
            pc_set_load(set, outlook.trend);
        if (!run(history, set, chosen, outlook.by_columns, goal, &passes, &finished))
            return false;
        *exact = chosen == COLUMN_DESCENT || !set->subset.rough;
        bool refined = chosen == NEWTON && outlook.by_columns;
        if (finished && !refined && c.invested[NEWTON] < INFINITY &&
            pc_floor_may_hide_gain(set, tol)) {
            *exact = true;
            if (!run(history, set, NEWTON, true, goal, &passes, &finished))
                return false;
        }
        history->cost = c.pass[chosen] * (chosen == NEWTON ? 1 : passes);
        if (chosen != NEWTON && (*exact || !finished || tol >= STAGE_TOL))
            history->passes_per_digit =
                (finished ? max_real(passes, 0.7 * expected) : 2 * passes) / digits;
    }
    return true;
}

bool pc_solve_restricted(pc_restricted *history, pc_working_set *set, pc_outlook outlook,
                         pc_goal *goal)
{
    if (set->count == 0)
        return true;
    if (set->problem->request->solver == SOLVER_IRLS) {
        pc_face face;
        return pc_face_init(&face, (pc_quadratic){set, false}, &history->memory) &&
               pc_reweighted_least_squares(&face, goal);
    }
    bool exact = true;
    set->corrections[0] = set->corrections[1] = 0;
    bool ok = solve(history, set, outlook, goal, &exact);
    outlook.trend = NULL;
    while (ok && !exact && !outlook.draft && goal->iterations < goal->most_iterations) {
        double error = pc_rough_error(set, goal->tol);
        if (error <= 0.1 * max_real(goal->tol, LEAST_TOL))
            break;
        double since = pc_now();
        if (isinf(error))
            pc_set_rough(set, false);
        else
            ok = pc_correct_rough(set, NULL, &history->memory);
        pc_charge(set->ctx, PHASE_CERTIFY, since);
        ok = ok && solve(history, set, outlook, goal, &exact);
    }
    return ok;
}
