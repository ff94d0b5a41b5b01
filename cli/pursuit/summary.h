/* What `pauca omp`, `lars` and `bpdn` share as fits of one target. */
#ifndef PAUCA_CLI_SUMMARY_H
#define PAUCA_CLI_SUMMARY_H

#include "model.h"
#include "pursuit/stopping.h"

/* As pursuit_parse, with the options for a model and a report. */
exit_status fit_parse(command_syntax *syntax, pursuit_settings *settings, int argc, char **argv);

void print_residual(const pursuit_settings *settings, double residual_norm, int64_t rows);

/* Adds members to an open object. */
void write_fit(json_writer *json, const pursuit_settings *settings, const dataset *data,
               double residual_norm, int64_t steps);

#endif
