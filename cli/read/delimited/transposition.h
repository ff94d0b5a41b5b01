/* Rewrites text with a variable in each row as text with one in each column, so that all the rest
 * of the reader applies to it. */
#ifndef PAUCA_CLI_TRANSPOSITION_H
#define PAUCA_CLI_TRANSPOSITION_H

#include "read/source.h"
#include "read/table_options.h"

/* Sets *separator to that of the new text. */
exit_status transpose_text(source *input, const table_options *options, char *separator);

#endif
