/* Gives the columns of an array their roles. Only those outside the matrix, or of labels, are read.
 */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "read/table.h"

static exit_status check_cells(const table *data, int64_t column, code_column cells)
{
    for (int64_t row = 0; row < cells.count; row++) {
        double value = cells.first[row * cells.step];
        if (isinf(value) || (isnan(value) && data->options.missing == MISSING_ERROR))
            return table_refuse_value(data, row, column, value);
        if (value < 0 && data->roles[column] == ROLE_WEIGHTS)
            return data_error("%s: the weight %g is negative",
                              table_locate_row(data, row, column).text, value);
    }
    return STATUS_OK;
}

static exit_status code_cells(table *data, int64_t column, code_column cells)
{
    const coded_labels *texts = &data->values.labels;
    coded_labels *labels = data->columns[column].labels;
    bool closed = labels != NULL;
    if (!closed)
        labels = data->columns[column].labels = allocate(1, sizeof *labels);
    for (int64_t row = 0; row < cells.count; row++) {
        double *cell = cells.first + row * cells.step;
        if (isnan(*cell))
            continue;
        number_label digits = label_of_number(*cell);
        span label = texts->count > 0 ? texts->names[(int64_t)*cell] : span_of(digits.text);
        *cell = (double)(closed ? labels_match(labels, label) : labels_add(labels, label));
        if (*cell < 0) {
            table_place place = table_locate_row(data, row, column);
            return table_refuse_label(data, &place, column, label);
        }
    }
    return STATUS_OK;
}

static exit_status read_column(table *data, int64_t column)
{
    column_role role = data->roles[column];
    const pauca_matrix *X = &data->values.X;
    code_column cells = {.step = 1, .count = X->rows};
    if (role == ROLE_LEVELS) {
        if (array_make_doubles(&data->values, data->input.name))
            return STATUS_BAD_DATA;
        cells.first = (double *)data->values.block + column;
        cells.step = X->cols;
    } else {
        cells.first = data->columns[column].numbers = allocate(X->rows, sizeof *cells.first);
        matrix_column(X, column, cells.first);
    }
    if (check_cells(data, column, cells))
        return STATUS_BAD_DATA;
    return role == ROLE_LEVELS || role == ROLE_LABELS ? code_cells(data, column, cells) : STATUS_OK;
}

/* An array of texts is one column. */
static exit_status take_as_labels(table *data)
{
    unsigned char *role = data->roles;
    if (*role == ROLE_LEVELS || *role == ROLE_LABELS)
        return STATUS_OK;
    if (data->width > 1 || *role == ROLE_WEIGHTS || data->options.numbers_only)
        return data_error("%s holds text, such as %s, not numbers", data->input.name,
                          text_excerpt(data->values.labels.names[0]).text);
    *role = *role == ROLE_MATRIX ? ROLE_LEVELS : ROLE_LABELS;
    return STATUS_OK;
}

exit_status table_read_array(table *data)
{
    if (data->values.labels.count > 0 && take_as_labels(data))
        return STATUS_BAD_DATA;
    for (int64_t column = 0; column < data->width; column++) {
        column_role role = data->roles[column];
        if (role != ROLE_MATRIX && role != ROLE_IGNORED && read_column(data, column))
            return STATUS_BAD_DATA;
    }
    return STATUS_OK;
}
