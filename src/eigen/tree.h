/* Branch and bound on a small pencil: finds a support whose value is above a level, or proves that
 * there is none. It serves DEC's subproblems, the exact method and the bounds. */
#ifndef PAUCA_EIGEN_TREE_H
#define PAUCA_EIGEN_TREE_H

#include "eigen/small.h"

typedef enum { TREE_NONE_ABOVE, TREE_FOUND, TREE_OUT_OF_WORK } pc_tree_outcome;

/* Starts as zeros, but for the first group. Variables are the positions in `whole`. */
typedef struct {
    const pc_small *whole; /* its x, which may be zero, is the start for coordinate ascent */
    pc_limits limits;      /* with room in each view, unless a variable is fixed */
    bool last_is_fixed;    /* the last variable is in every support, and outside the limits */
    bool positive;
    bool is_identity;  /* G is diagonal */
    bool by_ascent;    /* supports are solved by coordinate ascent, which proves nothing */
    double work_limit; /* for whole->work */

    pc_tree_outcome outcome;
    pc_point found; /* valid until the next search */

    double level;
    pc_small leaf;
    pc_buffer scratch, chosen_memory, *depths;
} pc_tree;

bool pc_tree_search(pc_tree *tree, double level);
void pc_tree_free(pc_tree *tree);

#endif
