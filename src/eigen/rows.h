/* The rows of a pencil that one search has used lately. */
#ifndef PAUCA_EIGEN_ROWS_H
#define PAUCA_EIGEN_ROWS_H

#include "eigen/small.h"

/* Starts as zeros, but for the first three. */
typedef struct {
    const pc_pencil *pencil;
    double *work;
    int64_t expected; /* rows that will be needed at one time */
    int64_t capacity, used, fetches;
    double *values;
    int64_t *slot_of; /* by variable, or -1 */
    int64_t *variable_of, *last_fetch;
} pc_rows;

void pc_rows_free(pc_rows *rows);

/* Whether so many rows are few enough to hold, where a method has the choice. */
bool pc_rows_affordable(const pc_pencil *pencil, int64_t count);

/* Makes the distinct rows resident until the next fetch. */
bool pc_rows_fetch(pc_rows *rows, const int64_t *variables, int64_t count);

int64_t pc_rows_missing(const pc_rows *rows, const int64_t *variables, int64_t count);

static inline double *pc_row_of_a(const pc_rows *rows, int64_t variable)
{
    const pc_pencil *pencil = rows->pencil;
    return rows->values + rows->slot_of[variable] * (1 + pencil->has_c) * pencil->step;
}

/* NULL for the identity. */
static inline double *pc_row_of_c(const pc_rows *rows, int64_t variable)
{
    return rows->pencil->has_c ? pc_row_of_a(rows, variable) + rows->pencil->step : NULL;
}

/* The pencil on the variables alone, exactly symmetric. */
bool pc_rows_block(pc_rows *rows, const int64_t *variables, int64_t count, pc_small *block);

#endif
