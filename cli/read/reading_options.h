/* The options that say how files are read, which every command takes. */
#ifndef PAUCA_CLI_READING_OPTIONS_H
#define PAUCA_CLI_READING_OPTIONS_H

#include "base/options.h"
#include "read/table_options.h"

/* Where they are parsed to. */
typedef struct {
    bool header, no_header, transpose;
    int decimal, missing;
    const char *encoding;
    string_list categorical;
} reading_arguments;

/* Adds them under a heading, but for any whose name the command has already used. */
void reading_options_add(command_syntax *syntax, reading_arguments *arguments);

/* After parsing. The options borrow arguments->categorical.items, which the caller frees. */
exit_status reading_options_apply(const reading_arguments *arguments, table_options *options);

#endif
