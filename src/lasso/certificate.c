/* With h_j the penalty of column j and h_j* its conjugate, the dual point t r leaves the gap
 *
 *     (1 - t)^2 |r|^2 / 2 + sum_j (h_j(b_j) + h_j*(t g_j) - t g_j b_j).
 *
 * Every term is at least 0, so nothing cancels against |y|^2. An unpenalised column allows only
 * g_j = 0 or t = 0. The solvers refit those columns last, which projects r off them. */
#include "lasso/certificate.h"

#include <float.h>
#include <math.h>

double pc_rounding_floor(int64_t n, double b_norm)
{
    /* Without the cap, any point with large enough coefficients would pass as converged. */
    return DBL_EPSILON * (2 + 0.25 * sqrt((double)n)) * (1 + min_real(b_norm, 1e11));
}

typedef struct {
    const pc_term *terms;
    int64_t count;
    double squared_residual, floor;
    bool positive;
} point;

/* Coefficients that sum to this leave no digits for telling dependence from independence. */
static const double VAST = 1e7;

static bool is_left_out(pc_term term)
{
    return term.b == 0 && term.penalty.l1 == 0 && term.penalty.l2 == 0;
}

/* The correlation nearest to optimal among those that rounding cannot tell from g. */
static double within_rounding(const point *x, pc_term term)
{
    double floor = x->floor + (is_left_out(term) ? RANK_CUTOFF * sqrt(x->squared_residual) : 0);
    double optimal = term.b == 0 ? 0 : copysign(term.penalty.l1, term.b) + term.penalty.l2 * term.b;
    double excess = term.g - optimal;
    return fabs(excess) <= floor ? optimal : term.g - copysign(floor, excess);
}

static double pull(const point *x, double g)
{
    return x->positive ? g : fabs(g);
}

static double gap_at(const point *x, double t)
{
    double gap = 0.5 * (1 - t) * (1 - t) * x->squared_residual;
    for (int64_t k = 0; k < x->count; k++) {
        pc_term term = x->terms[k];
        double l1 = term.penalty.l1;
        double l2 = term.penalty.l2;
        double g = t * within_rounding(x, term);
        double excess = pull(x, g) - l1;
        if (l2 > 0 && excess > 0) { /* the same three terms, as a square and a remainder */
            double miss = (copysign(excess, g) - l2 * term.b);
            gap += 0.5 * miss * (miss / l2) + l1 * (fabs(term.b) - copysign(1, g) * term.b);
        } else {
            gap += max_real(l1 * fabs(term.b) - g * term.b, 0) + 0.5 * l2 * term.b * term.b;
        }
    }
    return gap;
}

pc_certificate pc_certify(const pc_term *terms, int64_t count, double overshoot,
                          double squared_residual, int64_t n, bool positive)
{
    double b_norm = 0;
    double penalty = 0;
    for (int64_t k = 0; k < count; k++) {
        double size = fabs(terms[k].b);
        b_norm += size;
        penalty += size * (terms[k].penalty.l1 + 0.5 * terms[k].penalty.l2 * size);
    }
    point x = {terms, count, squared_residual, pc_rounding_floor(n, b_norm), positive};

    /* A ridge term allows any t, but if it is slight then the Lasso's t gives the smaller gap. */
    double allowed = 1 / max_real(overshoot, 1);
    double lasso = allowed;
    double unresolved = 0;
    for (int64_t k = 0; k < count; k++) {
        pc_term term = terms[k];
        double g = pull(&x, within_rounding(&x, term));
        if (g > term.penalty.l1) {
            lasso = min_real(lasso, term.penalty.l1 / g);
            if (term.penalty.l2 == 0)
                allowed = min_real(allowed, term.penalty.l1 / g);
        }
        /* A penalty that is lost in the rounding proves nothing about its term. */
        double size = fabs(term.b);
        if (term.penalty.l1 + term.penalty.l2 * size < 16 * x.floor)
            unresolved += size * (term.penalty.l1 + 0.5 * term.penalty.l2 * size);
        /* Nor is anything proved where a column is left out for being too nearly dependent. */
        if (is_left_out(term) && (pull(&x, term.g) > x.floor || (b_norm > VAST && !positive)))
            unresolved = INFINITY;
    }
    double gap = gap_at(&x, allowed);
    if (lasso < allowed)
        gap = min_real(gap_at(&x, lasso), gap);
    double objective = 0.5 * squared_residual + penalty;
    gap = min_real(gap, objective);
    unresolved = min_real(unresolved, objective - gap);
    return (pc_certificate){objective, gap + unresolved, unresolved, x.floor};
}

pc_certificate pc_certify_totals(pc_totals s, double floor)
{
    double t = 1 / max_real(s.overshoot, 1);
    double scaled = 0.5 * (1 - t) * (1 - t) * s.squared_residual + s.penalty - t * s.product;
    double objective = 0.5 * s.squared_residual + s.penalty;
    double gap = min_real(min_real(s.penalty + s.conjugate - s.product, scaled), objective);
    /* Unlike the terms, these sums cancel, and cannot move each correlation within its rounding. */
    double rounding = min_real(0.5 * floor * s.size, 1e-6 * objective);
    return (pc_certificate){objective, max_real(gap, 0), rounding, floor};
}
