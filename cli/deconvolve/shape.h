/* The shapes of signals and filters, and how arrays of a shape lie in a file. */
#ifndef PAUCA_CLI_SHAPE_H
#define PAUCA_CLI_SHAPE_H

#include "dataset.h"

typedef struct {
    int dims; /* 0 if none was given */
    int64_t sizes[PAUCA_MOST_DIMS];
} shape;

/* Reads text such as 64x48 or 64,48, with no size below least. Returns false if it is not so. */
bool shape_parse(const char *text, int64_t least, shape *result);

int64_t shape_points(shape form);

typedef struct {
    char text[80];
} shape_text;
shape_text shape_format(shape form);

/* The arrays of one file, one after another. */
typedef struct {
    dataset data;
    double *values;
    shape form;
    int64_t count;
    bool in_columns; /* the file has them so, and the values have been transposed */
} array_stack;

/* Call dataset_destroy on its data whatever this returns. */
exit_status stack_load(array_stack *stack, const dataset_request *request);

/* Finds arrays of the shape in the loaded data. The option is the one that sets the shape. */
exit_status stack_arrange(array_stack *stack, shape form, const char *option);

#endif
