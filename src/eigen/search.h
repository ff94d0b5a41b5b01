/* One thread's search: a point, and the moves that all the methods are made of. */
#ifndef PAUCA_EIGEN_SEARCH_H
#define PAUCA_EIGEN_SEARCH_H

#include "core/ranking.h"
#include "eigen/rows.h"

/* Supports up to this size are solved from their own block. With a C, larger ones are too. */
enum { MODEST_SUPPORT = 256 };

/* In PCA, one that is larger than this has many members that no swap would touch. */
enum { LARGE_SUPPORT = 64 };

typedef struct {
    pauca_context *ctx;
    const pc_pencil *pencil;
    bool positive;
    /* Large entries of A point to a good support, so the power method finds starts and swaps can be
     * screened. That fails with a C, and where A is a covariance to be minimised. */
    bool is_like_pca;
    bool reports; /* it runs on the calling thread, and tells the progress callback of its steps */
    pc_limits limits;
    pc_point point;              /* polished, between moves */
    pc_point previous, feasible; /* scratch, for a move and for a polish */
    double work, work_limit;
    int64_t steps;
    uint64_t random;

    pc_rows rows;
    pc_small block;
    double *Ax, *Cx; /* as of the last pc_multiply; Cx is NULL for the identity */
    double *scores;  /* scratch, by variable */
    pc_ranked *ranked;
} pc_search;

/* `expected` is the most non-zeros that its limits will allow. Free it after a failure too. */
bool pc_search_init(pc_search *search, const pc_pencil *pencil, bool positive, int64_t expected);
void pc_search_free(pc_search *search);

/* Whether work remains and the call goes on. Loops end on this, and then return pc_alive. */
static inline bool pc_may_continue(const pc_search *search)
{
    return search->work < search->work_limit && pc_alive(search->ctx);
}

/* Counts a step of a method, at the given value. */
bool pc_report_step(pc_search *search, double value);

/* Sets the point to e_i. */
void pc_start_at(pc_search *search, int64_t variable);

/* How many more non-zeros each view, and both, may have. */
pc_limits pc_room(const pc_limits *limits, const int64_t *members, int64_t count);

/* Sets Ax and Cx for the point. */
bool pc_multiply(pc_search *search);

/* Puts the `wanted` highest of scores[first] to scores[end - 1], or of their magnitudes, at the
 * front of `ranked`, in no order, and returns how many there are. -INFINITY is never chosen. */
int64_t pc_rank(const double *scores, int64_t first, int64_t end, bool magnitudes, int64_t wanted,
                pc_ranked *ranked);

/* The same over all variables, within limits. */
int64_t pc_rank_within(pc_search *search, const pc_limits *limits, bool magnitudes);

/* Sets the point, unpolished, to the largest entries of `scores` that the limits and the sign
 * constraint allow. It is empty if all are 0. */
void pc_truncate(pc_search *search);

/* Writes the point to `scores`, with its zeros. */
void pc_spread(pc_search *search);

/* By variable. `scratch` has room for the point. */
void pc_sort_point(pc_point *point, pc_ranked *scratch);

/* Spreads the point too. */
bool pc_has_previous_support(pc_search *search);

/* Takes out the member at a position. The last takes its place. */
static inline void pc_drop(pc_point *point, int64_t position)
{
    point->count--;
    point->at[position] = point->at[point->count];
    point->x[position] = point->x[point->count];
}

/* ---- polish.c ------------------------------------------------------------------------------ */

typedef enum {
    POLISH_ROUGH, /* a few steps, where the support is large */
    POLISH_QUICK,
    POLISH_CERTAIN /* to the last digits, and surely the top eigenvector, where it has a block */
} pc_effort;

/* Moves to the best vector on the support; under the sign constraint, on a part of it. */
bool pc_polish_point(pc_search *search, pc_effort effort);

/* Roughly the same for A less a diagonal, given by position, and with no sign constraint. */
bool pc_polish_penalised(pc_search *search, const double *penalty);

/* Sets the point to the top eigenvector on all variables, with no limit or sign constraint.
 * *ceiling becomes a bound on its eigenvalue, or infinity. */
bool pc_dense_top(pc_search *search, pc_effort effort, double *ceiling);
double pc_dense_top_cost(const pc_pencil *pencil);

/* Truncates the point to the limits and polishes it. Where nothing is left, it becomes the best
 * single variable. */
bool pc_make_feasible(pc_search *search);

#endif
