#include "read/delimited/label_cells.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "read/delimited/kinds.h"
#include "read/limits.h"
#include "read/lookalikes.h"

/* From the top: the offset in the file, 15 bits of length, and whether it is quoted. */
typedef union {
    uint64_t bits;
    double slot;
} reference;

double label_reference(const table *data, field cell)
{
    uint64_t offset = (uint64_t)(cell.text.begin - data->input.bytes.begin);
    return (reference){offset << 16 | span_length(cell.text) << 1 | cell.quoted}.slot;
}

static field referenced_cell(const table *data, double slot)
{
    uint64_t bits = (reference){.slot = slot}.bits;
    const char *begin = data->input.bytes.begin + (bits >> 16);
    return (field){{begin, begin + (bits >> 1 & LONGEST_LABEL)}, bits & 1};
}

typedef struct {
    int64_t column;
    code_column cells;
    bool closed;
    span first; /* its first label, where the file has it */
    int64_t filled;
} label_column;

static exit_status refuse_identifiers(const table *data, const label_column *coding)
{
    return data_error("%s: the column holds text that seldom repeats, such as %s; leave out "
                      "identifiers and dates with %s, or give --categorical to make an indicator "
                      "of each label",
                      table_locate(data, coding->first.begin, coding->column).text,
                      text_excerpt(coding->first).text, data->options.ignore_option);
}

/* Nobody said that the column holds labels, so it must go on looking like it. */
static exit_status check_new_label(const table *data, const label_column *coding, span text)
{
    const coded_labels *labels = data->columns[coding->column].labels;
    bool is_target = data->roles[coding->column] == ROLE_LABELS;
    if (is_target && labels->count == 2)
        return data_error("%s: %s is a third label, after %s and %s; the target must hold plain "
                          "numbers, or two classes (pauca fda and classify take more)",
                          table_locate(data, text.begin, coding->column).text,
                          text_excerpt(text).text, text_excerpt(labels->names[0]).text,
                          text_excerpt(labels->names[1]).text);
    if (!is_target && cell_read(text).kind == CELL_NUMBER)
        return data_error("%s: %s is a number, but the column starts with text, such as %s; if all "
                          "are labels, name the column with --categorical",
                          table_locate(data, text.begin, coding->column).text,
                          text_excerpt(text).text, text_excerpt(coding->first).text);
    return labels->count < MOST_GUESSED_LABELS ? STATUS_OK : refuse_identifiers(data, coding);
}

static exit_status code_cell(const table *data, label_column *coding, double *slot, char *buffer)
{
    const table_column *column = &data->columns[coding->column];
    field cell = referenced_cell(data, *slot);
    span label = cell.quoted ? field_unescape(cell, buffer) : cell.text;
    if (coding->filled++ == 0)
        coding->first = cell.text;
    *slot = (double)(coding->closed ? labels_match : labels_find)(column->labels, label);
    if (*slot >= 0)
        return STATUS_OK;
    if (coding->closed) {
        table_place place = table_locate(data, cell.text.begin, coding->column);
        return table_refuse_label(data, &place, coding->column, label);
    }
    if (column->textual && check_new_label(data, coding, cell.text))
        return STATUS_BAD_DATA;
    *slot = (double)labels_add(column->labels, label);
    return STATUS_OK;
}

static exit_status code_rows(const table *data, label_column *codings, int64_t count)
{
    enum { RELEASE_BYTES = 1 << 23 };
    char buffer[LONGEST_LABEL];
    const char *kept = data->input.bytes.begin;
    for (int64_t row = 0; row < data->values.X.rows; row++) {
        for (label_column *coding = codings; coding < codings + count; coding++) {
            double *slot = coding->cells.first + row * coding->cells.step;
            if (isnan(*slot))
                continue;
            const char *position = referenced_cell(data, *slot).text.begin;
            if (code_cell(data, coding, slot, buffer))
                return STATUS_BAD_DATA;
            if (position - kept > RELEASE_BYTES) {
                source_release(&data->input, (span){kept, position});
                kept = position;
            }
        }
    }
    return STATUS_OK;
}

#define LOOKALIKES                                                                                 \
    "%s: the labels %s and %s differ only in case, accents, spaces, the encoding of a letter or "  \
    "a "                                                                                           \
    "final point"

/* A slip of typing would silently make a level, or a class, of its own. */
static exit_status check_labels(const table *data, const label_column *coding)
{
    const table_column *column = &data->columns[coding->column];
    const coded_labels *labels = column->labels;
    bool is_guess = column->textual && data->roles[coding->column] == ROLE_LEVELS;
    if (is_guess && are_identifiers(labels->count, data->values.X.rows))
        return refuse_identifiers(data, coding);
    int64_t pair[2], row = 0;
    if (coding->closed || labels->count > MOST_GUESSED_LABELS || !find_lookalikes(labels, pair))
        return STATUS_OK;
    while (coding->cells.first[row * coding->cells.step] != (double)pair[1])
        row++;
    table_place place = table_locate_row(data, row, coding->column);
    excerpt first = text_excerpt(labels->names[pair[0]]),
            second = text_excerpt(labels->names[pair[1]]);
    if (is_guess)
        return data_error(
            LOOKALIKES "; spell them alike, or if they are two, name the column with --categorical",
            place.text, first.text, second.text);
    if (data->roles[coding->column] == ROLE_LABELS)
        warning(LOOKALIKES ", but are taken as two", place.text, first.text, second.text);
    return STATUS_OK;
}

exit_status code_label_cells(table *data)
{
    label_column *codings = allocate(data->width, sizeof *codings);
    int64_t count = 0, rows = data->values.X.rows;
    for (int64_t column = 0, slot = 0; column < data->width; column++) {
        column_role role = data->roles[column];
        table_column *entry = &data->columns[column];
        if (role == ROLE_LEVELS || role == ROLE_LABELS) {
            code_column cells = {entry->numbers, 1, NULL, rows};
            if (role == ROLE_LEVELS)
                cells = (code_column){(double *)data->values.block + slot, data->values.X.cols};
            codings[count++] = (label_column){column, cells, entry->labels != NULL};
            entry->labels = entry->labels ? entry->labels : allocate(1, sizeof *entry->labels);
        }
        slot += role_in_matrix(role);
    }
    exit_status status = count > 0 ? code_rows(data, codings, count) : STATUS_OK;
    for (int64_t k = 0; k < count && !status; k++)
        status = check_labels(data, &codings[k]);
    free(codings);
    return status;
}
