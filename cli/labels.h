/* Labels and their numbers. 7, +7 and 7.0 are one. Letter case tells apart only those of one
 * letter or of pairs, such as the genotypes Aa and AaBb. */
#ifndef PAUCA_CLI_LABELS_H
#define PAUCA_CLI_LABELS_H

#include "base/text_index.h"

/* The values of a target that has only two. */
typedef struct {
    bool present;
    double values[2]; /* rising */
    span labels[2];   /* begin is NULL if the file has the values themselves */
} two_classes;

two_classes classes_of_numbers(const double *y, int64_t rows);

/* All zeros to begin with. */
typedef struct {
    int64_t *codes; /* NULL, or for each row the number of its label */
    span *names;    /* for each label */
    int64_t count;
    text_index index; /* from the names to their numbers */
} coded_labels;

/* The number of a label, or -1. */
int64_t labels_find(const coded_labels *labels, span name);

/* For new data: failing that, of the only one that differs in letter case. */
int64_t labels_match(const coded_labels *labels, span name);

/* As labels_find, but a new label is copied and gets the next number. */
int64_t labels_add(coded_labels *labels, span name);

/* The label that a finite number is. */
typedef struct {
    char text[32];
} number_label;
number_label label_of_number(double value);

/* A column of labels' numbers, held as doubles, with NaN where one is missing. */
typedef struct {
    double *first;
    int64_t step;
    const int64_t *rows; /* NULL, or those that count */
    int64_t count;
} code_column;

/* Forgets the labels that the column lacks, and numbers the rest anew, in it too: those that are
 * numbers in rising order, then the others alphabetically. */
void labels_sort(coded_labels *labels, code_column column);

void labels_destroy(coded_labels *labels);

#endif
