/* A pursuit of one signal through any matrix, without its whole Gram matrix.
 *
 * It takes a few steps on a working set, and then checks with one sweep that no atom outside would
 * have changed them. If one would, it goes back to the last sound step with a larger set. */
#ifndef PAUCA_PURSUIT_TRACKER_H
#define PAUCA_PURSUIT_TRACKER_H

#include "lasso/residuals.h"
#include "lasso/selection.h"
#include "lasso/sweep.h"
#include "pursuit/atoms.h"
#include "pursuit/codes.h"

/* Enough to resume from, with the correlations. */
typedef struct {
    pc_point point;
    pc_pursuit pursuit; /* for its scalars only */
    bool moved;
} pc_checkpoint;

typedef struct {
    const pc_atoms *atoms;
    pc_code_list *list;
    bool every_step;
    double signal_norm;

    pc_working_set set;
    pc_pursuit pursuit;
    double *weight;
    int64_t *order; /* the slots, by column */
    int64_t ordered, capacity;
    pc_sweep sweep;
    pc_subset doubtful;
    pc_residuals residuals;
    pc_candidates candidates;
    pc_buffer scratch;
    pc_checkpoint checkpoints[MOST_PROBES + 1];
    int64_t spare;               /* idle atoms to hold in the set */
    int64_t stride, most_stride; /* checkpoints to a sweep */
    int64_t leap;                /* steps to a checkpoint */
} pc_tracker;

/* Appends the last step to the list, or every step. Free the tracker after a failure too. */
bool pc_track(pc_tracker *tracker, const pc_atoms *atoms, const pc_response *response,
              bool every_step, pc_code_list *list);
void pc_tracker_free(pc_tracker *tracker);

/* What its files share. */

/* Copies the pursuit's state, less any coefficient that is only rounding. */
bool pc_tracker_save(pc_tracker *tracker, pc_checkpoint *checkpoint);
/* Leaves the residual of the pursuit's x first in tracker->residuals, and sets its squared norm. */
bool pc_tracker_measure(pc_tracker *tracker);
/* How many of the `count` steps after checkpoint 0 hold for every atom. */
bool pc_count_sound_steps(pc_tracker *tracker, int64_t count, int64_t *sound);
/* Removes the drift of the recurrences from the last step, using the atoms themselves. */
bool pc_refine_ending(pc_tracker *tracker);

#endif
