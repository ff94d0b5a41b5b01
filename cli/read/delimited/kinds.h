/* Tells columns of text from columns of numbers, by their first rows. */
#ifndef PAUCA_CLI_KINDS_H
#define PAUCA_CLI_KINDS_H

#include "read/table.h"

/* So many labels in so many rows tell rows apart, rather than grouping them. */
static inline bool are_identifiers(int64_t labels, int64_t rows)
{
    return rows > 1 && 10 * labels > 9 * rows;
}

/* A first column of such labels holds row names, whatever it is called. Others are known by their
 * names. Leaves them all out. */
void find_identifiers(table *data);

/* Finds the columns that are to have numbers but have only words, and if the options allow it,
 * makes them columns of labels. One number is enough to keep a column as it is. */
void find_text_columns(table *data);

#endif
