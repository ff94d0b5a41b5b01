/* What every model file has. A command adds its own members between these. */
#ifndef PAUCA_CLI_WRITE_H
#define PAUCA_CLI_WRITE_H

#include "model.h"
#include "saved/format.h"

void saved_write_heading(json_writer *json, const char *command, const char *loss);

/* An object: how to make, from new data, each column of X whose entry in `used` is not 0. */
void saved_write_input(json_writer *json, const dataset *data, const double *used);

#endif
