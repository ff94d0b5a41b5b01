/* What the parts of `pauca deconvolve` share. */
#ifndef PAUCA_CLI_DECONVOLVE_H
#define PAUCA_CLI_DECONVOLVE_H

#include "deconvolve/shape.h"
#include "settings.h"

typedef struct {
    common_settings common; /* its data are the signals */
    dataset_request filters, mask;
    shape signal_shape, filter_shape, origin;
    bool centred; /* the origin is the middle of the filters */
    int boundary; /* a pauca_boundary */
    double alpha;
    choice_word solver;
    pauca_convolutional_options fit;
    const char *output, *reconstruction; /* or NULL */
} deconvolve_settings;

typedef struct {
    array_stack signals, filters;
    pauca_convolution A; /* without a mask */
    uint8_t *masks;      /* NULL, or one for each signal */
    int64_t missing;     /* points, over all signals */
} deconvolve_inputs;

typedef struct {
    int64_t index; /* in its signal's code: the filter times the points, plus the point */
    double value;
} code_entry;

typedef struct {
    const deconvolve_settings *settings;
    deconvolve_inputs inputs;
    code_entry *entries; /* the non-zeros of signal t are those from starts[t] to starts[t + 1] */
    int64_t *starts;
    pauca_report *reports;
    double *reconstruction; /* or NULL */
} deconvolve_result;

static inline const char *boundary_name(const deconvolve_inputs *inputs)
{
    return inputs->A.boundary == PAUCA_ZERO ? "zero" : "circular";
}

/* As settings_parse. */
exit_status deconvolve_parse(deconvolve_settings *settings, int argc, char **argv);

/* Given zeros. Call inputs_destroy whatever this returns. */
exit_status inputs_load(deconvolve_inputs *inputs, const deconvolve_settings *settings);
void inputs_destroy(deconvolve_inputs *inputs);

/* In the format of the path's ending, or as CSV. */
exit_status write_reconstruction(const char *path, const deconvolve_result *result);

/* For output_write, with a deconvolve_result. */
void print_codes(FILE *out, const void *content);
void print_deconvolution_json(FILE *out, const void *content);

#endif
