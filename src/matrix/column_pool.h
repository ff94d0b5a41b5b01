/* Copies of some columns of an X that is sharded by columns, the same on every rank. They form an
 * ordinary matrix, and outlive a solve, since folds and responses mostly want the same ones. */
#ifndef PAUCA_MATRIX_COLUMN_POOL_H
#define PAUCA_MATRIX_COLUMN_POOL_H

#include "matrix/subset.h"

/* Starts as zeros. */
typedef struct {
    pc_source matrix;
    int64_t capacity;
    int64_t *place_of;  /* by column of X: its place in `matrix`, plus 1; or 0 */
    int64_t *column_of; /* by place */
    int64_t *starts;    /* working space: of each rank's share of a fetch */
    char *dense;
    int64_t room; /* for sparse entries */
} pc_column_pool;

/* Brings in those of the subset's columns that are missing, and may drop any others. */
bool pc_pool_fetch(pc_column_pool *pool, const pc_subset *subset);
void pc_pool_free(pc_column_pool *pool);

#endif
