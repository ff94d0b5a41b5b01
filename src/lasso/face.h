/* A face is a choice of the slots that may be non-zero, and of their signs. On it the objective is
 * a quadratic, with Hessian H = G + l2. Both inner methods step across faces. */
#ifndef PAUCA_LASSO_FACE_H
#define PAUCA_LASSO_FACE_H

#include "core/ranking.h"
#include "lasso/quadratic.h"

typedef struct {
    pc_quadratic q;
    int64_t count;
    int64_t *slots;
    double *sign;      /* 0 if the coefficient may cross zero */
    double *slope;     /* minus the gradient */
    double *direction; /* d */
    double *curved;    /* H d */
    double *slack;     /* by slot: a slope this small is done with */
    double floor;      /* the rounding in a slope */
    double *state;     /* at the set's point, where a method keeps one */
    int64_t *dropped;  /* the positions that the last step took to zero, rising */
    int64_t dropped_count;

    double *vectors[3], *states[2];
    pc_ranked *ranked;
} pc_face;

/* Lays the arrays out in `memory`, with room for every slot. */
bool pc_face_init(pc_face *face, pc_quadratic q, pc_buffer *memory);

/* Recomputes face->state from b. It overwrites the face's slots and direction. */
bool pc_face_reset_state(pc_face *face);

/* Fills position i for a slot with correlation g. A zero coefficient takes the sign of g. */
void pc_face_place(pc_face *face, int64_t i, int64_t slot, double g);

bool pc_face_is_settled(const pc_face *face);

/* Sets the direction by conjugate gradients, preconditioned by the factor unless it is NULL. It
 * ends once the slope would be well within the slack, or has fallen by `reduction`. *steps holds
 * the limit on entry and the number taken on return. */
bool pc_face_conjugate(pc_face *face, const pc_cholesky *factor, double reduction, int64_t *steps);

/* Moves b along the direction to the first minimum, holding at zero each coefficient that gets
 * there. It leaves the move in the direction and, by the Gram
 * matrix only, updates the slope.
 * Returns whether b moved. */
bool pc_face_advance(pc_face *face);

/* Updates the state after an advance. */
bool pc_face_follow(pc_face *face);

/* Removes the dropped positions. */
void pc_face_shrink(pc_face *face);

#endif
