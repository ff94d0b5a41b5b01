/* A pass over every column, to find those outside the working set that may need to enter. */
#ifndef PAUCA_LASSO_SWEEP_H
#define PAUCA_LASSO_SWEEP_H

#include "lasso/anchors.h"
#include "lasso/working_set.h"

/* A column's level is the penalty's l1 below which it would enter. Split by columns, a rank scores
 * and lists only its own. */
typedef struct {
    /* Each column's level at the last residual, or more if it should enter at another. */
    double *scores;
    /* The columns outside the set that may have to enter at some residual, as columns of
     * pc_own_part; and their number on all ranks. */
    int64_t *doubtful;
    int64_t doubtful_count, all_doubtful;
    /* For each residual, bounds on the highest level outside the set, if above that residual's l1.
     */
    double at_least[MOST_PROBES], at_most[MOST_PROBES];

    bool shadow_too_coarse;
    double leeway; /* how loose a blended residual's bounds may be, as a share of its l1 */
    pc_anchors anchors;
    pc_probe probe;
    pc_rounded_probe rounded;
    pc_buffer findings, sums;
} pc_sweep;

/* Starts with the scores at b = 0. Free it after a failure too. */
bool pc_sweep_init(pc_sweep *sweep, const pc_working_set *set);
void pc_sweep_free(pc_sweep *sweep);

/* l1[t] belongs to residual t of R, and falls with t. */
bool pc_sweep_run(pc_sweep *sweep, const pc_working_set *set, const double *R, const double *l1,
                  int64_t count);

/* Replaces a column's score by one from its correlations g[t * step]. */
void pc_sweep_rescore(pc_sweep *sweep, const pc_working_set *set, int64_t column, const double *g,
                      int64_t step, const double *l1, int64_t count);

double pc_sweep_cost(const pc_sweep *sweep, const pc_problem *problem);

#endif
