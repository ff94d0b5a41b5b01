/* Convolutional coding by coordinate descent on a working set, tile by tile.
 *
 * With small filters a coefficient touches few points, so a step on it costs nanoseconds. Regions
 * that have converged are left alone, and nothing of the size of x is ever stored. */
#ifndef PAUCA_SPLITTING_TILES_H
#define PAUCA_SPLITTING_TILES_H

#include "matrix/filter_bank.h"
#include "splitting/stopping.h"

/* One signal, with the filters scaled so that the longest has unit norm. */
typedef struct {
    pc_bank *bank;
    const double *b; /* in the back end: of unit norm, and 0 where it is missing */
    double level;
    bool positive;
} pc_coding;

/* The gap where the residual is r and |x|_1 is `size`. It leaves in `strongest` the pull at each
 * point and then its filter, and returns the largest pull in *pull. x is in multiples of `unit`. */
pc_certificate pc_certify_coding(const pc_coding *coding, const double *r, double size, double unit,
                                 double *strongest, double *pull);

/* Why the filters are too large for tiles, or NULL. */
const char *pc_tiles_obstacle(const pc_convolution *A);

/* `inverses` are those of the filters' squared norms. x, on the host, receives the answer times
 * `unit`. An iteration is a pass over the tiles that are not at rest. Unless `gave_way` is NULL, it
 * may set that and leave x unwritten, on finding that ADMM would be quicker. */
bool pc_descend_tiles(const pc_coding *coding, const double *inverses, pc_stopping rule,
                      double unit, double *x, pc_watch *watch, bool *gave_way);

#endif
