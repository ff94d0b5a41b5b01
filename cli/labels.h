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

/* A column of any number of labels. 7, +7 and 7.0 are one label. All zeros to begin with. */
typedef struct {
    int64_t *codes; /* for each row, the number of its label */
    span *names;    /* for each label */
    int64_t count;
    text_index index; /* from the names to their numbers */
} coded_labels;

/* Numbers the labels in order of appearance. They do not point into the fields. */
void labels_code(coded_labels *labels, const field *fields, int64_t rows);

/* Numbers them anew: those that are numbers in rising order, then the others alphabetically. */
void labels_sort(coded_labels *labels, int64_t rows);

void labels_destroy(coded_labels *labels);

#endif
