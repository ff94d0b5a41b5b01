/* The target, the weights and the groups. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "data/loading.h"

bool side_find_elsewhere(side_vector *side, const table *file, const char *name)
{
    side->variable = variables_find(&file->variables, name);
    side->operand = !side->variable && input_exists(name) ? name : NULL;
    return side->variable || side->operand;
}

static void take_column(side_vector *side, table *file, int64_t column, span name)
{
    table_column *taken = &file->columns[column];
    side->name = span_of_copy(name);
    side->values = taken->numbers;
    if (taken->labels)
        side->labels = *taken->labels;
    free(taken->labels);
    *taken = (table_column){taken->next_alike};
}

/* Sets *column to the only one. */
static exit_status find_vector(const table *other, const side_vector *side, int64_t *column)
{
    int64_t count = 0;
    for (int64_t k = 0; k < other->width; k++)
        if (other->roles[k] == ROLE_MATRIX && count++ == 0)
            *column = k;
    if (count == 1)
        return STATUS_OK;
    if (other->format)
        return data_error("%s: %s is %" PRId64 " x %" PRId64 ", but must be one row or column",
                          side->option, other->input.name, other->values.X.rows, other->width);
    return usage_error("%s: %s has %" PRId64 " columns; pick one, as in %s:%.*s", side->option,
                       other->input.name, count, other->input.name,
                       (int)span_length(other->names[other->width - 1]),
                       other->names[other->width - 1].begin);
}

/* In one column of words, only the count of rows shows that the first is a name. The same goes for
 * the name 0, which pandas gives, if the file of X has it too. */
static bool starts_with_name(const table *other, int64_t column, const table *file)
{
    span body = other->layout.body, record;
    int64_t count = 0, repeats = 0;
    if (other->format || table_has_header(other) || other->width != 1 || column != 0)
        return false;
    span first = text_trim(take_record(&(span){body.begin, body.end}, '\t'));
    while (body.begin < body.end) {
        record = text_trim(take_record(&body, '\t'));
        count += record_is_row(record, '\t', false);
        repeats += text_compare_caseless(record, first) == 0;
    }
    bool by_pandas =
        same_bytes(first, span_of("0")) && table_has_header(file) && table_find(file, first) >= 0;
    return count == file->values.X.rows + 1 &&
           (by_pandas || (repeats == 1 && cell_read(first).kind == CELL_TEXT));
}

static exit_status read_vector(table *other, side_vector *side, const table *file)
{
    int64_t column = 0, rows = file->values.X.rows;
    exit_status status = find_vector(other, side, &column);
    if (status)
        return status;
    if (starts_with_name(other, column, file))
        take_record(&other->layout.body, '\t');
    other->roles[column] = (unsigned char)side->role;
    if (table_read(other))
        return STATUS_BAD_DATA;
    int64_t length = other->values.X.rows, *order = NULL;
    if (pair_rows(file, other, &order))
        return STATUS_BAD_DATA;
    if (!order && length != rows)
        return data_error("%s: %s has %" PRId64 " value%s, but %s has %" PRId64 " row%s%s",
                          side->option, other->input.name, length, plural(length), file->input.name,
                          rows, plural(rows),
                          length == rows + 1 && !other->format && !table_has_header(other)
                              ? "; if its first line is a name, make that a word"
                          : length != file->width   ? ""
                          : file->options.transpose ? "; it may need no --transpose"
                                                    : "; if its columns are the samples, give "
                                                      "--transpose");
    take_column(side, other, column,
                table_has_header(other)
                    ? other->names[column]
                    : span_of(other->variable ? other->variable : side->operand));
    if (order) {
        double *given = side->values;
        side->values = allocate(rows, sizeof *side->values);
        for (int64_t row = 0; row < rows; row++)
            side->values[row] = order[row] < 0 ? NAN : given[order[row]];
        free(given);
    }
    free(order);
    return STATUS_OK;
}

static exit_status read_elsewhere(side_vector *side, const table *file, missing_policy missing)
{
    const table_options *given = &file->options;
    table_options options = {.header.options = "a line of one name above the values",
                             .encoding = given->encoding,
                             .missing = missing,
                             .missing_remedy = given->missing_remedy,
                             .decimal = given->decimal,
                             .usual_variable = "y",
                             .one_column = true,
                             .vector = true};
    if (side->variable && side->variable == file->variable)
        return usage_error("%s: %s is the matrix itself; pick another as FILE:VARIABLE",
                           side->option, text_excerpt(span_of(side->variable)).text);
    table other;
    exit_status status = side->variable
                             ? table_open_variable(&other, file, side->variable, &options)
                             : table_open(&other, side->operand, &options);
    if (!status)
        status = read_vector(&other, side, file);
    table_close(&other);
    return status;
}

exit_status read_with_sides(loading *job)
{
    table *file = &job->data->file;
    exit_status status = table_read(file);
    for (side_vector *side = job->sides; side < job->sides + SIDE_COUNT && !status; side++) {
        if (side->column >= 0)
            take_column(side, file, side->column, file->names[side->column]);
        else if (side->variable || side->operand)
            status = read_elsewhere(side, file, file->options.missing);
    }
    return status;
}

/* Leaves the side without its labels. */
static coded_labels take_labels(side_vector *side, int64_t rows)
{
    coded_labels labels = side->labels;
    side->labels = (coded_labels){0};
    labels.codes = allocate(rows, sizeof *labels.codes);
    for (int64_t row = 0; row < rows; row++)
        labels.codes[row] = (int64_t)side->values[row];
    return labels;
}

static exit_status describe_target(dataset *data, side_vector *target, int64_t rows)
{
    data->target_name = target->name;
    data->target_elsewhere = target->operand != NULL;
    target->name = (span){0};
    if (target->labels.count > 0)
        labels_sort(&target->labels, (code_column){target->values, 1, NULL, rows});
    if (target->role == ROLE_LABELS) {
        data->labels = take_labels(target, rows);
        return STATUS_OK;
    }
    const coded_labels *names = &data->class_names;
    data->class_names = target->labels;
    target->labels = (coded_labels){0};
    data->y = target->values;
    target->values = NULL;
    data->classes = classes_of_numbers(data->y, rows);
    if (names->count == 2)
        memcpy(data->classes.labels, names->names, sizeof data->classes.labels);
    else if (names->count > 0)
        return data_error("%s: %s is %s label of %s; the target must hold plain numbers, or two "
                          "classes",
                          data->file.input.name, text_excerpt(names->names[names->count - 1]).text,
                          names->count == 1 ? "the only" : "more than a second",
                          text_excerpt(data->target_name).text);
    return STATUS_OK;
}

static exit_status describe_weights(dataset *data, side_vector *weights, int64_t rows)
{
    data->weights = weights->values;
    weights->values = NULL;
    for (int64_t row = 0; row < rows; row++)
        if (data->weights[row] > 0)
            return STATUS_OK;
    return data_error("%s: every weight in the column %s is zero", data->file.input.name,
                      text_excerpt(weights->name).text);
}

/* Numbers the groups as they appear, so that the folds are as if dropped rows were never there. */
static void describe_groups(dataset *data, side_vector *groups, int64_t rows)
{
    data->groups.codes = allocate(rows, sizeof *data->groups.codes);
    for (int64_t row = 0; row < rows; row++)
        data->groups.codes[row] =
            labels_add(&data->groups, groups->labels.names[(int64_t)groups->values[row]]);
}

exit_status describe_sides(loading *job)
{
    dataset *data = job->data;
    side_vector *sides = job->sides;
    for (int k = 0; k < SIDE_COUNT; k++)
        for (int64_t row = 0; sides[k].values && data->kept_rows && row < job->rows; row++)
            sides[k].values[row] = sides[k].values[data->kept_rows[row]];
    if (sides[SIDE_GROUPS].values)
        describe_groups(data, &sides[SIDE_GROUPS], job->rows);
    if (sides[SIDE_TARGET].values && describe_target(data, &sides[SIDE_TARGET], job->rows))
        return STATUS_BAD_DATA;
    return sides[SIDE_WEIGHTS].values ? describe_weights(data, &sides[SIDE_WEIGHTS], job->rows)
                                      : STATUS_OK;
}
