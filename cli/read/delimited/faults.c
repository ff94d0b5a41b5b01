/* The messages for rows that cannot be read. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "read/delimited/row.h"
#include "read/limits.h"

static const char *const MARK_NAMES[] = {[MARK_POINT] = "point", [MARK_COMMA] = "comma"};

typedef struct {
    int64_t fields, width, numbers; /* width counts up to the last field that is not empty */
    bool runaway;
} record_shape;

static record_shape shape_of(span record, char separator)
{
    record_shape shape = {0};
    for (field_cursor cursor = fields_of(record, separator); cursor.more;) {
        field cell = take_field(&cursor);
        shape.fields++;
        if (span_length(cell.text) > 0)
            shape.width = shape.fields;
        shape.numbers += cell_read(cell.text).kind == CELL_NUMBER;
        shape.runaway |= cell.runaway;
    }
    return shape;
}

static exit_status report_text(const table *data, cell_position cell, record_shape shape)
{
    table_place place = table_locate(data, cell.text.begin, cell.column);
    excerpt text = text_excerpt(cell.text);
    const char *ignore = data->options.ignore_option;
    if (cell_has_grouped_digits(cell.text))
        return data_error("%s: %s is not a number; save numbers without thousands separators",
                          place.text, text.text);
    if (data->columns[cell.column].textual)
        return data_error(
            "%s: %s is not a number; the column holds text, so code it as numbers%s%s", place.text,
            text.text, ignore ? " or leave it out with " : "", ignore ? ignore : "");
    if (shape.numbers == 0)
        return data_error("%s: %s is not a number, nor is anything on this line; remove it if it "
                          "holds units, notes or a second header",
                          place.text, text.text);
    if (cell_is_dressed_number(cell.text))
        return data_error("%s: %s is not a number; save real numbers, in the digits 0 to 9, with e "
                          "for an exponent and without units or symbols",
                          place.text, text.text);
    bool may_be_labels = data->roles[cell.column] == ROLE_MATRIX && !data->options.numbers_only;
    return data_error("%s: %s is not a number%s", place.text, text.text,
                      may_be_labels ? ", unlike others in its column; correct it, or if all are "
                                      "labels, name the column with --categorical"
                                    : "");
}

static exit_status report_fault(const table *data, const row_findings *findings)
{
    if (findings->fault == FAULT_COMMENT)
        return data_error("%s, %s: cannot tell whether %s is a comment or a row; remove it, or put "
                          "its first cell in quotes",
                          data->input.name,
                          source_line(&data->input, findings->last_record.begin).text,
                          text_excerpt(findings->last_record).text);
    /* The wrong number of fields explains a bad cell better than the cell does. */
    span record = findings->last_record;
    record_shape shape = shape_of(record, data->layout.separator);
    int64_t columns = data->width;
    bool ragged = shape.fields < columns || shape.width > columns;
    if (findings->fault == FAULT_RAGGED || (ragged && !shape.runaway)) {
        int64_t fields = shape.width > columns ? shape.width : shape.fields;
        return data_error("%s, %s: the row has %" PRId64 " field%s, but the table "
                          "has %" PRId64 " columns: %s",
                          data->input.name, source_line(&data->input, record.begin).text, fields,
                          plural(fields), columns, text_excerpt(record).text);
    }

    cell_position cell = findings->faulty_cell;
    table_place place = table_locate(data, cell.text.begin, cell.column);
    excerpt text = text_excerpt(cell.text);
    if (findings->fault == FAULT_RUNAWAY_QUOTE)
        return data_error("%s: a quote is not closed", place.text);
    if (!text_is_utf8(cell.text))
        return data_error("%s: %s is not UTF-8 text; " ENCODING_REMEDY, place.text, text.text);
    switch (findings->fault) {
    case FAULT_UNNAMED_VALUE:
        return data_error("%s: the column has the value %s but no name", place.text, text.text);
    case FAULT_LONG_LABEL:
        return data_error("%s: the label %s is longer than the limit of %d bytes", place.text,
                          text.text, LONGEST_LABEL);
    case FAULT_INFINITE:
        return data_error("%s: %s is infinite, or too large for a double", place.text, text.text);
    case FAULT_NEGATIVE_WEIGHT:
        return data_error("%s: the weight %s is negative", place.text, text.text);
    default:
        return report_text(data, cell, shape);
    }
}

/* Every number was read with its mark as the decimal one. That is right only if the file keeps to
 * one mark, and that mark cannot be a thousands separator. */
static exit_status check_marks(const table *data, const mark_use marks[MARK_NONE])
{
    for (decimal_mark mark = MARK_POINT; mark < MARK_NONE; mark++) {
        decimal_mark other = mark == MARK_POINT ? MARK_COMMA : MARK_POINT;
        cell_position cell = marks[mark].first, rival = marks[other].first;
        if (!cell.text.begin || mark == data->options.decimal)
            continue;
        if (other == data->options.decimal)
            return data_error("%s: %s has a %s, but --decimal is %s; save numbers without "
                              "thousands separators",
                              table_locate(data, cell.text.begin, cell.column).text,
                              text_excerpt(cell.text).text, MARK_NAMES[mark], MARK_NAMES[other]);
        if (rival.text.begin && rival.text.begin < cell.text.begin)
            return data_error("%s: %s has a %s, but %s on %s has a %s; save numbers "
                              "with one decimal mark and without thousands separators",
                              table_locate(data, cell.text.begin, cell.column).text,
                              text_excerpt(cell.text).text, MARK_NAMES[mark],
                              text_excerpt(rival.text).text,
                              source_line(&data->input, rival.text.begin).text, MARK_NAMES[other]);
        if (!rival.text.begin && !marks[mark].settled)
            return data_error("%s: %s is ambiguous, since the %s may separate decimals or "
                              "thousands; use --decimal %s, or save numbers without thousands "
                              "separators",
                              table_locate(data, cell.text.begin, cell.column).text,
                              text_excerpt(cell.text).text, MARK_NAMES[mark], MARK_NAMES[mark]);
    }
    return STATUS_OK;
}

static bool mark_slot(void *user, int64_t row, int64_t slot, double value)
{
    (void)row, (void)value;
    return ((bool *)user)[slot] = true;
}

static name_list columns_with_missing_values(const table *data)
{
    const pauca_matrix *X = &data->values.X;
    bool *marked = allocate(X->cols, sizeof *marked);
    matrix_visit(X, CELLS_NOT_FINITE, mark_slot, marked);
    name_list names = {0};
    for (int64_t column = 0, slot = 0; column < data->width; column++) {
        const double *numbers = data->columns[column].numbers;
        bool found = role_in_matrix(data->roles[column]) && marked[slot++];
        for (int64_t row = 0; numbers && row < X->rows; row++)
            found |= isnan(numbers[row]) != 0;
        if (found)
            name_list_add(&names, data->names[column]);
    }
    free(marked);
    return names;
}

static exit_status report_missing(const table *data, const row_findings *findings)
{
    cell_position cell = findings->first_missing;
    const char *remedy = data->options.missing_remedy;
    char others[sizeof(name_list) + 64] = "";
    if (findings->missing > 1)
        snprintf(others, sizeof others, ", the first of %" PRId64 " in %s", findings->missing,
                 columns_with_missing_values(data).text);
    bool may_be_label = data->roles[cell.column] == ROLE_LEVELS && span_length(cell.text) > 0;
    return data_error("%s: missing value (%s)%s; fill %s in%s%s%s%s",
                      table_locate(data, cell.text.begin, cell.column).text,
                      span_length(cell.text) ? text_excerpt(cell.text).text : "the cell is empty",
                      others, *others ? "them" : "it", remedy ? ", or " : "", remedy ? remedy : "",
                      may_be_label ? "; quotes would make it a label" : "",
                      data->options.ignore_option && remedy &&
                              findings->missing >= data->values.X.rows
                          ? "; --ignore leaves out an empty column"
                          : "");
}

exit_status findings_report(const table *data, const row_findings *findings)
{
    if (findings->fault)
        return report_fault(data, findings);
    if (check_marks(data, findings->marks) || check_totals(data, findings->last_record))
        return STATUS_BAD_DATA;
    bool refused = findings->missing > 0 && data->options.missing == MISSING_ERROR;
    return refused ? report_missing(data, findings) : STATUS_OK;
}
