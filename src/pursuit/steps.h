/* The steps of a pursuit, on the Gram matrix of some unit atoms and a signal of unit norm. They
 * allocate nothing. The coder runs them on every atom, and the tracker on a working set. */
#ifndef PAUCA_PURSUIT_STEPS_H
#define PAUCA_PURSUIT_STEPS_H

#include <math.h>

#include "core/numbers.h"
#include "matrix/cholesky.h"
#include "matrix/gram.h"

/* The options, in the pursuit's units. */
typedef struct {
    pauca_method method;
    bool positive;
    int64_t rank; /* no more atoms than this are independent */
    int64_t nonzeros, steps;
    double level, squared_residual;
} pc_limits;

typedef struct pc_pursuit {
    pauca_context *ctx;
    const pc_gram *gram;
    pc_limits limits;
    /* The squared residual computed afresh, for when its recurrence has run out of digits. */
    double (*measure)(struct pc_pursuit *pursuit);
    void *owner;

    /* By slot. A penalty of `level` costs level * weight[j] for each unit of x_j. */
    const double *weight;
    double *c; /* correlations with the residual */
    struct pc_screen
        *screen; /* NULL, or it finds those that OMP needs, and the rest are not kept */
    double *a;
    double *barred; /* BARRED for the factor's members and those that depend on them, else 0 */
    bool any_dependent;

    /* By position in the factor, which must have room for the next atom. */
    pc_cholesky *factor;
    double *x, *sign, *d, *turn;
    bool just_entered; /* d and a are still those from before the last member entered */

    double level; /* the path's penalty; in OMP, the last atom's correlation when it was chosen */
    double squared_residual;
    double knot_norm; /* the weighted l1 norm at the last knot before the end */
    int64_t steps, events;
    bool ended;
    pauca_ending ending;
} pc_pursuit;

#define BARRED 1e300

/* Some thousands of roundings, since the recurrences run over many steps. */
#define STEP_ROUNDING 0x1p-41

/* The recurrence for the squared residual carries an error of some 1e-14. */
#define TRUSTED_RESIDUAL 1e-10

/* Starts from x = 0, where c is set. */
void pc_pursuit_start(pc_pursuit *pursuit, double squared_norm);

/* Moves to the next knot, or adds the next atom. Returns whether x moved. */
bool pc_pursuit_step(pc_pursuit *pursuit);

/* Once the last residual is measured: one within rounding of its bound has met it. */
void pc_pursuit_conclude(pc_pursuit *pursuit);

/* Sets d, the change in x as the level falls by 1, and returns d'G d. */
double pc_path_direction(pc_pursuit *s);

/* Below this a correlation or a coefficient is rounding. */
double pc_pursuit_floor(const pc_pursuit *pursuit);

/* Bars the factor's members alone. */
void pc_pursuit_rebar(pc_pursuit *pursuit);

/* What the two methods share. */
bool pc_omp_step(pc_pursuit *s);
bool pc_homotopy_step(pc_pursuit *s);
/* False, with the slot barred all the same, if it depends on the members. */
bool pc_pursuit_add(pc_pursuit *pursuit, int64_t slot, double sign);
void pc_pursuit_drop(pc_pursuit *pursuit, int64_t position);

/* Whether a coefficient is more than rounding. One of the wrong sign can only be that. */
static inline bool pc_is_nonzero(const pc_pursuit *pursuit, int64_t position, double floor)
{
    bool has_sign = pursuit->limits.method == PAUCA_LASSO_LARS || pursuit->limits.positive;
    double x = pursuit->x[position];
    return (has_sign ? pursuit->sign[position] * x : fabs(x)) > floor;
}

static inline void pc_pursuit_end(pc_pursuit *pursuit, pauca_ending ending)
{
    pursuit->ended = true;
    pursuit->ending = ending;
}

#endif
