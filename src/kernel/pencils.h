/* The operands of the kernels in pencils.c. */
#ifndef PAUCA_KERNEL_PENCILS_H
#define PAUCA_KERNEL_PENCILS_H

#include <stdbool.h>
#include <stdint.h>

/* The planes of a vector v = x - weight e_j and each e_i, in a pencil (A, C) whose C has a unit
 * diagonal. Cx and C_row are NULL if C is the identity. */
typedef struct {
    const double *diagonal, *Ax, *Cx; /* of A */
    const double *A_row, *C_row;      /* row j */
    double weight, vAv, vCv;
    bool positive; /* e_i may not be subtracted from v */
} pc_planes;

/* A vector x on `members` variables, at a stationary value a, and candidates to join them. M holds
 * the members' rows of a C - A at the candidates, and W = P M, where P is the pseudo-inverse of the
 * members' own block. */
typedef struct {
    int64_t members, step;
    const double *M, *W, *x, *P_diagonal;
    const double *barred;     /* infinite for a member that may not leave, otherwise 0 */
    const double *M_diagonal; /* of the candidates */
    double least_pivot;
} pc_exchanges;

/* `depth` rows of `width` elements, and a coefficient of each for each output. */
typedef struct {
    int64_t depth, width, step, coef_step;
    const double *rows, *coef;
} pc_mixture;

enum { PEAK_BUCKETS = 256 };

#endif
