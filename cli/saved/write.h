/* What every model file has. A command adds its own members between these. */
#ifndef PAUCA_CLI_WRITE_H
#define PAUCA_CLI_WRITE_H

#include "model.h"
#include "saved/format.h"

/* Opens the file's object. */
void saved_open(json_writer *json, const char *command, const char *loss);

/* An object: how to make, from new data, each column of X whose entry in `used` is not 0. */
void saved_write_input(json_writer *json, const dataset *data, const double *used);

/* A regression's input, and the end of the file. */
void saved_close(json_writer *json, const linear_model *model);

#endif
