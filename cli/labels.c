#include "labels.h"

#include <math.h>

#include "base/memory.h"

two_classes classes_of_numbers(const double *y, int64_t rows)
{
    double other = y[0];
    for (int64_t row = 1; row < rows; row++) {
        if (y[row] == y[0] || y[row] == other)
            continue;
        if (other != y[0])
            return (two_classes){0};
        other = y[row];
    }
    return (two_classes){.present = other != y[0],
                         .values = {fmin(y[0], other), fmax(y[0], other)}};
}

exit_status code_classes(table *file, int64_t column, two_classes *classes, char **storage)
{
    const field *labels = file->columns[column].labels, *first = labels, *second = NULL;
    double *y = file->columns[column].numbers = allocate(file->rows, sizeof *y);
    for (int64_t row = 0; row < file->rows; row++) {
        span label = labels[row].text;
        if (text_compare_caseless(label, first->text) == 0)
            continue;
        if (!second)
            second = &labels[row];
        else if (text_compare_caseless(label, second->text) != 0)
            return data_error("%s: %s is a third label, after %s and %s; the target must hold "
                              "plain numbers, or two classes",
                              table_locate(file, label.begin, column).text,
                              text_excerpt(label).text, text_excerpt(first->text).text,
                              text_excerpt(second->text).text);
        y[row] = 1;
    }
    if (!second)
        return data_error("%s: %s is the only label; the target must hold plain numbers, or two "
                          "classes",
                          table_locate(file, first->text.begin, column).text,
                          text_excerpt(first->text).text);

    bool swapped = text_compare_caseless(first->text, second->text) > 0;
    for (int64_t row = 0; swapped && row < file->rows; row++)
        y[row] = 1 - y[row];
    *storage = allocate((int64_t)(span_length(first->text) + span_length(second->text)), 1);
    *classes = (two_classes){.present = true, .values = {0, 1}};
    classes->labels[swapped] = field_unescape(*first, *storage);
    classes->labels[!swapped] = field_unescape(*second, *storage + span_length(first->text));
    return STATUS_OK;
}

/* The label without a fraction of zeros, which a spreadsheet or a data frame may have added. */
static span without_zero_fraction(span label)
{
    const char *end = label.end;
    while (end > label.begin && end[-1] == '0')
        end--;
    if (end > label.begin + 1 && (end[-1] == '.' || end[-1] == ',') &&
        cell_read(label).kind == CELL_NUMBER && is_digit(end[-2]))
        label.end = end - 1;
    return label;
}

int64_t *code_groups(const field *labels, int64_t rows)
{
    int64_t *codes = allocate(rows, sizeof *codes);
    text_index seen = {0};
    for (int64_t row = 0; row < rows; row++)
        codes[row] =
            text_index_add(&seen, without_zero_fraction(labels[row].text), seen.count)->value;
    text_index_destroy(&seen);
    return codes;
}
