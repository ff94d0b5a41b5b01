#include "labels.h"

#include <math.h>

#include "base/memory.h"
#include "base/number_text.h"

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

/* A whole number loses the sign, fraction or exponent that a spreadsheet or a data frame may have
 * added. Other numbers stay as they are, since the codes 1.1 and 1.10, or 07 and 7, may differ. */
static span plain_spelling(span label, char digits[LONGEST_FORMATTED + 1])
{
    const double exact_limit = 1e15;
    cell_value cell = cell_read(label);
    if (cell.kind != CELL_NUMBER || cell.value != floor(cell.value) ||
        fabs(cell.value) >= exact_limit || (cell.mark == MARK_NONE && *label.begin != '+'))
        return label;
    snprintf(digits, LONGEST_FORMATTED + 1, "%.0f", cell.value + 0.0);
    return span_of(digits);
}

static int64_t code_of(coded_labels *labels, field label)
{
    char digits[LONGEST_FORMATTED + 1];
    label.text = plain_spelling(label.text, digits);
    char *copy = allocate((int64_t)span_length(label.text), 1);
    span name = field_unescape(label, copy);
    int64_t code = text_index_add(&labels->index, name, labels->count)->value;
    if (code == labels->count)
        labels->names[labels->count++] = name;
    else
        free(copy);
    return code;
}

void labels_code(coded_labels *labels, const field *fields, int64_t rows)
{
    labels->codes = allocate(rows, sizeof *labels->codes);
    labels->names = allocate(rows, sizeof *labels->names);
    for (int64_t row = 0; row < rows; row++)
        labels->codes[row] = code_of(labels, fields[row]);
}

static int compare_labels(const void *first, const void *second)
{
    span a = *(const span *)first, b = *(const span *)second;
    cell_value x = cell_read(a), y = cell_read(b);
    if ((x.kind == CELL_NUMBER) != (y.kind == CELL_NUMBER))
        return x.kind == CELL_NUMBER ? -1 : 1;
    if (x.kind == CELL_NUMBER && x.value != y.value)
        return x.value < y.value ? -1 : 1;
    return text_compare_caseless(a, b);
}

void labels_sort(coded_labels *labels, int64_t rows)
{
    qsort(labels->names, (size_t)labels->count, sizeof *labels->names, compare_labels);
    int64_t *new_codes = allocate(labels->count, sizeof *new_codes);
    for (int64_t code = 0; code < labels->count; code++) {
        text_entry *entry = text_index_find(&labels->index, labels->names[code]);
        new_codes[entry->value] = code;
        entry->value = code;
    }
    for (int64_t row = 0; row < rows; row++)
        labels->codes[row] = new_codes[labels->codes[row]];
    free(new_codes);
}

void labels_destroy(coded_labels *labels)
{
    for (int64_t code = 0; code < labels->count; code++)
        free((void *)labels->names[code].begin);
    free(labels->names);
    free(labels->codes);
    text_index_destroy(&labels->index);
}
