/* What a command tells the reader about a file. */
#ifndef PAUCA_CLI_TABLE_OPTIONS_H
#define PAUCA_CLI_TABLE_OPTIONS_H

#include "base/options.h"
#include "read/cells.h"

typedef enum { HEADER_DETECT, HEADER_PRESENT, HEADER_ABSENT } header_mode;

typedef struct {
    header_mode mode;
    const char *known_name; /* NULL, or the name of one column, which tells it from other lines */
    const char *options;    /* that set the mode, for messages */
} header_request;

/* With any but the first, a table holds NaN for a missing value. */
typedef enum { MISSING_ERROR, MISSING_DROP, MISSING_MEAN, MISSING_KEEP } missing_policy;

/* Where a value's place matters, an empty row may be missing values, rather than padding. */
typedef enum { GAPS_SKIPPED, GAPS_REFUSED, GAPS_COUNTED } gap_policy;

typedef struct {
    header_request header;
    const char *encoding; /* NULL for UTF-8 */
    bool transpose;
    string_list categorical; /* as dataset_request's ignore */
    missing_policy missing;
    const char *missing_remedy; /* NULL, or words such as "give --missing", for messages */
    gap_policy gaps;
    decimal_mark decimal;       /* MARK_NONE to take it from the numbers */
    const char *ignore_option;  /* the option that leaves columns out, for messages */
    const char *usual_variable; /* NULL, or the one to take from a file that has several */
    bool one_column;            /* is enough */
    bool vector;                /* an array of one row is taken as a column */
    bool flattens;     /* an image or a vector is one row, and a stack has a row for each grid */
    bool numbers_only; /* a column of text is an error */
    bool array;        /* names do not matter, and it may be a stack of grids */
    bool counts_from_zero, counts_from_one; /* a LIBSVM file is known to */
} table_options;

#endif
