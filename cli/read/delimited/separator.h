/* Finds what separates the fields of delimited text. */
#ifndef PAUCA_CLI_SEPARATOR_H
#define PAUCA_CLI_SEPARATOR_H

#include "read/delimited/sample.h"
#include "read/source.h"
#include "read/table_options.h"

/* Returns the sample of text under the best separator, or NULL after an error. */
sample *choose_separator(const source *input, span text, const table_options *options);

#endif
