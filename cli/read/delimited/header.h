/* Tells the header among the first records from titles, units and rows. */
#ifndef PAUCA_CLI_HEADER_H
#define PAUCA_CLI_HEADER_H

#include "read/delimited/sample.h"
#include "read/source.h"
#include "read/table_options.h"

/* Some record fits the rows and has the name that the sample was told to look for. */
bool has_known_header(const sample *evidence, const table_options *options);

bool looks_like_title(const sample *evidence, const sampled_record *record);

/* It has a field for every column but the first, as R writes a header. */
bool is_one_short(const sample *evidence, const sampled_record *record);

/* Sets *first to the header or, if there is none, to the first row. */
exit_status find_first_record(const sample *evidence, const source *input,
                              const table_options *options, int *first, bool *is_header);

#endif
