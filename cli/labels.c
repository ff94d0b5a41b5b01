#include "labels.h"

#include <math.h>

#include "base/memory.h"
#include "base/number_text.h"
#include "read/cells.h"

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

static bool is_exactly_whole(double value)
{
    return value == floor(value) && fabs(value) < 1e15;
}

number_label label_of_number(double value)
{
    number_label label = {""};
    format_double(label.text, value + 0.0);
    return label;
}

/* A whole number loses the sign, fraction or exponent that a spreadsheet or a data frame may have
 * added. Other numbers stay as they are, since the codes 1.1 and 1.10, or 07 and 7, may differ. */
static span plain_spelling(span label, number_label *digits)
{
    cell_value cell = cell_read(label);
    if (cell.kind != CELL_NUMBER || !is_exactly_whole(cell.value) ||
        (cell.mark == MARK_NONE && *label.begin != '+'))
        return label;
    *digits = label_of_number(cell.value);
    return span_of(digits->text);
}

int64_t labels_find(const coded_labels *labels, span name)
{
    number_label digits;
    const text_entry *entry = text_index_find(&labels->index, name);
    if (!entry)
        entry = text_index_find(&labels->index, plain_spelling(name, &digits));
    return entry ? entry->value : -1;
}

int64_t labels_match(const coded_labels *labels, span name)
{
    int64_t code = labels_find(labels, name), alike = 0;
    if (code >= 0)
        return code;
    for (int64_t k = 0; k < labels->count; k++)
        if (text_compare_caseless(labels->names[k], name) == 0 && alike++ == 0)
            code = k;
    return alike == 1 ? code : -1;
}

int64_t labels_add(coded_labels *labels, span name)
{
    int64_t code = labels_find(labels, name);
    if (code >= 0)
        return code;
    labels->index.codes_keep_case = true;
    code = labels->count++;
    if ((code & (code - 1)) == 0) /* full at each power of two */
        labels->names = reallocate(labels->names, (size_t)(2 * code + 1) * sizeof name);
    number_label digits;
    labels->names[code] = span_of_copy(plain_spelling(name, &digits));
    text_index_add(&labels->index, labels->names[code], code);
    return code;
}

static int compare_labels(const void *first, const void *second)
{
    span a = *(const span *)first, b = *(const span *)second;
    cell_value x = cell_read(a), y = cell_read(b);
    if ((x.kind == CELL_NUMBER) != (y.kind == CELL_NUMBER))
        return x.kind == CELL_NUMBER ? -1 : 1;
    if (x.kind == CELL_NUMBER && x.value != y.value)
        return x.value < y.value ? -1 : 1;
    int order = text_compare_caseless(a, b);
    return order ? order : strcmp(a.begin, b.begin);
}

static double *code_at(code_column column, int64_t k)
{
    return column.first + (column.rows ? column.rows[k] : k) * column.step;
}

void labels_sort(coded_labels *labels, code_column column)
{
    span *used = allocate(labels->count, sizeof *used);
    bool *seen = allocate(labels->count, sizeof *seen);
    size_t count = 0;
    for (int64_t k = 0; k < column.count; k++) {
        double code = *code_at(column, k);
        if (!isnan(code) && !seen[(int64_t)code]) {
            seen[(int64_t)code] = true;
            used[count++] = labels->names[(int64_t)code];
        }
    }
    qsort(used, count, sizeof *used, compare_labels);

    coded_labels sorted = {0};
    double *new_codes = allocate(labels->count, sizeof *new_codes);
    for (size_t k = 0; k < count; k++)
        new_codes[labels_find(labels, used[k])] = (double)labels_add(&sorted, used[k]);
    for (int64_t k = 0; k < column.count; k++) {
        double *code = code_at(column, k);
        if (!isnan(*code))
            *code = new_codes[(int64_t)*code];
    }
    free(new_codes);
    free(seen);
    free(used);
    labels_destroy(labels);
    *labels = sorted;
}

void labels_destroy(coded_labels *labels)
{
    for (int64_t code = 0; code < labels->count; code++)
        free((void *)labels->names[code].begin);
    free(labels->names);
    free(labels->codes);
    text_index_destroy(&labels->index);
    *labels = (coded_labels){0};
}
