/* What the parts of `pauca omp` and `pauca lars` share. Both show each step and the last model. */
#ifndef PAUCA_CLI_PATH_H
#define PAUCA_CLI_PATH_H

#include "model.h"
#include "pursuit/stopping.h"

/* A column enters or leaves at one vector of the path. */
typedef struct {
    int64_t at, column;
    bool enters;
} path_event;

typedef struct {
    const pursuit_settings *settings;
    const dataset *data;
    pauca_codes *path;
    linear_model model; /* at its end */
    path_event *events; /* in the order of the path */
    int64_t event_count;
    bool converged;
} path_result;

/* As settings_parse. */
exit_status omp_parse(pursuit_settings *settings, int argc, char **argv);
exit_status lars_parse(pursuit_settings *settings, int argc, char **argv);

/* The result's forms. */
void path_print_table(const void *content);
void path_write_json(json_writer *json, const void *content);
void path_write_model(json_writer *json, const void *content);
void path_print_page(FILE *out, const void *content);

#endif
