#include "read/cells.h"

#include <math.h>
#include <stdlib.h>

#include "base/number_text.h"

/* Enough for every double written out in full. */
enum { LONGEST_NUMBER = 1100 };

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

bool cell_is_missing(span text)
{
    int first = text.begin < text.end ? *text.begin | 32 : 0;
    bool is_other_word = first >= 'a' && first <= 'z' && first != 'n';
    return !is_other_word && cell_read(text).kind == CELL_MISSING;
}

bool cell_has_grouped_digits(span text)
{
    static const char *const separators[] = {",", ".", " ", "'", u8"\u00A0", u8"\u202F"};
    skip_sign(&text);
    size_t lead = skip_digits(&text);
    if (lead < 1 || lead > 3 || !is_digit(text.end[-1]) ||
        memchr(text.begin, 'D', span_length(text)))
        return false;
    for (size_t k = 0; k < sizeof separators / sizeof *separators; k++)
        if (skip_prefix(&text, separators[k]))
            return skip_digits(&text) == 3;
    return false;
}

/* Full-width, Arabic-Indic in two forms, and Devanagari. */
static bool starts_with_other_digit(span text)
{
    static const char *const zeros[] = {u8"\uFF10", u8"\u0660", u8"\u06F0", u8"\u0966"};
    for (size_t k = 0; k < sizeof zeros / sizeof *zeros; k++) {
        size_t last = strlen(zeros[k]) - 1;
        if (span_length(text) > last && memcmp(text.begin, zeros[k], last) == 0 &&
            (unsigned char)(text.begin[last] - zeros[k][last]) < 10)
            return true;
    }
    return false;
}

static bool skip_currency(span *text)
{
    return skip_prefix(text, "$") || skip_prefix(text, u8"\u20AC") ||
           skip_prefix(text, u8"\u00A3") || skip_prefix(text, u8"\u00A5");
}

static bool skip_spaces(span *text)
{
    const char *begin = text->begin;
    while (skip_prefix(text, " ") || skip_prefix(text, u8"\u00A0") || skip_prefix(text, u8"\u202F"))
        continue;
    return text->begin > begin;
}

/* What follows the first digits of 1+2i or 1.5D+00. */
static bool is_complex_or_fortran(span rest)
{
    bool signed_part = false;
    const char *at = rest.begin;
    for (; at < rest.end && *at && strchr("0123456789.eED+-", *at); at++)
        signed_part |= (*at == '+' || *at == '-') && at + 1 < rest.end && is_digit(at[1]);
    rest.end -= rest.end > at && rest.end[-1] == ')';
    return signed_part && (at == rest.end ? memchr(rest.begin, 'D', span_length(rest)) != NULL
                                          : at + 1 == rest.end && (*at == 'i' || *at == 'j'));
}

bool cell_is_dressed_number(span text)
{
    /* Accounts put a loss in brackets, and spreadsheets a quote before a number kept as text. */
    bool dressed = skip_spaces(&text) || skip_prefix(&text, "(") || skip_prefix(&text, "'");
    dressed |= skip_prefix(&text, u8"\uFF0D") || skip_prefix(&text, u8"\u2013");
    skip_sign(&text);
    dressed |= skip_currency(&text);
    skip_spaces(&text);
    skip_sign(&text);
    if (starts_with_other_digit(text) || cell_has_grouped_digits(text))
        return true;
    if (skip_digits(&text) == 0)
        return false;
    if (is_complex_or_fortran(text))
        return true;
    bool has_fraction = false;
    while ((skip_prefix(&text, ".") || skip_prefix(&text, ",")) && skip_digits(&text) > 0)
        has_fraction = true;
    bool spaced = skip_spaces(&text);
    dressed |= skip_prefix(&text, "%") || skip_currency(&text);
    skip_prefix(&text, ")");
    if (text.begin == text.end)
        return dressed || spaced;
    return has_fraction && spaced && !span_starts_with(text, "-");
}
