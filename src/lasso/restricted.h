/* Solves the problem on a working set by whichever method should cost least. */
#ifndef PAUCA_LASSO_RESTRICTED_H
#define PAUCA_LASSO_RESTRICTED_H

#include "lasso/methods.h"

/* What earlier solves have shown. Starts as zeros. */
typedef struct {
    double passes_per_digit; /* of coordinate descent */
    double cost;             /* of the last solve, without its investment */
    pc_buffer memory;
} pc_restricted;

typedef struct {
    int64_t solves_left;   /* that a Gram matrix or a factor would serve, this one included */
    bool by_columns;       /* an answer from the Gram matrix has proved too coarse */
    bool draft;            /* the errors of a rough Gram matrix may stand */
    const pc_point *trend; /* NULL, or a better start for descent than the set's point */
} pc_outlook;

bool pc_solve_restricted(pc_restricted *history, pc_working_set *set, pc_outlook outlook,
                         pc_goal *goal);

#endif
