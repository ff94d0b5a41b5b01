/* Says which sample each line of a result belongs to. */
#ifndef PAUCA_CLI_SAMPLES_H
#define PAUCA_CLI_SAMPLES_H

#include "dataset.h"
#include "read/delimited/walker.h"
#include "read/limits.h"

typedef struct {
    const dataset *data;
    bool named;    /* its rows have names that do more than count them */
    bool numbered; /* since some may have been dropped */
    cell_walker walker;
    char unescaped[LONGEST_LABEL];
} sample_list;

/* The dataset must be new data, or have been loaded with keeps_text. */
sample_list samples_of(const dataset *data);

/* Of a row of X. Rows must be asked for in order. It is valid until the next call. */
span sample_name(sample_list *samples, int64_t row);

/* These start a line of CSV with the columns `name` and `row`, where they apply. */
void samples_print_heading(FILE *out, const sample_list *samples);
void sample_print(FILE *out, sample_list *samples, int64_t row);

#endif
