/* Which rows each fold of a cross-validation trains on and is tested on. */
#ifndef PAUCA_LASSO_FOLDS_H
#define PAUCA_LASSO_FOLDS_H

#include "matrix/shards.h"

typedef struct {
    const pauca_cv_options *options;
    int64_t n;        /* on all ranks */
    int64_t *fold_of; /* by row; NULL if the caller listed the rows. Release it with free. */
} pc_folds;

/* n is the number of rows on this rank. `shards` may be NULL. */
bool pc_folds_init(pc_folds *folds, pauca_context *ctx, const pauca_cv_options *options, int64_t n,
                   const pc_shards *shards);

/* How often each of `count` rows from `first` on occurs in the fold's training rows, and in its
 * test rows. */
void pc_fold_counts(const pc_folds *folds, int64_t fold, int64_t first, int64_t count,
                    double *train, double *test);

#endif
