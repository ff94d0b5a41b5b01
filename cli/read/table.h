/* A file of named columns, in any format. Open it, give its columns their roles, and then read its
 * rows. */
#ifndef PAUCA_CLI_TABLE_H
#define PAUCA_CLI_TABLE_H

#include "read/delimited/layout.h"
#include "read/formats/formats.h"
#include "read/records.h"

typedef enum {
    ROLE_MATRIX,    /* a column of the matrix; where every named column starts */
    ROLE_LEVELS,    /* likewise, but it holds the numbers of its labels */
    ROLE_NUMBERS,   /* a vector of its own */
    ROLE_WEIGHTS,   /* likewise, and none is negative */
    ROLE_LABELS,    /* likewise, with the numbers of its labels */
    ROLE_IGNORED,   /* by the command */
    ROLE_ROW_NAMES, /* and so not counted among the columns */
    ROLE_EMPTY      /* it has no name, so it must have no values */
} column_role;

typedef struct {
    int64_t next_alike;   /* another column whose name differs only in letter case, or -1 */
    double *numbers;      /* after table_read, by role */
    coded_labels *labels; /* likewise. If it is set before, the column may have no others */
    bool textual;         /* it was to have numbers, but its first rows have only words */
} table_column;

typedef struct {
    source input;
    table_options options;
    const array_format *format; /* NULL for delimited text */
    table_layout layout;        /* of that */
    variable_list variables;
    const char *variable; /* the one that was taken, or NULL */

    int64_t width; /* how many columns */
    span *names;
    table_column *columns;
    unsigned char *roles;  /* a column_role each; apart, to stay in cache along a wide row */
    int64_t guessed_names; /* -1, or a column with a name that is taken to hold row names */
    int64_t name_column;   /* -1, or the column that best tells the rows apart */
    bool from_plink;       /* so a target of -9 is missing */
    char *name_storage;
    text_index name_index;

    /* Of an array, every column, from table_open on. Of text, those of the matrix, after
     * table_read. Its columns are called slots. */
    array values;
    int64_t *slot_columns; /* of text */
    int64_t *run_ends; /* likewise: the first column after each that is not read along with it */
} table;

/* Reads the names. Call table_close whatever this returns. */
exit_status table_open(table *data, const char *operand, const table_options *options);

/* Likewise for a variable of an open file, whose bytes it borrows. */
exit_status table_open_variable(table *data, const table *file, const char *variable,
                                const table_options *options);

/* Adds empty columns to a sparse array, or cuts some off. */
exit_status table_set_width(table *data, int64_t width);

static inline bool table_has_header(const table *data)
{
    return data->layout.header.begin != NULL;
}

static inline bool role_in_matrix(column_role role)
{
    return role == ROLE_MATRIX || role == ROLE_LEVELS;
}

static inline bool is_left_out(column_role role)
{
    return role == ROLE_IGNORED || role == ROLE_ROW_NAMES;
}

/* It counts among the file's columns. */
static inline bool role_has_position(column_role role)
{
    return role < ROLE_ROW_NAMES;
}

static inline int64_t table_column_of(const table *data, int64_t slot)
{
    return data->slot_columns ? data->slot_columns[slot] : slot;
}

/* It is empty, or what pandas or readr put in the place of an empty name. */
bool is_index_name(span name);

/* The column with this name; failing that, the only one that has it in another letter case; in a
 * file with no header, also the one with this number. Returns -1 if there is none. */
int64_t table_find(const table *data, span name);

/* Explains why table_find found nothing for a name that was given with the option. */
exit_status table_not_found(const table *data, const char *option, span name);

/* A column of text that was to have numbers gets the role ROLE_LEVELS or ROLE_LABELS. The values of
 * an array's matrix are not touched. */
exit_status table_read(table *data);

/* Frees the file's bytes, unless the values lie in them. */
void table_release_bytes(table *data);

void table_close(table *data);

/* These start a message about a cell: "FILE, line 3, column 2 ("age")" for a position in text, and
 * likewise for a row, which counts from 0 and in an array is "FILE, row 3, column 2". */
typedef struct {
    char text[4400];
} table_place;
table_place table_locate(const table *data, const char *position, int64_t column);
table_place table_locate_row(const table *data, int64_t row, int64_t column);

/* The errors for a cell that is NaN or infinite, and for a label that the column may not have. */
exit_status table_refuse_value(const table *data, int64_t row, int64_t column, double value);
exit_status table_refuse_label(const table *data, const table_place *place, int64_t column,
                               span label);

/* For table.c. */
exit_status table_name_columns(table *data);
exit_status table_read_text(table *data);
exit_status table_read_array(table *data);

#endif
