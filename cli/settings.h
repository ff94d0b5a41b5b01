/* The options that the commands have in common. */
#ifndef PAUCA_CLI_SETTINGS_H
#define PAUCA_CLI_SETTINGS_H

#include "dataset.h"

/* All zeros to begin with. */
typedef struct {
    dataset_request data;
    bool needs_target;
    int threads;
    int device; /* a pauca_device */
    bool json, has_no_json;
    const char *model_path, *report_path, *scores_path; /* or NULL */
} common_settings;

/* --target, which is then required unless the file has its own, and --ignore, under a heading. */
void add_column_options(command_syntax *syntax, common_settings *settings);

command_option ignore_option(common_settings *settings);
command_option no_standardize_option(bool *no_standardize);
command_option no_intercept_option(bool *no_intercept);
command_option positive_option(bool *positive);
command_option output_option(const char **path, const char *help);

/* --tol, --max-iter, whose help is given, and --device. */
void add_solver_options(command_syntax *syntax, common_settings *settings, double *tol,
                        int64_t *max_iter, const char *max_iter_help);

/* Adds the options for threads, input and output, and parses. Call settings_destroy whatever this
 * returns. */
exit_status settings_parse(command_syntax *syntax, common_settings *settings, int argc,
                           char **argv);
void settings_destroy(common_settings *settings);

/* The rest of a command with one data file: if parsing succeeded, loads it and calls work with the
 * command's own settings. Then destroys the common ones. */
exit_status settings_run(common_settings *common, exit_status parsed,
                         exit_status (*work)(void *settings, dataset *data), void *settings);

#endif
