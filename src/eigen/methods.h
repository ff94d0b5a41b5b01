/* The methods. Each improves the search's point, which is feasible and polished, and stays so. */
#ifndef PAUCA_EIGEN_METHODS_H
#define PAUCA_EIGEN_METHODS_H

#include "eigen/search.h"

/* ---- greedy.c: moves judged in the plane of the point and one variable --------------------- */

typedef struct {
    double value;
    int64_t leaving; /* a position in the point, or -1 */
    int64_t entering;
} pc_move;

/* Given Ax and Cx, sets each variable's score to the best value in its plane with the point, less
 * the member at `leaving` unless that is -1. Members score -INFINITY. */
void pc_score_planes(pc_search *search, int64_t leaving);

/* Makes the move, and polishes. */
bool pc_make_move(pc_search *search, pc_move move);

/* Adds variables until the limits are reached or none helps. */
bool pc_grow(pc_search *search);

/* Up to `wanted` swaps that share no variable, best first, whether or not they help. `moves` has
 * room for `wanted` times the point's count. */
bool pc_best_swaps(pc_search *search, int64_t wanted, pc_move *moves, int64_t *count);

/* Beck and Vaisbourd's coordinate-wise algorithm. */
bool pc_cwa(pc_search *search);

/* ---- refit.c: moves judged after the refit that would follow them -------------------------- */

typedef struct {
    int64_t patience;       /* swaps to try after the last gain, for the worse if need be */
    bool screened;          /* in PCA, never judge every swap of every variable */
    const pc_point *barred; /* NULL, or variables that may not enter for the first few moves */
} pc_walk;

/* Fills the support and swaps, by tabu search. */
bool pc_refit_search(pc_search *search, pc_walk walk);

/* Lists the variables whose moves come nearest to helping, at the front of `ranked`. */
bool pc_list_entrants(pc_search *search, int64_t wanted, int64_t *count);

/* ---- part.c: swaps among a few variables --------------------------------------------------- */

/* Sorts the variables, and searches among them. Members that are not listed keep their proportions,
 * which needs C = I and a fresh Ax, and leaves the point unpolished. */
bool pc_search_among(pc_search *search, int64_t *variables, int64_t count, int64_t patience);

/* Whether a product and a part cost less than the rows of a few moves. */
static inline bool pc_has_costly_rows(const pc_search *search)
{
    pc_costs cost = search->pencil->cost;
    return search->pencil->block && cost.pass > 2e4 + 40 * (cost.member + 64 * cost.entry);
}

/* For PCA where rows are costly, or the support so large that a swap hardly disturbs the rest. */
bool pc_search_border(pc_search *search, pc_walk walk);

/* ---- truncation.c -------------------------------------------------------------------------- */

/* Yuan and Zhang's truncated power method, for C = I. */
bool pc_tpm(pc_search *search);

/* The same until the support settles, for a start. */
bool pc_tpm_briefly(pc_search *search);

/* One step of it. */
bool pc_tpm_once(pc_search *search);

/* Tan, Wang, Liu and Zhang's truncated Rayleigh flow. */
bool pc_trf(pc_search *search);

/* ---- qmm.c --------------------------------------------------------------------------------- */

typedef enum { SURROGATE_LOG, SURROGATE_LP, SURROGATE_EXP, SURROGATE_L0 } pc_surrogate;

enum { QMM_BISECTIONS = 8 };

/* What the limits of a sweep share: the dense eigenvector, and then the result at each penalty that
 * bisection has tried, as a binary tree. Starts as zeros. */
typedef struct {
    pc_point points[1 << QMM_BISECTIONS];
} pc_qmm_history;

/* Song, Babu and Palomar's method. It replaces the point. */
bool pc_qmm(pc_search *search, pc_surrogate surrogate, pc_qmm_history *history);
void pc_qmm_history_free(pc_qmm_history *history);

/* ---- dec.c --------------------------------------------------------------------------------- */

typedef struct {
    int64_t random_indices, swap_indices;
    bool by_ascent; /* DEC-C; otherwise DEC-B */
} pc_dec_settings;

/* Yuan, Shen and Zheng's decomposition method. */
bool pc_dec(pc_search *search, pc_dec_settings settings);

#endif
