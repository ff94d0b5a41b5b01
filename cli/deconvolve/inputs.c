/* From the files to signals, filters and masks, with the shapes that the user left unsaid. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "convert/write.h"
#include "deconvolve/deconvolve.h"

static bool is_vector(const dataset *data)
{
    return data->X.rows == 1 || data->X.cols == 1;
}

/* Arrays in one dimension are rows. But more of them than each has values are likely columns. */
static exit_status infer_length(const dataset *data, const char *noun, const char *option,
                                shape *form)
{
    int64_t rows = data->X.rows, columns = data->X.cols;
    *form = (shape){1, {is_vector(data) ? rows * columns : columns}};
    if (is_vector(data) || rows <= columns)
        return STATUS_OK;
    return usage_error("cannot tell whether %s has a %s in each row or in each column; give %s "
                       "%" PRId64 " for rows, or %s %" PRId64 " for columns",
                       data->file.input.name, noun, option, columns, option, rows);
}

/* The file is the image, unless its rows could be flattened square images. */
static exit_status infer_image(const dataset *data, shape filter, shape *form)
{
    int64_t rows = data->X.rows, columns = data->X.cols, side = llround(sqrt((double)columns));
    *form = (shape){2, {rows, columns}};
    if (is_vector(data))
        return usage_error("%s is a single row or column, so --filter-shape %s needs --shape too",
                           data->file.input.name, shape_format(filter).text);
    if (rows == columns || side * side != columns || side < filter.sizes[0] ||
        side < filter.sizes[1])
        return STATUS_OK;
    return usage_error("cannot tell whether %s is one image or has one in each row; give --shape "
                       "%s for one, or the shape of each, such as --shape %s",
                       data->file.input.name, shape_format(*form).text,
                       shape_format((shape){2, {side, side}}).text);
}

static exit_status ask_for_filter_shape(const dataset *signals, const dataset *filters)
{
    return usage_error("cannot tell whether %s, with %" PRId64 " rows of %" PRId64 " values, is an "
                       "image or several signals; give --filter-shape, such as %s for an image or "
                       "%" PRId64 " for signals, or leave out columns with --ignore",
                       signals->file.input.name, signals->X.rows, signals->X.cols,
                       shape_format((shape){2, {filters->X.rows, filters->X.cols}}).text,
                       filters->X.cols == 1 ? filters->X.rows : filters->X.cols);
}

static bool is_image(const dataset *data)
{
    return data->file.format == &PNG_FORMAT;
}

/* Beside an image, a matrix is one filter, unless its rows could be flattened square ones. */
static bool is_one_kernel(const dataset *signals, const dataset *filters)
{
    int64_t columns = filters->X.cols, side = llround(sqrt((double)columns));
    return !is_vector(filters) &&
           (is_image(filters) ||
            (is_image(signals) && (filters->X.rows == columns || side * side != columns)));
}

/* The axes of each grid, in an array that has more than two. */
static shape grid_axes(const dataset *data, int dims)
{
    const array *stack = &data->file.values;
    shape form = {dims};
    bool come_first = data->file.format == &MATLAB_FORMAT && stack_counts_along_last(stack);
    memcpy(form.sizes, stack->shape + (come_first ? 0 : stack->dims - dims),
           (size_t)dims * sizeof *form.sizes);
    return form;
}

/* Some files say what shape their arrays have. A shape that they leave open has no dimensions. */
static void take_known_shapes(const dataset *signals, const dataset *filters, shape *signal,
                              shape *filter)
{
    int filter_axes = filters->file.values.dims, signal_axes = signals->file.values.dims;
    if (filter->dims == 0 && signal->dims == 0 && filter_axes > 2)
        *filter = grid_axes(filters, filter_axes - 1);
    else if (filter->dims == 0 && signal->dims == 0 && is_one_kernel(signals, filters))
        *filter = (shape){2, {filters->X.rows, filters->X.cols}};
    if (signal->dims == 0 && filter->dims > 0 && signal_axes > 2)
        *signal = grid_axes(signals, filter->dims);
    else if (signal->dims == 0 && filter->dims == 2 && is_image(signals))
        *signal = (shape){2, {signals->X.rows, signals->X.cols}};
}

static exit_status arrange(deconvolve_inputs *inputs, const deconvolve_settings *settings)
{
    const dataset *signals = &inputs->signals.data, *filters = &inputs->filters.data;
    shape signal = settings->signal_shape, filter = settings->filter_shape;
    take_known_shapes(signals, filters, &signal, &filter);
    if (signal.dims == 0 && filter.dims == PAUCA_MOST_DIMS)
        return usage_error("filters of size %s need the --shape of the signals",
                           shape_format(filter).text);
    if (signal.dims == 0 && filter.dims == 0 && !is_vector(signals))
        return ask_for_filter_shape(signals, filters);
    exit_status status = STATUS_OK;
    if (filter.dims == 0)
        status = infer_length(filters, "filter", "--filter-shape", &filter);
    if (!status && signal.dims == 0)
        status = filter.dims == 1 ? infer_length(signals, "signal", "--shape", &signal)
                                  : infer_image(signals, filter, &signal);
    if (!status)
        status = stack_arrange(&inputs->signals, signal, "--shape");
    return status ? status : stack_arrange(&inputs->filters, filter, "--filter-shape");
}

static exit_status describe_bank(deconvolve_inputs *inputs, const deconvolve_settings *settings)
{
    const array_stack *signals = &inputs->signals, *filters = &inputs->filters;
    pauca_convolution *A = &inputs->A;
    if (settings->origin.dims > 1 && settings->origin.dims != filters->form.dims)
        return usage_error(
            "--origin must have one index, or one for each axis of the filters, of size %s",
            shape_format(filters->form).text);
    pauca_convolution_init(A);
    A->dims = signals->form.dims;
    A->filter_count = filters->count;
    A->filters = filters->values;
    A->boundary = (pauca_boundary)settings->boundary;
    for (int axis = 0; axis < A->dims; axis++) {
        int64_t size = A->filter_shape[axis] = filters->form.sizes[axis];
        A->shape[axis] = signals->form.sizes[axis];
        A->origin[axis] = settings->centred
                              ? size / 2
                              : settings->origin.sizes[settings->origin.dims > 1 ? axis : 0];
        if (size > A->shape[axis])
            return data_error("the filters in %s, of size %s, are larger than the signals in %s, "
                              "of size %s",
                              filters->data.file.input.name, shape_format(filters->form).text,
                              signals->data.file.input.name, shape_format(signals->form).text);
        if (A->origin[axis] >= size)
            return usage_error("--origin %" PRId64 " lies outside filters of size %s; it counts "
                               "from 0",
                               A->origin[axis], shape_format(filters->form).text);
    }
    return STATUS_OK;
}

/* An image's mask may hold 0 and 255. More values than two would be weights. */
static exit_status check_mask(const array_stack *mask, const array_stack *signals)
{
    const char *name = mask->data.file.input.name;
    if (mask->count != 1 && mask->count != signals->count)
        return data_error("%s has %" PRId64 " masks for %" PRId64 " signal%s; give one for all, or "
                          "one for each",
                          name, mask->count, signals->count, plural(signals->count));
    const double *values = mask->values;
    double present = 0;
    for (int64_t k = 0; k < mask->data.X.rows * mask->data.X.cols; k++) {
        if (values[k] != 0 && present != 0 && values[k] != present)
            return data_error("%s holds both %g and %g, but a mask has 0 where a value is missing, "
                              "and one other number elsewhere",
                              name, present, values[k]);
        present = values[k] != 0 ? values[k] : present;
    }
    return present != 0 ? STATUS_OK : data_error("%s is all 0, so every value is missing", name);
}

/* A point is missing if the mask, which may be absent, or its NaN says so. */
static void make_masks(deconvolve_inputs *inputs, const array_stack *mask)
{
    const double *signals = inputs->signals.values, *given = mask->values;
    int64_t points = shape_points(inputs->signals.form);
    uint8_t *present = inputs->masks = allocate(inputs->signals.count, (size_t)points);
    for (int64_t t = 0, k = 0; t < inputs->signals.count; t++) {
        for (int64_t i = 0; i < points; i++, k++) {
            present[k] = !isnan(signals[k]) && (!given || given[mask->count > 1 ? k : i] != 0);
            inputs->missing += !present[k];
        }
    }
    if (inputs->missing == 0) { /* some solvers are quicker without */
        free(inputs->masks);
        inputs->masks = NULL;
    }
}

static exit_status load_masks(deconvolve_inputs *inputs, const deconvolve_settings *settings)
{
    array_stack mask = {0};
    bool failed = settings->mask.path &&
                  (stack_load(&mask, &settings->mask) ||
                   stack_arrange(&mask, inputs->signals.form, "a mask for signals of size") ||
                   check_mask(&mask, &inputs->signals));
    if (!failed)
        make_masks(inputs, &mask);
    dataset_destroy(&mask.data);
    return failed ? STATUS_BAD_DATA : STATUS_OK;
}

exit_status inputs_load(deconvolve_inputs *inputs, const deconvolve_settings *settings)
{
    exit_status status = stack_load(&inputs->filters, &settings->filters);
    if (!status)
        status = stack_load(&inputs->signals, &settings->common.data);
    const char *sum = settings->reconstruction;
    if (!status && sum && format_of_path(sum) == WRITE_PNG && !is_image(&inputs->signals.data))
        status =
            usage_error("--reconstruction can be PNG only if the signal is, since the range of "
                        "its grey levels must be known");
    if (!status)
        status = arrange(inputs, settings);
    if (!status)
        status = describe_bank(inputs, settings);
    return status ? status : load_masks(inputs, settings);
}

void inputs_destroy(deconvolve_inputs *inputs)
{
    free(inputs->masks);
    dataset_destroy(&inputs->signals.data);
    dataset_destroy(&inputs->filters.data);
}
