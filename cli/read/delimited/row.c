#include "read/delimited/row.h"

#include <math.h>

#include "base/number_text.h"
#include "read/delimited/label_cells.h"
#include "read/delimited/plain_number.h"
#include "read/limits.h"

/* A comment with the fields of a row may be one whose first cell is a label, such as "# 2". */
static bool could_be_row(const table *data, span record)
{
    if (!record_is_comment(record) || data->layout.separator == ' ' || data->width < 2)
        return false;
    field_cursor cursor = fields_of((span){record.begin + 1, record.end}, data->layout.separator);
    bool starts_with_number = cell_read(take_field(&cursor).text).kind == CELL_NUMBER;
    column_role role = data->roles[0];
    if (starts_with_number && (role == ROLE_MATRIX || role == ROLE_NUMBERS || role == ROLE_WEIGHTS))
        return false;
    int64_t fields = 1, numbers = 0;
    for (; cursor.more; fields++)
        numbers += cell_read(take_field(&cursor).text).kind == CELL_NUMBER;
    return fields >= data->width && numbers > 0;
}

bool take_row(const table *data, span *text, const char *limit, span *row)
{
    char separator = data->layout.separator;
    while (text->begin < limit) {
        *row = take_record(text, separator);
        if (record_is_row(*row, separator, data->options.gaps == GAPS_COUNTED) ||
            could_be_row(data, *row))
            return true;
    }
    return false;
}

/* The short way for the usual cell: a bare, finite number that is whole or has the given decimal
 * mark, which may be 0 for none. Returns false, having taken nothing, for any other cell. */
static inline bool take_plain_number(field_cursor *cursor, char mark, double *value)
{
    const char *begin = cursor->rest.begin, *end = cursor->rest.end;
    if (begin == end)
        return false;
    /* Signs are as good as random, so they are handled without a branch. */
    int negative = *begin == '-', sign = 1 - 2 * negative;
    const char *digits = begin + negative;
    double magnitude;
    const char *at = read_plain_number(digits, mark, &magnitude);
    if (!at || !end_field_at(cursor, at)) {
        if (!mark || digits == end || *digits == '-')
            return false;
        double parsed; /* apart, so that magnitude can stay in a register */
        at = parse_double(digits, end, mark, &parsed);
        if (!isfinite(parsed) || at[-1] == ',' || !end_field_at(cursor, at))
            return false;
        magnitude = parsed;
    }
    *value = sign * magnitude;
    return true;
}

/* A decimal mark whose further uses have nothing to add to the findings, or 0. */
static char settled_mark(const row_findings *findings, char separator)
{
    if (findings->marks[MARK_POINT].settled)
        return '.';
    return findings->marks[MARK_COMMA].settled && separator != ',' ? ',' : '\0';
}

/* The mark that goes with the separator needs no proof. The other needs a number like 1,5. */
static bool is_expected_mark(const table *data, decimal_mark mark)
{
    return mark == data->options.decimal ||
           mark == (data->layout.separator == ';' ? MARK_COMMA : MARK_POINT);
}

static fault_kind read_missing(cell_position cell, row_findings *findings, double *value)
{
    if (findings->missing++ == 0)
        findings->first_missing = cell;
    *value = NAN;
    return FAULT_NONE;
}

static fault_kind read_number(const table *data, cell_position cell, row_findings *findings,
                              double *value)
{
    cell_value number = cell_read(cell.text);
    if (number.kind == CELL_MISSING)
        return read_missing(cell, findings, value);
    if (number.kind != CELL_NUMBER)
        return number.kind == CELL_TEXT ? FAULT_TEXT : FAULT_INFINITE;
    if (number.mark != MARK_NONE) {
        mark_use *use = &findings->marks[number.mark];
        if (!use->first.text.begin)
            use->first = cell;
        use->settled |= !number.ambiguous || is_expected_mark(data, number.mark);
    }
    *value = number.value;
    return FAULT_NONE;
}

static fault_kind read_label(const table *data, field cell, row_findings *findings, double *value)
{
    /* Quotes make a label of "NA", as R writes it. */
    if (cell.quoted ? span_length(cell.text) == 0 : cell_is_missing(cell.text))
        return read_missing(findings->faulty_cell, findings, value);
    if (span_length(cell.text) > LONGEST_LABEL)
        return FAULT_LONG_LABEL;
    *value = label_reference(data, cell);
    return text_is_utf8(cell.text) ? FAULT_NONE : FAULT_NOT_UTF8;
}

/* The general way, for any cell. slot is where a cell of the matrix goes. */
static fault_kind read_cell(const table *data, field cell, int64_t row, int64_t column,
                            double *slot, row_findings *findings)
{
    cell_position position = findings->faulty_cell = (cell_position){cell.text, column};
    if (cell.runaway)
        return FAULT_RUNAWAY_QUOTE;
    if (column >= data->width)
        return span_length(cell.text) > 0 ? FAULT_RAGGED : FAULT_NONE;

    const table_column *destination = &data->columns[column];
    column_role role = data->roles[column];
    if (data->from_plink && (role == ROLE_NUMBERS || role == ROLE_LABELS) &&
        same_bytes(cell.text, span_of("-9")))
        return read_missing(position, findings, &destination->numbers[row]);
    switch (role) {
    case ROLE_MATRIX:
        return read_number(data, position, findings, slot);
    case ROLE_NUMBERS:
        return read_number(data, position, findings, &destination->numbers[row]);
    case ROLE_WEIGHTS: {
        fault_kind fault = read_number(data, position, findings, &destination->numbers[row]);
        return !fault && destination->numbers[row] < 0 ? FAULT_NEGATIVE_WEIGHT : fault;
    }
    case ROLE_LEVELS:
        return read_label(data, cell, findings, slot);
    case ROLE_LABELS:
        return read_label(data, cell, findings, &destination->numbers[row]);
    case ROLE_EMPTY:
        return span_length(cell.text) > 0 ? FAULT_UNNAMED_VALUE : FAULT_NONE;
    case ROLE_IGNORED:
    case ROLE_ROW_NAMES:
        break;
    }
    return FAULT_NONE;
}

/* Takes plain numbers for the matrix while there are any. Returns how many. */
static int64_t take_plain_run(field_cursor *cursor, char mark, double *slots, int64_t most)
{
    field_cursor local = *cursor;
    int64_t count = 0;
    while (count < most && take_plain_number(&local, mark, slots + count))
        count++;
    *cursor = local;
    return count;
}

bool row_read(const table *data, span record, int64_t row, row_findings *findings)
{
    const int64_t columns = data->width;
    double *slot = (double *)data->values.block + row * data->values.X.cols;
    field_cursor cursor = fields_of(record, data->layout.separator);
    bool may_overread = data->input.bytes.end - record.end >= PLAIN_OVERREAD;
    fault_kind fault = record_is_comment(record) ? FAULT_COMMENT : FAULT_NONE;
    int64_t column = 0;
    while (cursor.more && !fault) {
        column_role role = column < columns ? data->roles[column] : ROLE_EMPTY;
        int64_t taken = 0;
        if (may_overread && (role == ROLE_MATRIX || (role == ROLE_NUMBERS && !data->from_plink)))
            taken = take_plain_run(&cursor, settled_mark(findings, cursor.separator),
                                   role == ROLE_MATRIX ? slot : &data->columns[column].numbers[row],
                                   data->run_ends[column] - column);
        else if (role == ROLE_IGNORED)
            taken = skip_plain_fields(&cursor, data->run_ends[column] - column);
        if (taken == 0) {
            fault = read_cell(data, take_field(&cursor), row, column, slot, findings);
            taken = 1;
        }
        column += taken;
        slot += role_in_matrix(role) ? taken : 0;
    }
    findings->fault = !fault && column < columns ? FAULT_RAGGED : fault;
    findings->last_record = record;
    return !findings->fault;
}

void findings_merge(row_findings *findings, const row_findings *later)
{
    if (findings->fault)
        return;
    findings->fault = later->fault;
    if (later->last_record.begin)
        findings->last_record = later->last_record;
    findings->faulty_cell = later->faulty_cell;
    if (findings->missing == 0)
        findings->first_missing = later->first_missing;
    findings->missing += later->missing;
    for (int mark = 0; mark < MARK_NONE; mark++) {
        mark_use *use = &findings->marks[mark];
        if (!use->first.text.begin)
            use->first = later->marks[mark].first;
        use->settled |= later->marks[mark].settled;
    }
}
