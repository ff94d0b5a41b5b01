/* A matrix whose rows or columns lie on several ranks.
 *
 * Every rank runs the same solver, and must take the same branches. So whatever a solver computes,
 * or bases a choice on, has the same bits on every rank: it comes from an exchange, or from the
 * same arithmetic on such values. Only passes over a rank's own part may differ.
 *
 * By rows, a design holds this rank's rows, and sums its products over the ranks. By columns, it
 * measures every column, sweeps only its own, and fetches those that a subset selects. */
#ifndef PAUCA_MATRIX_SHARDS_H
#define PAUCA_MATRIX_SHARDS_H

#include "core/ranks.h"
#include "matrix/column_pool.h"

typedef struct pc_shards {
    pauca_matrix part;
    bool by_rows;
    int64_t *starts;              /* of each rank's rows or columns, and their total */
    int64_t first;                /* this rank's */
    int64_t n, p;                 /* of the whole */
    bool sparse;                  /* the parts that are not empty */
    pauca_type type;              /* that holds the values of any of them */
    double stored;                /* entries in all, if sparse */
    int64_t most_rows, most_cols; /* on any rank */
    double pass_cost; /* of the slowest rank's pass over its part, and the exchange that follows */
    double sweep_exchange_cost; /* of that exchange */

    const pc_kernels *own_kernels; /* to restore; NULL unless another rank lacks them */
    pc_source own;                 /* by columns: the part */
    pc_column_pool pool;
} pc_shards;

/* pc_read_matrix for an X that may be sharded. If so it joins the ranks and creates *shards, and X
 * has the number of columns of the whole. Call pc_shards_leave after a failure too. */
bool pc_shards_read(pauca_context *ctx, const pauca_matrix *given, pauca_matrix *X,
                    pc_shards **shards);

/* Returns whether the call succeeded, on every rank. */
bool pc_shards_leave(pauca_context *ctx, pc_shards *shards);

/* In place of pc_source_open. */
bool pc_shards_open(pauca_context *ctx, pc_shards *shards, pc_source *source);

/* Checks an optional array with an element for each row. By columns it must be the same on every
 * rank. By rows all must give it or none, and an empty rank is made to follow the others. */
bool pc_shards_match_rows(pauca_context *ctx, const pc_shards *shards, const char *name,
                          const void **array, size_t size);

/* Completes a vector with an element for each column, which each rank has found on its own part. */
bool pc_shards_complete(const pc_design *design, double *values);

/* Split by rows: the shifts for the moments, which are the typical row's values if X is dense. */
bool pc_shards_typical_values(const pc_design *design, double *shift);

/* Of one entry of the Gram matrix, on one rank. */
double pc_shards_pair_cost(const pc_design *design);

/* The entries of the upper triangle that lie in a range of columns. */
static inline int64_t pc_triangle_size(pc_range columns)
{
    return (columns.end - columns.first) * (columns.end + columns.first + 1) / 2;
}

/* Copies them to `packed`, or back. */
void pc_move_triangle(double *G, int64_t step, pc_range columns, double *packed, bool pack);

static inline bool pc_is_split_by_rows(const pc_shards *shards)
{
    return shards && shards->by_rows;
}

#endif
