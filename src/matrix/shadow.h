/* A dense X rounded to one byte an element, with each column's rounding error.
 *
 * A product with it reads an eighth of the memory, and comes with a bound on its error, so it can
 * prove that most columns stay out of the model. It holds raw values, and so serves every design
 * on the same X, whatever its weights and centres. */
#ifndef PAUCA_MATRIX_SHADOW_H
#define PAUCA_MATRIX_SHADOW_H

#include "matrix/design.h"

/* Starts as zeros. x_j = low_j + step_j q_j + e_j, where error_j bounds the norm of e_j. */
typedef struct pc_shadow {
    int64_t cols; /* it holds the first so many of this rank's: all, unless memory is tight */
    int64_t quads;
    uint8_t *panels;
    double *step, *error;
} pc_shadow;

/* Whether the bounds are likely to be tight enough, and X large enough, for a shadow to pay. */
bool pc_shadow_suits(const pc_design *design);
bool pc_shadow_build(pc_shadow *shadow, const pc_design *design);
/* The two steps of that, for the set-up pass to take. `first` begins a panel, and `scratch` has
 * room for `count` values. */
bool pc_shadow_reserve(pc_shadow *shadow, const pc_design *design);
void pc_shadow_fill(pc_shadow *shadow, const pc_design *design, int64_t first, int64_t count,
                    double *scratch);
void pc_shadow_free(pc_shadow *shadow);

/* Of a product with every column. It is the same on every rank. */
double pc_shadow_cost(const pc_shadow *shadow, const pc_design *design);

/* A probe's vectors, each rounded to unit * (DIGIT_BASE high + low). */
typedef struct {
    struct {
        const double *exact;
        const int8_t *high, *low;
        double unit, sum, norm, error;
    } vectors[MOST_PROBES];
    pc_buffer memory;
} pc_rounded_probe;

bool pc_shadow_round(const pc_design *design, const pc_probe *probe, pc_rounded_probe *rounded);

/* Estimates z_j'r_t for the columns of the panel that starts at `first`, to within `errors`. */
void pc_shadow_estimate(const pc_shadow *shadow, const pc_design *design, int64_t first,
                        const pc_rounded_probe *rounded, int64_t t, double *estimates,
                        double *errors);

#endif
