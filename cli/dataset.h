/* The data of a fit, taken from a file by the names that the user gave. */
#ifndef PAUCA_CLI_DATASET_H
#define PAUCA_CLI_DATASET_H

#include <pauca.h>

#include "base/options.h"
#include "labels.h"
#include "read/table.h"
#include "recipe.h"

/* What X may have in the place of columns that are left out from between those of a dense array. */
typedef enum {
    SPARE_NOTHING, /* so the others are copied */
    SPARE_ZEROS,
    SPARE_BARRED /* zeros, or the file's values with an infinite penalty_factor */
} spare_columns;

/* How a column of X is made from the file. */
typedef struct {
    double fill;
    int32_t slot, column;        /* its source, in the table's values and among all its columns */
    int32_t level;               /* that it indicates, or -1 */
    int32_t position, predictor; /* as in a recipe; the latter is -1 if the column is left out */
} column_plan;

typedef struct {
    const char *path;
    const char *target, *weights, *groups; /* NULL, or a column, a variable or FILE[:VARIABLE] */
    bool needs_target;                     /* if none is named, the file must have its own y */
    bool target_is_guess;  /* for dataset_load_like: it is only what the fit called it */
    bool keeps_unlabelled; /* likewise: with means to fill in, a missing target is an empty label */
    bool classify;         /* the target holds any number of classes */
    string_list keep, ignore;    /* each item is a name, or several with commas between them */
    string_list ignore_if_named; /* likewise, but left out only if a header has them */
    spare_columns spare;
    bool keeps_codes; /* a text column stays one, with its labels numbered as they appear */
    bool keeps_text;  /* of the file, for the names of its rows or the digits of its numbers */
    table_options reading;
} dataset_request;

typedef struct {
    /* Dense in either order, of any type and with a stride, or in compressed columns. It may lie in
     * a mapped file, and then have columns that are left out: their coefficients are always 0. */
    pauca_matrix X;
    int64_t predictors; /* X.cols, less those */
    span *names;        /* of X's columns; that of an indicator is COLUMN=LEVEL */
    file_recipe recipe;
    int64_t *kept_rows; /* NULL, or after --missing drop the number of each row in the file */
    span target_name;
    const double *y; /* or NULL, with no target or to classify */
    two_classes classes;
    coded_labels labels;    /* the target, to classify */
    const double *weights;  /* or NULL */
    coded_labels groups;    /* or zeros */
    double *penalty_factor; /* or NULL, if no column is kept or barred */

    bool target_elsewhere; /* it came from another file */
    bool names_ignored;    /* the user left out the column that names the rows */

    table file; /* these own what the above point to */
    column_plan *plan;
    span *own_names;
    char *name_storage;
    coded_labels class_names;
} dataset;

/* Call dataset_destroy whatever this returns. */
exit_status dataset_load(dataset *data, const dataset_request *request);
void dataset_destroy(dataset *data);

/* Two views of the same samples: the second follows the order of the first, and a row that is
 * dropped from one is dropped from both. */
exit_status dataset_load_pair(dataset *first, const dataset_request *first_request, dataset *second,
                              const dataset_request *second_request);

/* Of column j of X. It points into the dataset. */
column_recipe dataset_recipe(const dataset *data, int64_t j);

/* Loads new data whose column k is made by columns[k]. These may be any of a fit's, or none, and
 * the file needs only their sources, in any order. Of the request it uses path and reading, and
 * target, which may be NULL or absent from the file, and otherwise gives `labels`. `origin` names
 * the model in messages. Call dataset_destroy whatever this returns. */
exit_status dataset_load_like(dataset *data, const dataset_request *request, const char *origin,
                              const file_recipe *file, const column_recipe *columns, int64_t count);

/* Sets X.rows values to column j of X, or to X coef. */
void dataset_column(const dataset *data, int64_t j, double *values);
void dataset_multiply(const dataset *data, const double *coef, double *product);

/* The number that a row of X has in the file, from 0 and without the header. */
static inline int64_t dataset_row(const dataset *data, int64_t row)
{
    return data->kept_rows ? data->kept_rows[row] : row;
}

/* X', without a copy. */
pauca_matrix dataset_transposed(const dataset *data);

/* A mapped file is not searched for NaN and infinity before a fit. After the library has refused
 * the data, this does so, and prints the error if it finds one. */
exit_status dataset_find_bad_value(const dataset *data);

/* Makes X packed rows of doubles, and returns them, or NULL after an error. X must have no columns
 * that are left out. */
double *dataset_make_doubles(dataset *data);

/* Makes column j of X what column places[j] was. */
exit_status dataset_reorder(dataset *data, const int64_t *places);

#endif
