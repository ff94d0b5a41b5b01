/* A file of named columns. Open it, give its columns their roles, and then read its rows. */
#ifndef PAUCA_CLI_TABLE_H
#define PAUCA_CLI_TABLE_H

#include "base/text_index.h"
#include "read/layout.h"
#include "read/records.h"

typedef enum {
    ROLE_MATRIX,  /* a column of the matrix; where every named column starts */
    ROLE_NUMBERS, /* a vector of its own */
    ROLE_WEIGHTS, /* likewise, and none is negative */
    ROLE_LABELS,  /* a vector of texts */
    ROLE_IGNORED, /* row names, too */
    ROLE_EMPTY    /* it has no name, so it must have no values */
} column_role;

typedef struct {
    span name;
    int64_t next_alike; /* another column whose name differs only in letter case, or -1 */
    double *numbers;    /* after table_read, by role */
    field *labels;
} table_column;

typedef struct {
    source input;
    table_options options;
    table_layout layout;
    table_column *columns;
    unsigned char *roles;     /* a column_role each; apart, to stay in cache along a wide row */
    int64_t row_name_columns; /* the first columns, which are ignored from the start */
    char *name_storage;
    text_index names;

    int64_t rows, matrix_columns; /* after table_read */
    double *matrix;               /* row-major and packed */
} table;

/* Reads the names. Call table_close whatever this returns. */
exit_status table_open(table *data, const char *path, const table_options *options);

static inline bool table_has_header(const table *data)
{
    return data->layout.header.begin != NULL;
}

/* The column with this name; failing that, the only one that has it in another letter case; in a
 * file with no header, also the one with this number. Returns -1 if there is none. */
int64_t table_find(const table *data, span name);

/* Explains why table_find found nothing for a name that was given with the option. */
exit_status table_not_found(const table *data, const char *option, span name);

exit_status table_read(table *data);

/* Frees the file's text, which labels point into. Names and numbers stay. */
void table_release_text(table *data);

void table_close(table *data);

/* "FILE, line 3, column 2 ("age")", to start a message about the cell at position. */
typedef struct {
    char text[4400];
} table_place;
table_place table_locate(const table *data, const char *position, int64_t column);

#endif
