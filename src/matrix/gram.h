/* The Gram matrix of a subset's first columns. It grows with the subset. */
#ifndef PAUCA_MATRIX_GRAM_H
#define PAUCA_MATRIX_GRAM_H

#include <math.h>

#include "matrix/subset.h"

/* Starts as zeros. Both triangles are stored. */
typedef struct pc_gram {
    int64_t count, step, most_step;
    double *values;
} pc_gram;

static inline double *pc_gram_row(const pc_gram *gram, int64_t k)
{
    return gram->values + k * gram->step;
}

/* The most columns that memory allows one to have, with its factor. */
static inline int64_t pc_gram_limit(const pc_design *design)
{
    const pc_budget *budget = &design->X->budget;
    return budget->tight ? (int64_t)sqrt(budget->gram / GRAM_BYTES) : design->p;
}

/* Adds the subset's columns from gram->count on. */
bool pc_gram_extend(pc_gram *gram, pc_subset *subset);

/* Of every column, in order. */
bool pc_gram_of_all(const pc_design *design, pc_gram *gram);

/* Keeps the given rows and columns, which rise. Those not yet in the matrix are ignored. */
void pc_gram_retain(pc_gram *gram, pc_positions kept);

/* v += sum over k of coef[k] G_list[k] */
bool pc_gram_add(pauca_context *ctx, const pc_gram *gram, pc_positions list, const double *coef,
                 double *v);

/* out[k] += sign G_list[k]'v */
bool pc_gram_dots(pauca_context *ctx, const pc_gram *gram, pc_positions list, const double *v,
                  double sign, double *out);

#endif
