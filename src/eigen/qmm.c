/* Quadratic minorisation-maximisation of x'Ax - rho sum_i g(|x_i|) on x'Cx = 1, where g stands in
 * for the count of non-zeros. It does not control that count, so rho is found by bisection. */
#include "eigen/methods.h"

enum { MOST_ITERATIONS = 25 };
static const double LEAST_RHO = 1e-5;    /* over the dense eigenvalue */
static const double LEAST_GAIN = 1e-5;   /* relative */
static const double VANISHED = 1e-6;     /* an entry this small never returns, so it is dropped */
static const double COUNTED_FROM = 1e-3; /* over the largest entry */

/* g(t), and in *weight g'(t) / 2t, the curvature of the quadratic that touches it there. */
static double surrogate_at(pc_surrogate surrogate, double t, double *weight)
{
    const double p = 0.1;
    switch (surrogate) {
    case SURROGATE_LOG:
        *weight = 1 / (2 * t * (t + p) * log1p(1 / p));
        return log1p(t / p) / log1p(1 / p);
    case SURROGATE_LP: /* with the power 1/2 */
        *weight = 1 / (4 * t * sqrt(t));
        return sqrt(t);
    default:
        *weight = exp(-t / p) / (2 * p * t);
        return -expm1(-t / p);
    }
}

static double largest_entry(const pc_point *point)
{
    double largest = 0;
    for (int64_t k = 0; k < point->count; k++)
        largest = max_real(largest, fabs(point->x[k]));
    return largest;
}

static bool reweighted_step(pc_search *search, pc_surrogate surrogate, double rho,
                            double *objective)
{
    pc_point *point = &search->point;
    double *penalty = search->scores;
    double least = VANISHED * min_real(largest_entry(point), 1);
    for (int64_t k = point->count - 1; k >= 0; k--)
        if (fabs(point->x[k]) < least)
            pc_drop(point, k);
    for (int64_t k = 0; k < point->count; k++) {
        surrogate_at(surrogate, max_real(fabs(point->x[k]), VANISHED), &penalty[k]);
        penalty[k] *= rho;
    }
    if (!pc_polish_penalised(search, penalty))
        return false;
    *objective = point->value;
    for (int64_t k = 0; k < point->count; k++) {
        double t = max_real(fabs(point->x[k]), NEGLIGIBLE);
        double unused = 0;
        *objective += penalty[k] * t * t - rho * surrogate_at(surrogate, t, &unused);
    }
    search->work += 50 * (double)point->count;
    return true;
}

/* With C = I the count itself can be kept: the step has a closed form. */
static bool counting_step(pc_search *search, double rho, double shift, double *objective)
{
    pc_point *point = &search->point;
    int64_t n = search->pencil->n;
    if (!pc_multiply(search))
        return false;
    *objective = -rho * (double)point->count;
    for (int64_t k = 0; k < point->count; k++) {
        *objective += point->x[k] * search->Ax[point->at[k]];
        search->Ax[point->at[k]] += shift * point->x[k];
    }
    pc_rank(search->Ax, 0, n, true, n, search->ranked);
    pc_sort_ranked(search->ranked, n);
    search->work += 100 * (double)n;
    double squares = 0;
    double best = -INFINITY;
    double length = 0;
    for (int64_t k = 0; k < n && search->ranked[k].score > NEGLIGIBLE; k++) {
        squares += search->ranked[k].score * search->ranked[k].score;
        if (2 * sqrt(squares) - rho * (double)k > best) {
            length = sqrt(squares);
            best = 2 * length - rho * (double)k;
            point->count = k + 1;
        }
    }
    for (int64_t k = 0; length > 0 && k < point->count; k++) {
        point->at[k] = search->ranked[k].index;
        point->x[k] = search->Ax[point->at[k]] / length;
    }
    return true;
}

static bool maximise(pc_search *search, pc_surrogate surrogate, double rho, double shift)
{
    double objective = -INFINITY;
    for (int t = 0; t < MOST_ITERATIONS && pc_may_continue(search); t++) {
        double before = objective;
        if (!(surrogate == SURROGATE_L0 ? counting_step(search, rho, shift, &objective)
                                        : reweighted_step(search, surrogate, rho, &objective)))
            return false;
        if (objective - before <= LEAST_GAIN * fabs(objective))
            break;
    }
    return pc_alive(search->ctx);
}

static bool remember(const pc_search *search, pc_point *memory)
{
    if (!pc_point_init(memory, search->ctx, search->point.count))
        return false;
    pc_point_copy(memory, &search->point);
    return true;
}

static bool bisect(pc_search *search, pc_surrogate surrogate, pc_point *history, pc_point *best)
{
    const pc_point *dense = &history[0];
    pc_point *point = &search->point;
    double shift = 0; /* keeps the diagonal, at least, from being negative */
    for (int64_t i = 0; i < search->pencil->n; i++)
        shift = max_real(shift, -2 * search->pencil->diagonal[i]);
    double low = LEAST_RHO;
    double high = 1;
    for (int node = 1; node < 1 << QMM_BISECTIONS && (node == 1 || pc_may_continue(search));) {
        double middle = sqrt(low * high);
        bool is_known = history[node].count > 0;
        pc_point_copy(point, is_known ? &history[node] : dense);
        if (!is_known && !(maximise(search, surrogate, middle * fabs(dense->value), shift) &&
                           remember(search, &history[node])))
            return false;
        double least = COUNTED_FROM * largest_entry(point);
        int64_t counted = 0;
        for (int64_t k = 0; k < point->count; k++)
            counted += fabs(point->x[k]) > least;
        bool too_many = counted > search->limits.total;
        *(too_many ? &low : &high) = middle;
        node = 2 * node + too_many;
        if (!pc_make_feasible(search))
            return false;
        if (pc_beats(search->pencil, point, best))
            pc_point_copy(best, point);
        if (!pc_report_step(search, best->value))
            return false;
    }
    pc_point_copy(point, best);
    return pc_alive(search->ctx);
}

bool pc_qmm(pc_search *search, pc_surrogate surrogate, pc_qmm_history *history)
{
    double ceiling = 0;
    if (history->points[0].count == 0 &&
        !(pc_dense_top(search, POLISH_QUICK, &ceiling) && remember(search, &history->points[0])))
        return false;
    pc_point best;
    bool ok = pc_point_init(&best, search->ctx, search->limits.total) &&
              bisect(search, surrogate, history->points, &best);
    pc_point_free(&best);
    return ok;
}

void pc_qmm_history_free(pc_qmm_history *history)
{
    for (int node = 0; node < 1 << QMM_BISECTIONS; node++)
        pc_point_free(&history->points[node]);
}
