/* Proved limits on the top eigenvalue of a pencil with C = I, from products alone. */
#ifndef PAUCA_EIGEN_CEILING_H
#define PAUCA_EIGEN_CEILING_H

#include "eigen/pencil.h"

typedef struct {
    double low, high;
} pc_bracket;

static inline bool pc_is_closed(pc_bracket bracket)
{
    return bracket.high - bracket.low < 1e-10 * fabs(bracket.low);
}

/* `squares` is the sum of those of A's entries, or infinity. It stops early if the eigenvalue is
 * above `known`, or if a factor could close the bracket sooner. */
bool pc_bracket_top(const pc_pencil *pencil, double squares, double known, double *work,
                    pc_bracket *bracket);

#endif
