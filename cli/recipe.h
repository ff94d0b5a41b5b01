/* How the columns of a fit were made from a file, so that new data can be made alike. */
#ifndef PAUCA_CLI_RECIPE_H
#define PAUCA_CLI_RECIPE_H

#include "base/text.h"

/* Of one column of X. Positions count from 0, and pass over row names.
 *
 * A source is found by its exact name, or else by the only name that differs in letter case alone.
 * A cell matches a level likewise, whatever the spaces and tabs around it, and a whole
 * number however it is written (7, +7, 7.0). One that matches none is an error. Empty cells and
 * NA, NaN and the like are missing, and become `fill`, or are an error if that is NaN. */
typedef struct {
    span source;         /* the name of the file's column: V1, V2, ... if it has no header */
    int64_t position;    /* of that column among the file's */
    int64_t predictor;   /* and among those that gave columns to X */
    const span *levels;  /* of a text column, all that it had */
    int64_t level_count; /* 0 for a column of numbers */
    int64_t level;       /* the one for which this column is 1 */
    double fill;         /* what stands for a missing value: NaN, except with --missing mean */
} column_recipe;

/* Of the file as a whole. Without names, new data are matched by these counts. */
typedef struct {
    bool named;         /* its columns had names of their own */
    int64_t columns;    /* all but row names */
    int64_t predictors; /* those that gave columns to X */
    int64_t target;     /* its position, or -1 if it was none of the columns */
    int first_index;    /* 0 or 1, from which a LIBSVM file counted; -1 for any other */
} file_recipe;

#endif
