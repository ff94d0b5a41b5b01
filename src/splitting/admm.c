/* ADMM on the dual, with penalty rho and a metric M that is at least AA':
 *
 *     y += (I + rho M)^-1 (b - y - A(2x - x before)),      x = prox(x + rho A'y),
 *
 * over-relaxed, so that x is moved by a blend of A'y and the z that the last prox left.
 *
 * DL-ADMM takes M = AA'. Scaled FFTLasso takes kappa times the nearest circulant, and raises kappa
 * whenever a step shows it to be too small. FFTLasso as published is DL-ADMM on a lifted A. PL-ADMM
 * reaches the same A'y through the factor of I + rho A'A.
 *
 * An unseen row is fitted by an unknown of its own, with no penalty (Wohlberg, 2016). That adds a
 * multiple of I to AA' at most, so a circulant still serves. */
#include "splitting/split.h"

static const double RELAXATION = 1.7;
/* Of the unseen rows' unknowns. From 3 to 30 were about as quick. */
static const double FILLER_STEP = 8;
enum { MOST_FACTOR = 20000 };

static bool choose_metric(const pc_split *s, pc_metric_kind *kind)
{
    pc_solver solver = s->problem.solver;
    if (s->problem.A->circulant || solver == SOLVER_FFT) {
        *kind = s->problem.A->circulant ? METRIC_CIRCULANT : METRIC_NEAREST;
        return true;
    }
    /* The iterates are the same, so a form gives way where its factor would be far the larger. */
    bool primal = solver == SOLVER_PL_ADMM ? s->cols <= 2 * s->rows : 2 * s->cols < s->rows;
    if ((primal ? s->cols : s->rows) > MOST_FACTOR)
        primal = s->cols < s->rows;
    *kind = primal ? METRIC_COLUMNS : METRIC_ROWS;
    long long size = primal ? s->cols : s->rows;
    const char *remedy = "'fft' and 'fista' need no factor";
    if (size > MOST_FACTOR)
        return pc_fail(s->backend->ctx, PAUCA_INVALID_OPTION,
                       "solver '%s' does not support more than %d rows and columns%s: it would "
                       "factorise a %lld x %lld matrix. %s",
                       pc_solver_name(solver), MOST_FACTOR,
                       s->problem.A->stored
                           ? ""
                           : ", except in a circular convolution with no mask or weights",
                       size, size, remedy);
    return pc_check_memory(s->backend->ctx, 20 * (double)size * (double)size, "ADMM's factor",
                           remedy);
}

bool pc_admm_init(pc_split *s, int64_t capacity)
{
    pc_metric_kind kind = METRIC_ROWS;
    if (!choose_metric(s, &kind))
        return false;
    bool as_published = s->problem.solver == SOLVER_FFT_LIFTED;
    s->fixed_rho = as_published;
    s->relaxation = as_published ? 1 : RELAXATION;
    s->z = as_published ? NULL : pc_vector(s->backend, capacity * s->cols, NULL);
    if (kind == METRIC_NEAREST || kind == METRIC_COLUMNS)
        s->dg = pc_vector(s->backend, capacity * s->cols, NULL);
    if (kind == METRIC_COLUMNS) {
        s->correlations = pc_vector(s->backend, capacity * s->cols, NULL);
    } else {
        s->dy = pc_vector(s->backend, capacity * s->rows, NULL);
        s->lag = pc_vector(s->backend, capacity * s->rows, NULL);
    }
    s->filler = s->problem.seen ? pc_vector(s->backend, s->rows, NULL) : NULL;
    bool ok = pc_backend_ok(s->backend) && pc_metric_init(&s->metric, s->problem.A, kind, capacity);
    s->metric.shift = s->filler ? FILLER_STEP : 0;
    return ok;
}

/* It grows as the root of how far the penalty is below the one that would keep x where it is. */
static double starting_rho(const pc_split *s)
{
    double logs = 0;
    for (int64_t t = 0; t < s->count; t++)
        logs += log(min_real(max_real(s->signals[t].overshoot, 1), s->problem.ridges ? 1e4 : 1e8));
    double rho = 0.18 * exp(0.5 * logs / (double)s->count) / s->problem.squared_norm;
    return s->problem.solver == SOLVER_FFT_LIFTED ? rho / sqrt((double)s->rows) : rho;
}

void pc_admm_start(pc_split *s, bool warm)
{
    pc_linear *A = s->problem.A;
    if (s->rho == 0 || (!warm && !s->fixed_rho))
        s->rho = starting_rho(s);
    else if (!s->fixed_rho) /* or it could double all along a path */
        s->rho = min_real(s->rho, 32 * starting_rho(s));
    s->last_rho = s->rho;
    s->balanced_at = s->kappa_changed_at = 0;
    s->imbalance = 0;
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->y, .in = {s->b, s->u}, .s = {warm, -warm}});
    if (s->z)
        pc_copy(s->backend, s->z, NULL, s->count * s->cols);
    if (s->z && warm)
        A->adjoint(A, s->count, s->y, s->z);
    if (s->lag)
        pc_copy(s->backend, s->lag, NULL, s->count * s->rows);
    if (s->correlations)
        A->adjoint(A, s->count, s->b, s->correlations);
}

/* With (I + rho M) dy = q, the metric's claim rho dy'M dy is dy'q - |dy|^2. It must cover
 * rho |A'dy|^2. Returns whether it did, and raises kappa if not. */
static bool metric_covers_step(pc_split *s)
{
    pc_split_map(s, s->rows,
                 (pc_map){MAP_SUMMARISE, .in = {s->dy, s->q}, .sums = pc_sum_slot(s, 0)});
    pc_split_map(s, s->cols, (pc_map){MAP_SUMMARISE, .in = {s->dg}, .sums = pc_sum_slot(s, 1)});
    pc_fetch_sums(s, 2);
    double shortfall = 1;
    s->slack = 0;
    for (int64_t t = 0; t < s->count; t++) {
        double squares = s->fetched[SUM_SQUARES * s->count + t];
        double claim = s->fetched[SUM_PRODUCT * s->count + t] - (1 - 1e-12) * squares;
        double need = s->rho * s->fetched[(SUMS + SUM_SQUARES) * s->count + t];
        s->slack += max_real(claim - need, 0);
        if (need > claim && squares > 1e-200)
            shortfall = max_real(shortfall, need / max_real(claim, need / 16));
    }
    if (shortfall == 1 || s->metric.kappa > 1e12)
        return true;
    s->metric.kappa *= 1.1 * shortfall;
    s->kappa_changed_at = s->iteration;
    return false;
}

/* A test needs the last g, which a check overwrites. It waits for a device, so there it is rare
 * once kappa has settled. */
static bool tests_metric(const pc_split *s)
{
    int64_t since_check = (s->iteration - 1) % CHECK_EVERY;
    return s->metric.kind == METRIC_NEAREST && !s->metric.trusted &&
           (!s->backend->is_device || since_check == CHECK_EVERY - 1 ||
            s->iteration <= s->kappa_changed_at + CHECK_EVERY) &&
           (since_check > 0 || s->iteration == 1);
}

/* It overwrites q. */
static void fill_unseen_rows(pc_split *s)
{
    double step = s->relaxation * FILLER_STEP;
    pc_split_map(s, s->rows, (pc_map){MAP_MULTIPLY, .out = s->q, .in = {s->y, s->problem.seen}});
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->filler, .in = {s->y, s->q, s->filler},
                          .s = {step, -step, 1}});
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->u, .in = {s->u, s->filler}, .s = {1, 1}});
}

static void dual_step(pc_split *s)
{
    pc_linear *A = s->problem.A;
    double theta = s->rho / s->last_rho;
    bool testing = tests_metric(s);
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->q, .in = {s->b, s->y, s->u, s->lag},
                          .s = {1, -1, -1, theta}});
    do {
        pc_metric_solve(&s->metric, s->rho, s->count, s->q, s->dy);
        if (testing)
            A->adjoint(A, s->count, s->dy, s->dg);
    } while (testing && !metric_covers_step(s));
    pc_split_map(s, s->rows, (pc_map){MAP_COMBINE, .out = s->y, .in = {s->y, s->dy}, .s = {1, 1}});
    if (testing && s->iteration > 1)
        pc_split_map(s, s->cols,
                     (pc_map){MAP_COMBINE, .out = s->g, .in = {s->g, s->dg}, .s = {1, 1}});
    else
        A->adjoint(A, s->count, s->y, s->g);
    pc_proximal_step(s, s->rho);
    pc_update_fit(s);
    /* The new lag is u before - u, plus the overshoot of rho M dy, which is q - dy, past the old.
     */
    double over = s->relaxation - 1;
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->lag, .in = {s->q, s->dy, s->lag},
                          .s = {over, -over, -over * theta}});
    if (s->filler)
        fill_unseen_rows(s);
    pc_split_map(
        s, s->rows,
        (pc_map){MAP_COMBINE, .out = s->lag, .in = {s->lag, s->u_before, s->u}, .s = {1, 1, -1}});
}

/* With v = (I + rho A'A)^-1 (x + rho (A'b - z)), the dual point is b - A v. Between checks this
 * needs no product with A. */
static void primal_step(pc_split *s)
{
    double *v = s->dg;
    double rho = s->rho;
    pc_split_map(s, s->cols,
                 (pc_map){MAP_COMBINE, .out = s->g, .in = {s->x, s->correlations, s->z},
                          .s = {1, rho, -rho}});
    pc_metric_solve(&s->metric, rho, s->count, s->g, v);
    pc_split_map(
        s, s->cols,
        (pc_map){MAP_COMBINE, .out = s->g, .in = {v, s->x, s->z}, .s = {1 / rho, -1 / rho, 1}});
    pc_proximal_step(s, rho);
    if (s->checking)
        pc_update_fit(s);
}

/* Keeps the steps of x and of rho z within sight of each other. The metric's slack counts as a step
 * of z, as it is one in the lifted problem; without it rho runs away once the signs are settled.
 * Their ratio swings widely, so it is averaged, over spans that grow: a penalty that kept
 * changing at one pace could freeze the iterates short of the optimum. */
static void balance(pc_split *s)
{
    pc_fetch_sums(s, 1);
    double moved = pc_fetched_total(s, 0, SUM_SQUARES);
    double missed = s->rho * (s->rho * pc_fetched_total(s, 0, SUM_DUAL) + s->slack);
    s->imbalance += min_real(max_real(0.5 * log2((moved + 1e-300) / (missed + 1e-300)), -4), 4);
    int64_t span = s->iteration - s->balanced_at;
    if (span < max_int(s->metric.iterations_per_change, s->iteration / 5))
        return;
    double octaves = s->imbalance / (double)divide_up(span, CHECK_EVERY);
    double rise = octaves > 2.5 ? 4 : 2;
    s->rho *= octaves > 1.5 && s->rho < 1e9 ? rise : (octaves < -1 ? 0.5 : 1);
    s->imbalance = 0;
    s->balanced_at = s->iteration;
}

void pc_admm_step(pc_split *s)
{
    (s->metric.kind == METRIC_COLUMNS ? primal_step : dual_step)(s);
    s->last_rho = s->rho;
    if (s->checking && !s->fixed_rho)
        balance(s);
}
