/* The Gram matrix of a fold, from that of all rows less that of the few rows left out. */
#ifndef PAUCA_MATRIX_GRAM_PARENT_H
#define PAUCA_MATRIX_GRAM_PARENT_H

#include "matrix/gram.h"

/* The caller sets the first two fields and zeroes the rest. X must be dense. */
typedef struct pc_gram_parent {
    const pc_design *design;
    const pc_gram *gram;            /* from pc_gram_of_all */
    int64_t left_out, all_left_out; /* on this rank, and on all */
    int64_t *rows;
    double *root;       /* the parent's, on those rows */
    double lost_weight; /* their share of all the weight */
} pc_gram_parent;

/* The child must weigh each row as the parent does, or not at all. This sets its `parent`, unless
 * subtracting would cost more, or lose more digits, than starting afresh. */
bool pc_gram_parent_adopt(pc_gram_parent *parent, pc_design *child);
void pc_gram_parent_free(pc_gram_parent *parent);

/* As pc_storage.gram, for a subset of a design that has a parent. */
bool pc_derive_gram(pc_subset *subset, int64_t first, double *G, int64_t step);

#endif
