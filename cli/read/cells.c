#include "read/cells.h"

#include <math.h>
#include <stdlib.h>

#include "base/number_text.h"

/* Enough for every double written out in full. */
enum { LONGEST_NUMBER = 1100 };

static bool skip_prefix(span *text, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = span_length(*text) >= length && memcmp(text->begin, prefix, length) == 0;
    text->begin += found ? length : 0;
    return found;
}

/* Returns whether it is a minus. */
static bool skip_sign(span *text)
{
    bool minus = skip_prefix(text, "-") || skip_prefix(text, u8"\u2212");
    if (!minus)
        skip_prefix(text, "+");
    return minus;
}

static size_t skip_digits(span *text)
{
    const char *begin = text->begin;
    while (text->begin < text->end && is_digit(*text->begin))
        text->begin++;
    return (size_t)(text->begin - begin);
}

static bool is_missing(span text)
{
    static const char *const words[] = {"", "NA", "N/A", "#N/A", "<NA>", "NULL", "?", "."};
    for (size_t k = 0; k < sizeof words / sizeof *words; k++)
        if (span_length(text) == strlen(words[k]) &&
            !text_compare_caseless(text, span_of(words[k])))
            return true;
    return false;
}

/* The unsigned number could be one to three digits, a thousands separator and three more. */
static bool could_be_thousands(span number)
{
    span rest = number;
    size_t lead = skip_digits(&rest);
    if (lead < 1 || lead > 3 || *number.begin == '0' || span_length(rest) != 4)
        return false;
    rest.begin++;
    return skip_digits(&rest) == 3;
}

/* Sets the value and the mark, or returns false if it is no number. */
static bool read_unsigned(span number, cell_value *cell)
{
    char digits[LONGEST_NUMBER + 1];
    size_t length = span_length(number);
    if (length == 0 || length > LONGEST_NUMBER || *number.begin == '-' || number.end[-1] == ',')
        return false;
    for (size_t k = 0; k < length; k++) {
        digits[k] = number.begin[k];
        if (digits[k] == '.' || digits[k] == ',') {
            cell->mark = digits[k] == '.' ? MARK_POINT : MARK_COMMA;
            digits[k] = '.';
        }
    }
    digits[length] = '\0';
    if (parse_double(digits, digits + length, '.', &cell->value) != digits + length)
        return false;
    if (isnan(cell->value))
        cell->value = strtod(digits, NULL); /* tells overflow from underflow */
    return true;
}

cell_value cell_read(span text)
{
    cell_value cell = {CELL_NUMBER, 0, MARK_NONE, false};
    span number = text;
    bool negative = skip_sign(&number);
    if (!read_unsigned(number, &cell))
        cell.kind = is_missing(text) ? CELL_MISSING : CELL_TEXT;
    else if (!isfinite(cell.value))
        cell.kind = isnan(cell.value) ? CELL_MISSING : CELL_INFINITE;
    else
        cell.ambiguous = cell.mark != MARK_NONE && could_be_thousands(number);
    cell.value = negative ? -cell.value : cell.value;
    return cell;
}

bool cell_has_grouped_digits(span text)
{
    static const char *const separators[] = {",", ".", " ", "'", u8"\u00A0", u8"\u202F"};
    skip_sign(&text);
    size_t lead = skip_digits(&text);
    if (lead < 1 || lead > 3 || !is_digit(text.end[-1]))
        return false;
    for (size_t k = 0; k < sizeof separators / sizeof *separators; k++)
        if (skip_prefix(&text, separators[k]))
            return skip_digits(&text) == 3;
    return false;
}
