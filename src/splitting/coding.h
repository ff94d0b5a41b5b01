/* The two ways to code one signal with a filter bank, and the certificate that they share. */
#ifndef PAUCA_SPLITTING_CODING_H
#define PAUCA_SPLITTING_CODING_H

#include "matrix/filter_bank.h"
#include "splitting/stopping.h"

/* The signal has unit norm, and the filters are scaled so that the longest has. */
typedef struct {
    pc_backend *backend;
    pc_convolution A;       /* the caller's */
    double scale;           /* of its filters */
    const double *inverses; /* of their squared norms, once scaled */
    double typical;         /* of those squared norms */
    const double *b;        /* on the host, and 0 where it is missing */
    double level;
    bool positive;
    pc_stopping stopping;

    double *x; /* on the host: receives the code times `unit` */
    double unit;
    pc_watch watch;
} pc_coding;

/* ---- In tiles.c ---- */

/* Why the filters are too large for descent, or NULL. */
const char *pc_descent_obstacle(const pc_convolution *A, bool on_device);

typedef enum { DESCENT_FAILED, DESCENT_ENDED, DESCENT_GAVE_WAY } pc_descent_outcome;

/* An iteration is a pass over the tiles that are not at rest. Descent gives way, and leaves x
 * unwritten, on finding that a rival whose iterations cost `rival_cost` would be quicker. */
pc_descent_outcome pc_code_by_descent(pc_coding *coding, double rival_cost);

/* ---- In coding_certificate.c ---- */

/* The gap where the residual is r and |x|_1 is `size`, with x in multiples of `unit`. It leaves in
 * `strongest` the pull at each point and then its filter, and returns the largest in *pull. */
pc_certificate pc_certify_residual(const pc_coding *coding, pc_bank *bank, const double *b,
                                   const double *r, double size, double unit, double *strongest,
                                   double *pull);

/* Judges x afresh on the processor, so that a faulty device cannot go unseen. */
bool pc_certify_code(pc_coding *coding, double tol);

/* ---- In split_coding.c ---- */

bool pc_code_by_splitting(pc_coding *coding, pc_solver solver);

/* What that needs beyond x, on the processor, and the cost of one of ADMM's iterations. */
double pc_splitting_bytes(const pc_convolution *A, pc_solver solver);
double pc_admm_iteration_cost(const pc_convolution *A);

#endif
