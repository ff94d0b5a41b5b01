/* Turns columns of labels into numbers. Letter case does not tell labels apart. */
#ifndef PAUCA_CLI_LABELS_H
#define PAUCA_CLI_LABELS_H

#include "read/table.h"

/* The values of a target that has only two. */
typedef struct {
    bool present;
    double values[2]; /* rising */
    span labels[2];   /* begin is NULL if the file has the values themselves */
} two_classes;

two_classes classes_of_numbers(const double *y, int64_t rows);

/* Fills the numbers of a column from its two labels: 0 for the first in alphabetical order, 1 for
 * the other. The caller frees *storage, which classes points into. */
exit_status code_classes(table *file, int64_t column, two_classes *classes, char **storage);

/* Numbers the labels in order of appearance; 7 and 7.0 are one label. The caller frees them. */
int64_t *code_groups(const field *labels, int64_t rows);

#endif
