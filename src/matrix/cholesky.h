/* A Cholesky factor L of a matrix H that gains and loses rows and columns.
 *
 * H should have a diagonal of 1 or more, as the Gram matrix of unit columns does. The factor is
 * that of H + CHOLESKY_SHIFT I, which exists even if H is singular. */
#ifndef PAUCA_MATRIX_CHOLESKY_H
#define PAUCA_MATRIX_CHOLESKY_H

#include "core/memory.h"

#define CHOLESKY_SHIFT 0x1p-46

/* The most rows that one pass removes. */
enum { CHOLESKY_REMOVED = 32 };

/* Starts as zeros. Set count to 0 to empty it. */
typedef struct {
    int64_t count, capacity;
    int64_t *members; /* the caller's name for each row */
    double *values;   /* packed by rows */
    double *inverse_diagonal;
    double *reflections;
    pc_buffer block;
} pc_cholesky;

void pc_cholesky_free(pc_cholesky *factor);

/* Writes H[member][members[k]] to row[k], for k below count. The last of them is member itself. */
typedef void (*pc_entries_fn)(const void *arg, int64_t member, const int64_t *members,
                              int64_t count, double *row);

/* Which candidates to accept: the first `required`, and then those whose squared distance from the
 * span of the members before them is at least `least_pivot`. */
typedef struct {
    int64_t required;
    double least_pivot;
} pc_admission;

bool pc_cholesky_append(pauca_context *ctx, pc_cholesky *factor, const int64_t *candidates,
                        int64_t count, pc_admission admission, pc_entries_fn entries,
                        const void *arg);

/* Removes the rows at the given positions, which rise. The others keep their order. */
bool pc_cholesky_remove(pauca_context *ctx, pc_cholesky *factor, const int64_t *positions,
                        int64_t count, pc_entries_fn entries, const void *arg);

/* One row at a time, without allocating, once room is reserved. H_row is indexed by member. A push
 * fails if the pivot is below least_pivot, and shifts only a pivot that needs it. */
bool pc_cholesky_reserve(pauca_context *ctx, pc_cholesky *factor, int64_t count);
bool pc_cholesky_push(pc_cholesky *factor, int64_t member, const double *H_row, double least_pivot);
void pc_cholesky_remove_one(pc_cholesky *factor, int64_t removed);

/* Row i is padded to a multiple of eight elements. */
static inline int64_t pc_cholesky_offset(int64_t i)
{
    int64_t eights = i >> 3;
    return 8 * (eights + 1) * (4 * eights + (i & 7));
}

/* Elements 0 to i of row i of L. */
static inline double *pc_cholesky_row(const pc_cholesky *factor, int64_t i)
{
    return factor->values + pc_cholesky_offset(i);
}

/* x = (LL')^-1 x. Leading zeros in x save time. */
void pc_cholesky_solve(const pc_cholesky *factor, double *x);

/* The same, with the context's threads. */
bool pc_cholesky_solve_shared(pauca_context *ctx, const pc_cholesky *factor, double *x);

#endif
