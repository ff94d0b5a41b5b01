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

typedef enum { MISSING_ERROR, MISSING_DROP, MISSING_MEAN, MISSING_KEEP } missing_policy;

typedef struct {
    header_request header;
    const char *encoding; /* NULL for UTF-8 */
    bool transpose;
    string_list categorical; /* as dataset_request's ignore */
    missing_policy missing;
    decimal_mark decimal;       /* MARK_NONE to take it from the numbers */
    const char *ignore_option;  /* the option that leaves columns out, for messages */
    bool array;                 /* only the numbers matter, and one column of them is enough */
    bool allow_missing;         /* every empty cell counts, and a missing value becomes NaN */
    const char *missing_option; /* NULL, or the option that sets allow_missing */
    int threads;                /* 0 for OpenMP's limit */
} table_options;

#endif
