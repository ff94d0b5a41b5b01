#include "read/layout.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "read/header.h"
#include "read/separator.h"

/* Row names are quoted, or words, or rising row numbers. */
static bool starts_with_row_names(const sample *evidence, int first_row)
{
    double previous = -1;
    for (int k = first_row; k < evidence->count; k++) {
        if (evidence->records[k].comment)
            continue;
        field_cursor cursor = fields_of(evidence->records[k].whole, evidence->separator);
        field name = take_field(&cursor);
        cell_value cell = cell_read(name.text);
        if (name.quoted || cell.kind != CELL_NUMBER)
            continue;
        if (cell.value <= previous || cell.value != floor(cell.value))
            return false;
        previous = cell.value;
    }
    return true;
}

static exit_status place_header(table_layout *layout, const sample *evidence, const source *input,
                                const table_options *options)
{
    int first;
    bool is_header;
    if (find_first_record(evidence, input, options, &first, &is_header))
        return STATUS_BAD_DATA;

    for (int k = 0; k <= first; k++)
        if (evidence->records[k].runaway_quote)
            return data_error("%s, line %" PRId64 ": a quote is not closed", input->name,
                              source_line(input, evidence->records[k].runaway_quote));

    const sampled_record *record = &evidence->records[first];
    /* Rows of empty cells may come before the first that has a number. */
    if (is_header || first > 0 || !options->allow_missing)
        layout->body.begin = is_header ? record->whole.end : record->whole.begin;
    layout->columns = options->allow_missing ? evidence->fields : evidence->width;
    if (!is_header)
        return STATUS_OK;

    layout->header = record->content;
    layout->header_short = is_one_short(evidence, record);
    layout->columns = record->width + layout->header_short;
    if (layout->header_short && !starts_with_row_names(evidence, first + 1))
        return data_error("%s, line %" PRId64 ": the header has %" PRId64 " names, but the rows "
                          "have %" PRId64 " fields and do not start with row names; add the "
                          "missing name, or look for a separator within a number",
                          input->name, source_line(input, record->whole.begin), record->width,
                          evidence->width);
    return STATUS_OK;
}

exit_status layout_detect(table_layout *layout, const source *input, const table_options *options)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *layout = (table_layout){0};
    span text = input->bytes;
    if (span_length(text) >= 3 && memcmp(text.begin, byte_order_mark, 3) == 0)
        text.begin += 3;
    if (span_length(text) == 0)
        return data_error("%s is empty", input->name);
    /* UTF-16, spreadsheets and compressed files all have a NUL this early. */
    if (memchr(text.begin, '\0', span_length(text) < 16 ? span_length(text) : 16))
        return data_error("%s is not UTF-8 text; save it as CSV in UTF-8", input->name);

    sample *evidence = choose_separator(input, text, options);
    if (!evidence)
        return STATUS_BAD_DATA;
    layout->separator = evidence->separator;
    layout->body = text;
    exit_status status = place_header(layout, evidence, input, options);
    layout->numeric = allocate(layout->columns, sizeof *layout->numeric);
    for (int64_t column = 0; column < layout->columns && column < evidence->width; column++)
        layout->numeric[column] = evidence->numeric[column];
    sample_destroy(evidence);
    return status;
}
