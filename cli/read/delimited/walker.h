/* Goes back to the text of a table for cells that it does not hold, such as row names. */
#ifndef PAUCA_CLI_WALKER_H
#define PAUCA_CLI_WALKER_H

#include "read/table.h"

typedef struct {
    const table *file;
    span rest;
    const char *held; /* the text before this has been released */
    int64_t row, column;
    field_cursor cursor;
    field cell;
} cell_walker;

cell_walker walker_of(const table *file);

/* Cells must be asked for in the file's order. One that it lacks has no text: begin is NULL. */
field walker_cell(cell_walker *walker, int64_t row, int64_t column);

/* The column has no name of its own, and holds 0, 1, 2, ... or 1, 2, 3, ... */
bool only_counts_rows(const table *file, int64_t column);

#endif
