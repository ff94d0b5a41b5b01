/* What the steps of loading a dataset share. */
#ifndef PAUCA_CLI_LOADING_H
#define PAUCA_CLI_LOADING_H

#include "dataset.h"

/* A vector beside X: a column of the file, another of its variables, or another file. */
typedef struct {
    const char *option;
    column_role role;
    int64_t column;       /* of the file, or -1 */
    const char *variable; /* or NULL */
    const char *operand;  /* or NULL */
    span name;            /* once it is read; these three are owned */
    double *values;
    coded_labels labels;
} side_vector;

enum { SIDE_TARGET, SIDE_WEIGHTS, SIDE_GROUPS, SIDE_COUNT };

typedef struct {
    dataset *data;
    const dataset_request *request;
    const dataset *partner; /* NULL, or the other view of the same samples */
    const char **claims;    /* for each column, the option that named it, or NULL */
    side_vector sides[SIDE_COUNT];
    bool *dropped; /* NULL, or for each row */
    int64_t rows;  /* that are left */
    int64_t count; /* of the dataset's plan */
    bool has_gaps; /* values are missing from the matrix, in rows that are left */
} loading;

extern const char KEEP_OPTION[];

/* Opens the file. Call loading_end whatever this returns. */
exit_status loading_begin(loading *job, dataset *data, const dataset_request *request,
                          const table_options *reading);
void loading_end(loading *job);

/* roles.c: gives each column the role that the request asks for. */
exit_status assign_roles(loading *job);

/* Says what became of columns that the user may not think of as data. */
void mention_row_names(const loading *job);

/* sides.c: finds a side that is no column of the file. Returns false if there is none such. */
bool side_find_elsewhere(side_vector *side, const table *file, const char *name);

/* Reads the table and the sides. */
exit_status read_with_sides(loading *job);

/* Hands the sides to the dataset, without the rows that are dropped. */
exit_status describe_sides(loading *job);

/* pairing.c: both tables are read. Unless their rows pair by position, sets *order to the row of
 * theirs for each of ours, or -1 where the policy allows one to be missing. The caller frees it. */
exit_status pair_rows(const table *ours, const table *theirs, int64_t **order);

/* missing.c: marks the rows that the policy drops, and then lists the others. */
void find_missing(loading *job);
exit_status keep_rows(loading *job);

/* Sets each fill of the plan to its column's mean. */
exit_status plan_means(loading *job);
exit_status refuse_empty_column(const table *file, int64_t column);

/* plan.c: plans a column of X for each of numbers, and indicators for each of labels. */
exit_status plan_columns(loading *job);

/* Names the columns of X, and sets their penalty factors. */
void name_columns(loading *job);

/* arrange.c: makes X by the plan, without a copy where it can. */
exit_status arrange_matrix(loading *job, spare_columns spare);

/* Makes the values' column j by plan[j], from the listed rows, or from all if that is NULL. */
exit_status gather(table *file, const column_plan *plan, int64_t count, const int64_t *rows,
                   int64_t row_count, bool fills);

#endif
