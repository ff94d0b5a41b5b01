/* The data of a fit, taken from a file by the names that the user gave. */
#ifndef PAUCA_CLI_DATASET_H
#define PAUCA_CLI_DATASET_H

#include <pauca.h>

#include "base/options.h"
#include "labels.h"

typedef struct {
    const char *path;
    const char *target, *weights, *groups; /* or NULL */
    bool classify;                         /* the target holds any number of classes */
    string_list keep, ignore;    /* each item is a name, or several with commas between them */
    string_list ignore_if_named; /* likewise, but left out only if a header has them */
    table_options reading;
} dataset_request;

typedef struct {
    pauca_matrix X;
    span *names; /* of X's columns */
    span target_name;
    const double *y; /* or NULL, with no target or to classify */
    two_classes classes;
    coded_labels labels;    /* the target, to classify */
    const double *weights;  /* or NULL */
    coded_labels groups;    /* or zeros */
    double *penalty_factor; /* or NULL, if no column is kept */

    table file; /* these own what the above point to */
    char *label_storage;
} dataset;

static inline pauca_matrix table_matrix(const table *file)
{
    return pauca_dense(file->rows, file->matrix_columns, PAUCA_ROW_MAJOR, PAUCA_FLOAT64,
                       file->matrix);
}

/* Call dataset_destroy whatever this returns. */
exit_status dataset_load(dataset *data, const dataset_request *request);
void dataset_destroy(dataset *data);

#endif
