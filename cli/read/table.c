/* Opens a file as delimited text or as an array, and closes it. */
#include "read/table.h"

#include "base/memory.h"
#include "read/delimited/kinds.h"
#include "read/delimited/transposition.h"
#include "read/limits.h"

static exit_status make_columns(table *data, int64_t width)
{
    if (check_columns(data->input.name, width))
        return STATUS_BAD_DATA;
    data->width = width;
    data->names = allocate(width, sizeof *data->names);
    data->columns = allocate(width, sizeof *data->columns);
    data->roles = allocate(width, sizeof *data->roles);
    return table_name_columns(data);
}

static void free_columns(table *data)
{
    for (int64_t column = 0; column < data->width; column++) {
        if (data->columns[column].labels)
            labels_destroy(data->columns[column].labels);
        free(data->columns[column].labels);
        free(data->columns[column].numbers);
    }
    text_index_destroy(&data->name_index);
    free(data->name_storage);
    free(data->roles);
    free(data->columns);
    free(data->names);
}

/* In text, FILE:VARIABLE is one column. */
static exit_status pick_column(table *data, span name)
{
    int64_t picked = table_find(data, name);
    if (picked < 0)
        return table_not_found(data, "FILE:COLUMN", name);
    for (int64_t column = 0; column < data->width; column++)
        if (data->roles[column] == ROLE_MATRIX)
            data->roles[column] = ROLE_IGNORED;
    data->roles[picked] = ROLE_MATRIX;
    return STATUS_OK;
}

static exit_status open_text(table *data)
{
    table_options options = data->options;
    const char *picked = data->input.variable;
    options.header.known_name = picked ? picked : options.header.known_name;
    char separator = '\0';
    if ((options.transpose && transpose_text(&data->input, &options, &separator)) ||
        layout_detect(&data->layout, &data->input, &options, separator) ||
        make_columns(data, data->layout.columns))
        return STATUS_BAD_DATA;
    /* Skipping an empty cell that is a whole row would shift all the rest. */
    if (data->width == 1 && options.gaps == GAPS_SKIPPED)
        data->options.gaps = GAPS_COUNTED;
    if (!options.array)
        find_identifiers(data);
    return picked ? pick_column(data, span_of(picked)) : STATUS_OK;
}

static exit_status open_array(table *data, const source *input)
{
    const table_options *options = &data->options;
    array_request request = {input, data->variable, data->input.name,
                             options->array || options->flattens, -1};
    if (options->counts_from_zero || options->counts_from_one)
        request.first_index = options->counts_from_one;
    array *values = &data->values;
    if (data->format->read(&request, values))
        return STATUS_BAD_DATA;
    if (options->flattens && values->dims > 2 && data->format == &MATLAB_FORMAT &&
        stack_counts_along_last(values))
        stack_rotate(values);
    if (options->flattens &&
        (values->dims == 1 || values->dims > 2 || data->format == &PNG_FORMAT)) {
        int64_t rows = values->dims > 2 ? values->shape[0] : 1;
        int64_t length = values->X.rows * values->X.cols / rows;
        values->X = pauca_dense(rows, length, PAUCA_ROW_MAJOR, values->X.type, values->X.values);
        values->X.stride = length;
    }
    if (options->transpose || (options->vector && values->X.rows == 1)) {
        if (values->dims > 2)
            return usage_error("--transpose needs a matrix, but %s has %d dimensions", request.name,
                               values->dims);
        if (check_columns(request.name, values->X.rows))
            return STATUS_BAD_DATA;
        array_transpose(values);
    }
    return make_columns(data, values->X.cols);
}

exit_status table_open(table *data, const char *operand, const table_options *options)
{
    *data = (table){.options = *options, .guessed_names = -1, .name_column = -1};
    if (source_open(&data->input, operand))
        return STATUS_BAD_DATA;
    data->format = format_of(data->input.bytes);
    exit_status status = STATUS_OK;
    if (options->encoding && (!data->format || data->format->is_text)) {
        status = source_decode(&data->input, options->encoding);
        data->format = format_of(data->input.bytes);
    }
    if (status || !data->format)
        return status ? status : open_text(data);
    if (data->format->list && data->format->list(&data->input, &data->variables))
        return STATUS_BAD_DATA;
    status =
        choose_variable(&data->input, &data->variables, options->usual_variable, &data->variable);
    return status ? status : open_array(data, &data->input);
}

exit_status table_open_variable(table *data, const table *file, const char *variable,
                                const table_options *options)
{
    /* The name lies where the path would, and so is freed with it. */
    const char *path = file->input.variable ? file->input.file : file->input.name;
    char *name = allocate((int64_t)(strlen(path) + strlen(variable) + 2), 1);
    stpcpy(stpcpy(stpcpy(name, path), ":"), variable);
    *data = (table){{name, name},        *options,         file->format, .variable = variable,
                    .guessed_names = -1, .name_column = -1};
    return open_array(data, &file->input);
}

exit_status table_set_width(table *data, int64_t width)
{
    if (check_columns(data->input.name, width))
        return STATUS_BAD_DATA;
    const pauca_matrix *X = &data->values.X;
    const int64_t *starts = X->starts, *rows = X->indices;
    entry_list list = {0};
    for (int64_t column = 0; column < width && column < X->cols; column++)
        for (int64_t k = starts[column]; k < starts[column + 1]; k++)
            entries_add(&list, rows[k], column, element_at(X, k));
    array_replace(&data->values, array_sparse(X->rows, width, &list, 1));
    free_columns(data);
    return make_columns(data, width);
}

exit_status table_read(table *data)
{
    return data->format ? table_read_array(data) : table_read_text(data);
}

void table_release_bytes(table *data)
{
    if (data->values.block)
        source_replace(&data->input, NULL, 0);
}

void table_close(table *data)
{
    free_columns(data);
    free(data->run_ends);
    free(data->slot_columns);
    array_destroy(&data->values);
    variables_destroy(&data->variables);
    source_close(&data->input);
}
