/* The loop that every splitting solver runs in. For each signal b, of unit norm, it minimises
 *
 *     |b - A x|^2 / 2 + sum_j (level weights_j |x_j| + ridges_j x_j^2 / 2).
 *
 * Signals advance together, and leave as they finish. Only a check of the gap waits for the back
 * end, and the few adaptive steps that fall between checks. */
#ifndef PAUCA_SPLITTING_SPLIT_H
#define PAUCA_SPLITTING_SPLIT_H

#include "splitting/metric.h"
#include "splitting/stopping.h"

/* A weight that keeps a column out, and can still be multiplied by a level and a step. */
#define BARRING 1e100

static inline bool pc_is_admm(pc_solver solver)
{
    return solver != SOLVER_ISTA && solver != SOLVER_FISTA;
}

typedef struct {
    pc_linear *A;
    pc_solver solver;
    double squared_norm; /* of a typical column; none is above 1 */
    double share;        /* of the rows that a column touches */
    /* In the back end. NULL stands for weights of 1 and ridges of 0. */
    const double *weights, *ridges;
    /* NULL; or for ADMM on a circulant AA' and one signal, 0 in the rows to leave out, and else 1.
     */
    const double *seen;
    bool positive;
    pc_stopping stopping;
} pc_split_problem;

typedef struct {
    int64_t name; /* the caller's */
    double level;
    double size, overshoot; /* at the last check: |x|_1, and the largest correlation over its l1 */
    pc_watch watch;
    int64_t polished_at; /* the iteration of the last attempt */
} pc_signal;

enum { CHECK_EVERY = 10 };

/* Starts as zeros. The vectors are in the back end, with one for each signal. */
typedef struct {
    pc_split_problem problem;
    pc_backend *backend;
    int64_t rows, cols, count, iteration;
    bool checking; /* after this iteration */
    pc_signal *signals;

    double *b, *level;
    double *x, *change;     /* the iterate, and its last step if the method needs that */
    double *u, *u_before;   /* A x, now and before that step */
    double *y, *g;          /* a dual point, and A'y */
    double *q;              /* working space, of the size of y */
    double *sums, *fetched; /* room for several maps' sums, there and on the host */

    /* FISTA */
    double curvature; /* |A|^2 or more, as far as has been seen */
    double *t, *momentum;

    /* ADMM */
    pc_metric metric;
    double rho, last_rho;
    int64_t balanced_at, kappa_changed_at;
    double imbalance; /* summed since then, in octaves */
    bool fixed_rho;
    double relaxation;
    double slack; /* rho dy'(M - AA')dy, at the last test of kappa */
    double *dy, *dg;
    double *z;            /* the subgradient that A'y tends to; NULL where nothing needs it */
    double *lag;          /* rho (A z - M y) */
    double *filler;       /* free unknowns that cancel the fit in the unseen rows, and count in u */
    double *correlations; /* A'b, for the primal form */
} pc_split;

/* For up to `capacity` signals at a time. `x` is NULL, or the back end's memory to use for it. Free
 * it after a failure too. */
bool pc_split_init(pc_split *split, pc_split_problem problem, int64_t capacity, double *x);
void pc_split_free(pc_split *split);

/* Adds a signal, from the host. `start` is NULL for 0. */
void pc_split_add(pc_split *split, pc_signal signal, const double *b, const double *start);

/* Where a signal's x goes, from the back end. */
typedef struct {
    void (*finish)(void *arg, const pc_signal *signal, double *x);
    /* NULL, or an attempt to finish from an x that is only close, with its correlations g. If it
     * succeeds, it updates the signal's certificate and stands for `finish`. */
    bool (*polish)(void *arg, pc_signal *signal, const double *x, const double *g);
    void *arg;
} pc_receiver;

/* Iterates until every signal has finished. More may then be added. */
bool pc_split_run(pc_split *split, bool warm, pc_receiver receiver);

/* ---- For the methods ---- */

enum { SUM_SLOTS = 4 };

/* Where a map should leave its sums, and those of the first `slots` brought to the host. */
static inline double *pc_sum_slot(const pc_split *s, int slot)
{
    return s->sums + slot * SUMS * s->count;
}

void pc_fetch_sums(pc_split *s, int slots);

/* Over all the signals. */
double pc_fetched_total(const pc_split *s, int slot, int sum);

/* Runs a map on every signal's vectors of the given length. */
void pc_split_map(pc_split *s, int64_t length, pc_map map);

/* Moves x along g by `step`, through the penalty's proximal map. The sums go to slot 0, and u
 * becomes u_before. */
void pc_proximal_step(pc_split *s, double step);

static inline void pc_update_fit(pc_split *s)
{
    s->problem.A->forward(s->problem.A, s->count, s->x, s->u);
}

/* A start comes after the first check. A step may leave u stale, unless a check follows. */
bool pc_fista_init(pc_split *s, int64_t capacity);
void pc_fista_start(pc_split *s);
void pc_fista_step(pc_split *s);
bool pc_admm_init(pc_split *s, int64_t capacity);
void pc_admm_start(pc_split *s, bool warm);
void pc_admm_step(pc_split *s);

#endif
