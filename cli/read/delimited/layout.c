#include "read/delimited/layout.h"

#include <inttypes.h>
#include <math.h>

#include "read/delimited/header.h"
#include "read/delimited/separator.h"
#include "read/formats/words.h"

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
            return data_error("%s, %s: a quote is not closed", input->name,
                              source_line(input, evidence->records[k].runaway_quote).text);

    const sampled_record *record = &evidence->records[first];
    /* Rows of empty cells may come before the first that has a number. */
    if (is_header || first > 0 || options->gaps != GAPS_COUNTED)
        layout->body.begin = is_header ? record->whole.end : record->whole.begin;
    layout->columns = options->gaps == GAPS_COUNTED ? evidence->fields : evidence->width;
    if (!is_header)
        return STATUS_OK;

    layout->header = record->content;
    layout->header_short = is_one_short(evidence, record);
    layout->columns = record->width + layout->header_short;
    if (layout->header_short && !starts_with_row_names(evidence, first + 1))
        return data_error("%s, %s: the header has %" PRId64 " names, but the rows "
                          "have %" PRId64 " fields and do not start with row names; add the "
                          "missing name, or look for a separator within a number",
                          input->name, source_line(input, record->whole.begin).text, record->width,
                          evidence->width);
    return STATUS_OK;
}

exit_status check_text(const source *input, span *text)
{
    *text = without_byte_order_mark(input->bytes);
    if (span_length(*text) == 0)
        return data_error("%s is empty", input->name);
    if (span_starts_with(*text, "\xFF\xFE") || span_starts_with(*text, "\xFE\xFF"))
        return data_error("%s is not UTF-8 text; give --encoding utf-16", input->name);
    if (span_starts_with(*text, "\xFD"
                                "7zXZ") ||
        span_starts_with(*text, "\x28\xB5\x2F\xFD") ||
        (span_starts_with(*text, "BZh") && span_length(*text) > 10 &&
         !memcmp(text->begin + 4, "1AY&SY", 6)))
        return data_error("%s is packed with bzip2, xz or zstd; unpack it, or pipe it in as - from "
                          "bzcat, xzcat or zstdcat",
                          input->name);
    /* UTF-16, spreadsheets and compressed files all have a NUL this early. */
    if (memchr(text->begin, '\0', span_length(*text) < 16 ? span_length(*text) : 16))
        return data_error(
            "%s is not UTF-8 text, nor a .npy, .npz, .mat (from -v6 on), .png or gzip file; save "
            "it as CSV, or if it is text, give its --encoding",
            input->name);
    return STATUS_OK;
}

exit_status layout_detect(table_layout *layout, const source *input, const table_options *options,
                          char separator)
{
    *layout = (table_layout){0};
    if (check_text(input, &layout->body))
        return STATUS_BAD_DATA;
    sample *evidence = separator
                           ? sample_create(layout->body, separator, options->header.known_name)
                           : choose_separator(input, layout->body, options);
    if (!evidence)
        return STATUS_BAD_DATA;
    layout->separator = evidence->separator;
    exit_status status = evidence->width > 0 ? place_header(layout, evidence, input, options)
                                             : data_error("%s has no rows of data", input->name);
    sample_destroy(evidence);
    return status;
}
