/* Along a path, each residual is nearly a blend of one before it and one after. A sweep need take
 * products only with a few of them, the anchors: for the others, the remainder bounds the error. */
#ifndef PAUCA_LASSO_ANCHORS_H
#define PAUCA_LASSO_ANCHORS_H

#include "matrix/design.h"

/* r = shares[0] anchor[at[0]] + shares[1] anchor[at[1]] + a remainder. The shares blend the
 * anchors' l1 into r's own. */
typedef struct {
    int64_t at[2];
    double shares[2];
    double norm, largest; /* of the remainder, and of its elements */
} pc_blend;

/* Starts as zeros. */
typedef struct {
    int64_t count;
    const double *R;        /* the anchors, design->step apart; the last residual is the last */
    double l1[MOST_PROBES]; /* theirs */
    pc_blend blends[MOST_PROBES]; /* of every residual */
    double norm, largest;         /* the greatest of theirs, over their l1 */
    pc_buffer memory;
} pc_anchors;

/* l1[t] belongs to residual t of R. A typical column's bound may be loose by `leeway` times that.
 * With no leeway, every residual is an anchor. */
bool pc_choose_anchors(pc_anchors *anchors, const pc_design *design, const double *R,
                       const double *l1, int64_t count, double leeway);

/* A bound on the product of a remainder with a unit column whose l1 norm is at most `spread`. */
static inline double pc_remainder_bound(double norm, double largest, double spread)
{
    return norm < spread * largest ? norm : spread * largest;
}

#endif
