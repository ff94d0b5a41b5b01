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

/* The arrays of one file, one after another in its matrix. */
typedef struct {
    dataset data;
    shape form;
    int64_t count;
    bool in_columns; /* the file has them so, and its matrix has been transposed */
} array_stack;

/* Finds arrays of the shape in the loaded data. The option is the one that sets the shape. */
exit_status stack_arrange(array_stack *stack, shape form, const char *option);

/* Where the cell in a row and column of the file lies among the arrays. */
static inline int64_t stack_index(const array_stack *stack, int64_t row, int64_t column)
{
    const pauca_matrix *cells = &stack->data.X;
    return stack->in_columns ? column * cells->rows + row : row * cells->cols + column;
}

#endif
