#include "deconvolve/shape.h"

#include <inttypes.h>

#include "base/memory.h"

bool shape_parse(const char *text, int64_t least, shape *result)
{
    const double most_points = 1e18;
    double points = 1;
    *result = (shape){0};
    for (char *end; result->dims < PAUCA_MOST_DIMS; text = end + 1) {
        int64_t size = result->sizes[result->dims++] = strtoll(text, &end, 10);
        points *= (double)size;
        if (end == text || size < least || points > most_points)
            return false;
        end += strspn(end, " ");
        if (!*end || !strchr("xX,", *end))
            return !*end;
    }
    return false;
}

int64_t shape_points(shape form)
{
    int64_t points = 1;
    for (int axis = 0; axis < form.dims; axis++)
        points *= form.sizes[axis];
    return points;
}

shape_text shape_format(shape form)
{
    shape_text shown = {""};
    for (int axis = 0, used = 0; axis < form.dims; axis++)
        used += snprintf(shown.text + used, sizeof shown.text - (size_t)used, "%s%" PRId64,
                         axis > 0 ? "x" : "", form.sizes[axis]);
    return shown;
}

exit_status stack_load(array_stack *stack, const dataset_request *request)
{
    exit_status status = dataset_load(&stack->data, request);
    if (status)
        return status;
    stack->values = dataset_make_doubles(&stack->data);
    if (!stack->values)
        return STATUS_BAD_DATA;
    return request->reading.missing == MISSING_KEEP ? STATUS_OK
                                                    : dataset_find_bad_value(&stack->data);
}

static exit_status transpose(array_stack *stack)
{
    table *file = &stack->data.file;
    array_transpose(&file->values);
    if (array_make_doubles(&file->values, file->input.name))
        return STATUS_BAD_DATA;
    stack->in_columns = true;
    stack->values = file->values.block;
    stack->data.X = matrix_transposed(&file->values.X);
    return STATUS_OK;
}

exit_status stack_arrange(array_stack *stack, shape form, const char *option)
{
    array *file = &stack->data.file.values;
    if (stack->data.file.format == &MATLAB_FORMAT && form.dims > 1 && file->dims == form.dims + 1 &&
        file->X.cols == file->shape[form.dims] &&
        memcmp(file->shape, form.sizes, (size_t)form.dims * sizeof *form.sizes) == 0) {
        stack_rotate(file);
        stack->data.X = file->X;
        stack->values = file->block;
    }
    int64_t rows = stack->data.X.rows, columns = stack->data.X.cols, points = shape_points(form);
    int64_t width = form.sizes[form.dims - 1];
    stack->form = form;
    stack->count = rows * columns / points;
    if (columns == points || (columns == width && rows * columns % points == 0) ||
        (columns == 1 && rows == points))
        return STATUS_OK;
    if (form.dims == 1 && rows == points)
        return transpose(stack);

    char other_way[96] = "in each column";
    if (form.dims > 1)
        snprintf(other_way, sizeof other_way, "grids of %" PRId64 " rows of %" PRId64,
                 points / width, width);
    return data_error("%s has %" PRId64 " row%s of %" PRId64 " value%s, but %s %s needs %" PRId64
                      " in each row, or %s",
                      stack->data.file.input.name, rows, plural(rows), columns, plural(columns),
                      option, shape_format(form).text, points, other_way);
}
