/* A command's help, and its section of the man page. Both come from its table of options, so that
 * neither can drift from what it accepts. */
#ifndef PAUCA_CLI_HELP_H
#define PAUCA_CLI_HELP_H

#include "base/options.h"

/* From now on, help_print writes roff. */
void help_as_man_page(void);

void help_print(const command_syntax *syntax);

/* Prints plain lines so that roff shows them as they are. */
void roff_print(const char *text);

#endif
