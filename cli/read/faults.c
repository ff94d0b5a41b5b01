/* The messages for rows that cannot be read. */
#include <inttypes.h>

#include "read/row.h"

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
    if (cell_has_grouped_digits(cell.text))
        return data_error("%s: %s is not a number; save numbers without thousands separators",
                          place.text, text.text);
    if (!data->layout.numeric[cell.column] && data->roles[cell.column] == ROLE_MATRIX)
        return data_error("%s: %s is not a number; the column holds text, so code it as numbers or "
                          "leave it out with %s",
                          place.text, text.text, data->options.ignore_option);
    if (shape.numbers == 0)
        return data_error("%s: %s is not a number, nor is anything on this line; remove it if it "
                          "holds units, notes or a second header",
                          place.text, text.text);
    return data_error("%s: %s is not a number", place.text, text.text);
}

static exit_status report_fault(const table *data, const row_findings *findings)
{
    /* The wrong number of fields explains a bad cell better than the cell does. */
    span record = findings->last_record;
    record_shape shape = shape_of(record, data->layout.separator);
    int64_t columns = data->layout.columns;
    bool ragged = shape.fields < columns || shape.width > columns;
    if (findings->fault == FAULT_RAGGED || (ragged && !shape.runaway)) {
        int64_t fields = shape.width > columns ? shape.width : shape.fields;
        return data_error("%s, line %" PRId64 ": the row has %" PRId64 " field%s, but the table "
                          "has %" PRId64 " columns: %s",
                          data->input.name, source_line(&data->input, record.begin), fields,
                          plural(fields), columns, text_excerpt(record).text);
    }

    cell_position cell = findings->faulty_cell;
    table_place place = table_locate(data, cell.text.begin, cell.column);
    excerpt text = text_excerpt(cell.text);
    if (findings->fault == FAULT_RUNAWAY_QUOTE)
        return data_error("%s: a quote is not closed", place.text);
    if (!text_is_utf8(cell.text))
        return data_error("%s: %s is not UTF-8 text; save the file in UTF-8", place.text,
                          text.text);
    const char *allowing = data->options.missing_option;
    switch (findings->fault) {
    case FAULT_UNNAMED_VALUE:
        return data_error("%s: the column has the value %s but no name", place.text, text.text);
    case FAULT_MISSING:
        return data_error("%s: missing value (%s); fill it in%s%s", place.text,
                          span_length(cell.text) ? text.text : "the cell is empty",
                          allowing ? ", or give " : ", remove the row or leave out the column",
                          allowing ? allowing : "");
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
            return data_error("%s: %s has a %s, but %s on line %" PRId64 " has a %s; save numbers "
                              "with one decimal mark and without thousands separators",
                              table_locate(data, cell.text.begin, cell.column).text,
                              text_excerpt(cell.text).text, MARK_NAMES[mark],
                              text_excerpt(rival.text).text,
                              source_line(&data->input, rival.text.begin), MARK_NAMES[other]);
        if (!rival.text.begin && !marks[mark].settled)
            return data_error("%s: %s is ambiguous, since the %s may separate decimals or "
                              "thousands; use --decimal %s, or save numbers without thousands "
                              "separators",
                              table_locate(data, cell.text.begin, cell.column).text,
                              text_excerpt(cell.text).text, MARK_NAMES[mark], MARK_NAMES[mark]);
    }
    return STATUS_OK;
}

/* A spreadsheet's row of totals reads like any other if its name is in an ignored column. */
static exit_status check_last_row(const table *data, span record)
{
    static const char *const names[] = {"total", "totals", "grand total", "sum"};
    field_cursor cursor = fields_of(record, data->layout.separator);
    for (int64_t column = 0; column < data->layout.columns && data->roles[column] == ROLE_IGNORED;
         column++) {
        span name = take_field(&cursor).text;
        for (size_t k = 0; k < sizeof names / sizeof *names; k++)
            if (text_compare_caseless(name, span_of(names[k])) == 0)
                return data_error("%s: the last row, %s, seems to sum up the others; remove it, or "
                                  "rename it if it is data",
                                  table_locate(data, name.begin, column).text,
                                  text_excerpt(name).text);
    }
    return STATUS_OK;
}

exit_status findings_report(const table *data, const row_findings *findings)
{
    if (findings->fault)
        return report_fault(data, findings);
    exit_status status = check_marks(data, findings->marks);
    return status ? status : check_last_row(data, findings->last_record);
}
