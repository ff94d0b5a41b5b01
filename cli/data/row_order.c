/* Rows of two files are paired by position, which their names may show to be wrong. */
#include <math.h>

#include "data/loading.h"
#include "read/delimited/row.h"

/* The last column of row names, or -1. */
static int64_t naming_column(const table *file)
{
    int64_t count = 0;
    while (count < file->width && file->roles[count] == ROLE_ROW_NAMES)
        count++;
    return count - 1;
}

static bool take_name(const table *file, int64_t column, span *text, span *name)
{
    span record;
    if (!take_row(file, text, text->end, &record))
        return false;
    field_cursor cursor = fields_of(record, file->layout.separator);
    for (int64_t k = 0; k <= column && cursor.more; k++)
        *name = take_field(&cursor).text;
    return true;
}

/* Identifiers may also be a first column of one name that both files leave out. */
static bool share_first_column(const table *a, const table *b)
{
    return table_has_header(a) && table_has_header(b) && a->roles[0] >= ROLE_IGNORED &&
           b->roles[0] >= ROLE_IGNORED && text_compare_caseless(a->names[0], b->names[0]) == 0;
}

exit_status check_row_order(const table *a, const table *b)
{
    if (a->format || b->format)
        return STATUS_OK;
    int64_t in_a = naming_column(a), in_b = naming_column(b);
    if (in_a < 0 || in_b < 0) {
        if (!share_first_column(a, b))
            return STATUS_OK;
        in_a = in_b = 0;
    }
    text_index names = {0};
    span ours = span_of(""), theirs = ours, text = a->layout.body, other = b->layout.body;
    while (take_name(a, in_a, &text, &ours))
        text_index_add(&names, ours, 0);
    span expected = {0}, found = {0};
    bool all_known = true, all_next = true;
    text = a->layout.body;
    while (take_name(a, in_a, &text, &ours) && take_name(b, in_b, &other, &theirs)) {
        bool known = text_index_find(&names, theirs);
        all_known &= known;
        all_next &= fabs(cell_read(ours).value - cell_read(theirs).value) == 1;
        if (known && !found.begin && text_compare_caseless(ours, theirs) != 0) {
            expected = ours;
            found = theirs;
        }
    }
    text_index_destroy(&names);
    /* One file may count its rows from 0, and the other from 1. */
    if (!found.begin || (all_next && !all_known))
        return STATUS_OK;
    return data_error(
        "%s: the sample is %s, but in that row %s has %s; rows are paired by position, "
        "so sort both files alike",
        table_locate(b, found.begin, in_b).text, text_excerpt(found).text, a->input.name,
        text_excerpt(expected).text);
}
