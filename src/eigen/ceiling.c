/* Lanczos's method finds an eigenvalue, but cannot show that none lies above it. In its basis and
 * the complement, A is [T, b e; b e', B], and A's trace or sum of squares, less T's, bounds B's
 * eigenvalues. With that bound in B's place, the top eigenvalue can only rise. */
#include "eigen/ceiling.h"

#include "core/random.h"
#include "eigen/small.h"

enum { MOST_STEPS = 128, STEPS_PER_CHECK = 8 };
static const double ROUNDING = 1e-11; /* in the basis and the sums, over A's norm */

typedef struct {
    const pc_pencil *pencil;
    int64_t count;
    double *V; /* orthonormal rows, and one more */
    int64_t *every;
    double diagonal[MOST_STEPS], coupling[MOST_STEPS];
    pc_small small;
} lanczos;

static void normalise(int64_t n, double *v, double norm)
{
    for (int64_t i = 0; norm > 0 && i < n; i++)
        v[i] /= norm;
}

static bool step(lanczos *l)
{
    const pc_pencil *pencil = l->pencil;
    int64_t n = pencil->n;
    double *v = l->V + l->count * n;
    double *next = v + n;
    if (!pencil->multiply(pencil, &(pc_point){n, l->every, v, 0}, next, NULL))
        return false;
    l->diagonal[l->count] = pc_dot(n, v, next);
    for (int pass = 0; pass < 2; pass++)
        for (const double *u = l->V; u <= v; u += n)
            pc_axpy(n, -pc_dot(n, u, next), u, next);
    l->coupling[l->count] = sqrt(pc_dot(n, next, next));
    normalise(n, next, l->coupling[l->count++]);
    *l->small.work += pc_product_cost(pencil, n) + (double)(n * l->count);
    return pc_alive(pencil->ctx);
}

/* Of T, with one more row and column unless `corner` is NULL. */
static bool top_value(lanczos *l, const double *corner, double *value)
{
    pc_small *T = &l->small;
    if (!pc_small_resize(T, l->count + (corner != NULL), false))
        return false;
    CLEAR(T->H, T->size * T->step);
    for (int64_t a = 0; a < T->size; a++) {
        T->H[a * T->step + a] = corner && a == l->count ? *corner : l->diagonal[a];
        if (a > 0)
            T->H[a * T->step + a - 1] = T->H[(a - 1) * T->step + a] = l->coupling[a - 1];
    }
    T->x[0] = 1;
    bool ok = pc_small_bisect(T, true);
    *value = T->value;
    return ok;
}

static bool narrow(lanczos *l, double squares, double trace, pc_bracket *bracket)
{
    double norm = min_real(sqrt(squares), trace);
    double left_squares = squares * (1 + ROUNDING);
    double left_trace = trace * (1 + ROUNDING);
    for (int64_t a = 0; a < l->count; a++) {
        left_squares -= l->diagonal[a] * l->diagonal[a] + 2 * l->coupling[a] * l->coupling[a];
        left_trace -= l->diagonal[a];
    }
    double corner = min_real(sqrt(max_real(left_squares, 0)), max_real(left_trace, 0));
    if (!top_value(l, NULL, &bracket->low) ||
        (corner < INFINITY && !top_value(l, &corner, &bracket->high)))
        return false;
    bracket->high += ROUNDING * norm + l->pencil->noise;
    return true;
}

/* Infinite unless A is semidefinite. Its noise may have made each term a little too small. */
static double trace_of(const pc_pencil *pencil)
{
    return pencil->semidefinite
               ? pc_sum(pencil->n, pencil->diagonal) + (double)pencil->n * pencil->noise
               : INFINITY;
}

bool pc_bracket_top(const pc_pencil *pencil, double squares, double known, double *work,
                    pc_bracket *bracket)
{
    int64_t n = pencil->n;
    lanczos l = {.pencil = pencil, .small = {.ctx = pencil->ctx, .work = work}};
    bool ok = NEW(pencil->ctx, l.V, (MOST_STEPS + 1) * n) && NEW(pencil->ctx, l.every, n);
    uint64_t random = 0;
    for (int64_t i = 0; ok && i < n; i++) {
        l.every[i] = i;
        l.V[i] = next_uniform(&random) - 0.4;
    }
    if (ok)
        normalise(n, l.V, sqrt(pc_dot(n, l.V, l.V)));
    *bracket = (pc_bracket){-INFINITY, INFINITY};
    double trace = trace_of(pencil);
    double highest = 0;
    while (ok && (ok = step(&l))) {
        highest = max_real(highest, fabs(l.diagonal[l.count - 1]) + l.coupling[l.count - 1]);
        bool is_last = l.count == MOST_STEPS || l.coupling[l.count - 1] <= 1e-12 * highest;
        if (!is_last && l.count % STEPS_PER_CHECK != 0)
            continue;
        ok = narrow(&l, squares, trace, bracket);
        bool is_futile = bracket->high == INFINITY || n <= LARGEST_BLOCK;
        if (is_last || bracket->low >= known || pc_is_closed(*bracket) ||
            (is_futile && l.count >= 3 * STEPS_PER_CHECK))
            break;
    }
    free(l.V);
    free(l.every);
    pc_small_free(&l.small);
    return ok;
}
