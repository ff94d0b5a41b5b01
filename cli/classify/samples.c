/* Reads the test samples, taking from the training file what each column is. */
#include <inttypes.h>

#include "base/memory.h"
#include "classify/classify.h"
#include "namesakes.h"

static void mention_extra_columns(const table *file, const table *training)
{
    int64_t count = 0, first = 0;
    for (int64_t column = file->layout.columns - 1; column >= file->row_name_columns; column--) {
        if (file->roles[column] == ROLE_IGNORED &&
            table_find(training, file->columns[column].name) < 0) {
            count++;
            first = column;
        }
    }
    if (count > 0)
        note("left out %" PRId64 " column%s of %s that %s lacks: %s%s", count, plural(count),
             file->input.name, training->input.name, text_excerpt(file->columns[first].name).text,
             count > 1 ? ", ..." : "");
}

static exit_status assign_by_name(table *file, const dataset *training, int64_t *places)
{
    for (int64_t column = 0; column < file->layout.columns; column++)
        if (file->roles[column] == ROLE_MATRIX)
            file->roles[column] = ROLE_IGNORED;
    int64_t target = table_find(file, training->target_name);
    if (target >= 0)
        file->roles[target] = ROLE_LABELS;
    /* A feature has the better claim to a name that is the target's only in another letter case. */
    for (int64_t j = 0; j < training->X.cols; j++) {
        int64_t column = table_find(file, training->names[j]);
        if (column >= 0)
            file->roles[column] = ROLE_MATRIX;
    }

    find_namesakes(file, training, places);
    for (int64_t j = 0; j < training->X.cols; j++)
        if (places[j] < 0)
            return data_error("%s, line %" PRId64 ": there is no column %s, which %s has; add it, "
                              "or leave it out with --ignore",
                              file->input.name,
                              source_line(&file->input, file->layout.header.begin),
                              text_excerpt(training->names[j]).text, training->file.input.name);
    mention_extra_columns(file, &training->file);
    return STATUS_OK;
}

static int64_t count_data_columns(const table *file)
{
    int64_t count = 0;
    for (int64_t column = file->row_name_columns; column < file->layout.columns; column++)
        count += file->roles[column] != ROLE_EMPTY;
    return count;
}

/* The file has all the training's columns, all but the target, or the features alone. */
static exit_status assign_by_position(table *file, const table *training)
{
    int64_t count = count_data_columns(file), all = count_data_columns(training);
    if (count == training->matrix_columns)
        return STATUS_OK;
    if (count != all && count != all - 1)
        return data_error("%s has %" PRId64 " columns, but needs the %" PRId64 " of %s, with or "
                          "without the target; only files that both have a header pair by name",
                          file->input.name, count, all, training->input.name);

    int64_t column = 0;
    for (int64_t model = training->row_name_columns; model < training->layout.columns; model++) {
        column_role role = training->roles[model];
        if (role == ROLE_EMPTY || (role == ROLE_LABELS && count < all))
            continue;
        while (file->roles[column] != ROLE_MATRIX)
            column++;
        file->roles[column++] = (unsigned char)role;
    }
    return STATUS_OK;
}

/* Without the target's name, a header of numbers, such as wavelengths, reads as a row. */
static exit_status check_first_row(const table *file, const dataset *training)
{
    if (table_has_header(file) || !table_has_header(&training->file) ||
        file->options.header.mode != HEADER_DETECT)
        return STATUS_OK;
    span body = file->layout.body;
    char separator = file->layout.separator;
    for (field_cursor cursor = fields_of(take_record(&body, separator), separator); cursor.more;) {
        span name = take_field(&cursor).text;
        if (span_length(name) > 0 && table_find(&training->file, name) < 0)
            return STATUS_OK;
    }
    return data_error("%s, line %" PRId64 ": the row holds the column names of %s; give --header",
                      file->input.name, source_line(&file->input, file->layout.body.begin),
                      training->file.input.name);
}

static exit_status read_by_name(table *file, const dataset *training)
{
    int64_t *places = allocate(training->X.cols, sizeof *places);
    exit_status status = assign_by_name(file, training, places);
    if (!status)
        status = table_read(file);
    if (!status)
        reorder_columns(file, places);
    free(places);
    return status;
}

static exit_status read_by_position(table *file, const dataset *training)
{
    if (check_first_row(file, training) || assign_by_position(file, &training->file))
        return STATUS_BAD_DATA;
    return table_read(file);
}

exit_status load_samples(dataset *test, const char *path, const dataset *training)
{
    *test = (dataset){0};
    table *file = &test->file;
    exit_status status = table_open(file, path, &training->file.options);
    if (!status && table_has_header(file) && table_has_header(&training->file))
        status = read_by_name(file, training);
    else if (!status)
        status = read_by_position(file, training);
    if (status)
        return status;

    test->X = table_matrix(file);
    for (int64_t column = 0; column < file->layout.columns; column++)
        if (file->roles[column] == ROLE_LABELS)
            labels_code(&test->labels, file->columns[column].labels, file->rows);
    table_release_text(file);
    return STATUS_OK;
}
