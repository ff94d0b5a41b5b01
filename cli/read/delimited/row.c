#include "read/delimited/row.h"

#include <math.h>

#include "base/number_text.h"
#include "read/delimited/label_cells.h"
#include "read/limits.h"

/* Whole numbers of this many digits are exact in a double. */
enum { EXACT_DIGITS = 15 };

bool take_row(const table *data, span *text, const char *limit, span *row)
{
    char separator = data->layout.separator;
    while (text->begin < limit) {
        *row = take_record(text, separator);
        if (record_is_row(*row, separator, data->options.gaps == GAPS_COUNTED))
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
    const char *digits = begin + negative, *at = digits;
    uint64_t whole = 0;
    for (; at < end && is_digit(*at); at++)
        whole = 10 * whole + (uint64_t)(*at - '0');
    if (at > digits && at - digits <= EXACT_DIGITS && end_field_at(cursor, at)) {
        *value = sign * (double)(int64_t)whole;
        return true;
    }
    if (!mark || at == end || *at == '-')
        return false;
    double magnitude;
    at = parse_double(digits, end, mark, &magnitude);
    *value = sign * magnitude;
    return isfinite(magnitude) && at[-1] != ',' && end_field_at(cursor, at);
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
    if (cell.quoted ? span_length(cell.text) == 0 : cell_read(cell.text).kind == CELL_MISSING)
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
    switch ((column_role)data->roles[column]) {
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

bool row_read(const table *data, span record, int64_t row, row_findings *findings)
{
    const int64_t columns = data->width;
    const unsigned char *roles = data->roles;
    double *slot = (double *)data->values.block + row * data->values.X.cols;
    field_cursor cursor = fields_of(record, data->layout.separator);
    char mark = settled_mark(findings, cursor.separator);
    fault_kind fault = FAULT_NONE;
    int64_t column = 0;
    for (; cursor.more && !fault; column++) {
        column_role role = column < columns ? roles[column] : ROLE_EMPTY;
        double *number = role == ROLE_NUMBERS ? &data->columns[column].numbers[row] : slot;
        bool plain = (role == ROLE_MATRIX || role == ROLE_NUMBERS) &&
                     take_plain_number(&cursor, mark, number);
        if (!plain) {
            field_cursor copy = cursor; /* so that cursor itself can stay in registers */
            fault = read_cell(data, take_field(&copy), row, column, slot, findings);
            cursor = copy;
            mark = settled_mark(findings, cursor.separator);
        }
        slot += role_in_matrix(role);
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
