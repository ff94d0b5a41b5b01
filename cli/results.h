/* What a fit prints, and the files that it may write: its model and its report. */
#ifndef PAUCA_CLI_RESULTS_H
#define PAUCA_CLI_RESULTS_H

#include "base/json.h"
#include "settings.h"

/* --report, and if the result applies to new data, --output; under a heading. */
void add_result_options(command_syntax *syntax, common_settings *settings, bool has_model);

/* After parsing. The command may have one more input, or NULL. */
exit_status results_check(const common_settings *settings, const char *other_input);

/* A result in each of its forms. The two in JSON add members to an open object. */
typedef struct {
    void (*table)(const void *result);
    void (*json)(json_writer *json, const void *result);
    void (*model)(json_writer *json, const void *result);
    void (*page)(FILE *out, const void *result);
} result_forms;

/* Writes the files that were asked for, and prints the JSON or the table, unless a file took its
 * place. */
exit_status results_present(const common_settings *settings, result_forms forms,
                            const void *result);

#endif
