/* The duality gap, which every Lasso solver stops by. */
#ifndef PAUCA_LASSO_CERTIFICATE_H
#define PAUCA_LASSO_CERTIFICATE_H

#include "lasso/problem.h"

/* One column at the point being judged, where g is its correlation with the residual. */
typedef struct {
    double b, g;
    pc_penalty penalty;
} pc_term;

typedef struct {
    double objective;
    double gap;
    double unresolved; /* the part of the gap that lies below the rounding floor */
    double floor;
} pc_certificate;

/* An unpenalised column may stay out if its cosine with the residual is below this. It then depends
 * on the others but for its last digits, and using it would take coefficients too large to trust.
 */
#define RANK_CUTOFF 1e-11

/* A lower tol means this. */
#define LEAST_TOL 1e-15

/* How well a correlation can be known in n rows, if the magnitudes of b sum to b_norm. */
double pc_rounding_floor(int64_t n, double b_norm);

/* The terms must include every non-zero of b. In the columns left out, no correlation may exceed
 * `overshoot` times its l1. */
pc_certificate pc_certify(const pc_term *terms, int64_t count, double overshoot,
                          double squared_residual, int64_t n, bool positive);

/* The same from sums over the columns, which a device can form. With h the penalty: */
typedef struct {
    double squared_residual;
    double penalty, product, size; /* h(b), g'b and |b|_1 */
    double overshoot;              /* the largest correlation, less the floor, over its l1 */
    double conjugate;              /* h*(g); infinite without a ridge term */
} pc_totals;

pc_certificate pc_certify_totals(pc_totals totals, double floor);

static inline bool pc_meets(pc_certificate certificate, double tol)
{
    return certificate.gap - certificate.unresolved <= tol * certificate.objective;
}

#endif
