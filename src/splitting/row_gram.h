/* The products of a dense design's rows with each other. */
#ifndef PAUCA_SPLITTING_ROW_GRAM_H
#define PAUCA_SPLITTING_ROW_GRAM_H

#include "matrix/gram.h"

/* Fills the lower triangle of ZZ'. Unless `rounding` is NULL, Z is first rounded to 16 bits, which
 * is three times as quick, and *rounding receives the sum of the squared errors. */
bool pc_gram_of_rows(const pc_design *design, const pc_gram *gram, double *rounding);

#endif
