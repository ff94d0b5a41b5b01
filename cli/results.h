/* The files that a fit may write besides what it prints: its model and its report. */
#ifndef PAUCA_CLI_RESULTS_H
#define PAUCA_CLI_RESULTS_H

#include "settings.h"

/* --report, and if the result applies to new data, --output; under a heading. */
void add_result_options(command_syntax *syntax, common_settings *settings, bool has_model);

/* After parsing. The command may have one more input, and write --scores; either may be NULL. */
exit_status results_check(const common_settings *settings, const char *other_input,
                          const char *scores);

/* Writes those that were asked for, each as output_write does. */
exit_status results_write(const common_settings *settings,
                          void (*print_model)(FILE *out, const void *content),
                          void (*print_page)(FILE *out, const void *content), const void *content);

/* Whether one goes to standard output, in the place of the table. */
bool results_replace_table(const common_settings *settings);

#endif
