/* Empty rows and columns where a value's place matters. Skipping one that stands for missing values
 * would shift all the rest, and keeping one that is only padding would change the shape. */
#include "read/delimited/row.h"
#include "read/formats/words.h"

static exit_status refuse(const table *data, const char *position, const char *what)
{
    const table_options *options = &data->options;
    return data_error("%s, %s: cannot tell whether %s stands for missing values; "
                      "remove it, or write NaN in it%s%s",
                      data->input.name, source_line(&data->input, position).text, what,
                      options->gaps == GAPS_COUNTED ? "" : " and ",
                      options->gaps == GAPS_COUNTED ? "" : options->missing_remedy);
}

/* In one column, a spreadsheet saves an empty cell as a blank line. The LF of a CRLF is none. */
static bool could_be_missing(const table *data, span record)
{
    return !record_is_comment(record) && (record_has_cells(record, data->layout.separator) ||
                                          (data->width == 1 && record.begin[-1] == '\n'));
}

/* The start of a blank line right above the record, or NULL. */
static const char *blank_line_above(const table *data, span record)
{
    const char *begin = without_byte_order_mark(data->input.bytes).begin, *at = record.begin;
    if (at == begin)
        return NULL;
    at--;
    at -= at > begin && *at == '\n' && at[-1] == '\r';
    while (at > begin && (is_padding(at[-1], ' ') || at[-1] == '"'))
        at--;
    return at == begin || at[-1] == '\n' ? at : NULL;
}

static bool ends_in_empty_cell(span record, char separator)
{
    return fields_of(record, separator).rest.end[-1] == separator;
}

exit_status check_gaps(const table *data)
{
    char separator = data->layout.separator;
    span first = {0}, last = {0};
    const char *gap = NULL;
    bool empty_last_column = !table_has_header(data);
    for (span text = data->layout.body; text.begin < text.end;) {
        span record = take_record(&text, separator);
        if (record_is_row(record, separator, data->options.gaps == GAPS_COUNTED)) {
            if (gap)
                return refuse(data, gap, "this empty row");
            first = first.begin ? first : record;
            last = record;
            empty_last_column &= ends_in_empty_cell(record, separator);
        } else if (first.begin && !gap && could_be_missing(data, record)) {
            gap = record.begin;
        }
    }
    if (first.begin && data->width == 1 && (gap = blank_line_above(data, first)))
        return refuse(data, gap, "this empty first row");
    if (data->options.gaps != GAPS_COUNTED || !first.begin || data->width == 1)
        return STATUS_OK;
    if (record_is_empty(first, separator))
        return refuse(data, first.begin, "this empty first row");
    if (record_is_empty(last, separator))
        return refuse(data, last.begin, "this empty last row");
    return empty_last_column ? refuse(data, first.begin, "the empty last column") : STATUS_OK;
}
