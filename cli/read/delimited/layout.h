/* Finds the separator, the header and the first row of delimited text from its first records. */
#ifndef PAUCA_CLI_LAYOUT_H
#define PAUCA_CLI_LAYOUT_H

#include "read/source.h"
#include "read/table_options.h"

typedef struct {
    char separator;
    span header;       /* begin is NULL if there is none */
    span body;         /* from the first row to the end of the file */
    int64_t columns;   /* up to the last one that is not empty */
    bool header_short; /* the header has no field for a first column of row names, as from R */
} table_layout;

#define ENCODING_REMEDY "save the file in UTF-8, or give its --encoding, such as windows-1252"

/* Sets *text to the bytes after any byte-order mark, unless they cannot be text. */
exit_status check_text(const source *input, span *text);

/* The separator is 0 unless it is known. */
exit_status layout_detect(table_layout *layout, const source *input, const table_options *options,
                          char separator);

#endif
