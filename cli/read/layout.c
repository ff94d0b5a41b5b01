#include "read/layout.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "read/cells.h"
#include "read/sample.h"

/* Signs that a record is the header, from the weakest up. They add up to a score. */
enum { FITS_ROWS = 1, MOSTLY_WORDS = 2, HAS_KNOWN_NAME = 4 };

static bool looks_like_row(const sample *evidence, const sampled_record *record)
{
    return !record->comment && 2 * record->numbers > evidence->numeric_count &&
           2 * record->width > evidence->width;
}

static bool looks_like_title(const sample *evidence, const sampled_record *record)
{
    return record->comment ||
           (record->numbers == 0 && record->words > 0 && record->width != evidence->width);
}

static bool is_one_short(const sample *evidence, const sampled_record *record)
{
    return evidence->width > 2 && record->width == evidence->width - 1 &&
           record->fields != evidence->fields;
}

static int header_score(const sample *evidence, const sampled_record *record)
{
    if (record->comment && record->width != evidence->width)
        return 0;
    bool one_short = is_one_short(evidence, record);
    bool fits = one_short || record->width >= evidence->width;
    bool wordy = 2 * record->words > record->width && (one_short || record->misplaced_words > 0);
    return (fits ? FITS_ROWS : 0) + (fits && wordy ? MOSTLY_WORDS : 0) +
           (record->has_known_name ? HAS_KNOWN_NAME : 0);
}

/* The likeliest header down to the first row, or -1. Of equals, the lower is nearer the data. */
static int find_header(const sample *evidence, int *best_score)
{
    int best = -1;
    *best_score = FITS_ROWS;
    for (int k = 0; k < evidence->count; k++) {
        const sampled_record *record = &evidence->records[k];
        bool is_row = looks_like_row(evidence, record);
        int score = header_score(evidence, record);
        if (score > *best_score || (score == *best_score && best >= 0 && !is_row)) {
            best = k;
            *best_score = score;
        }
        if (is_row)
            break;
    }
    return best;
}

/* How well a separator explains the text; 0 if not at all. Best is a header that has the known
 * name, and then more numeric columns. Spaces also stand within cells, so they win only by name. */
static int64_t separator_score(const sample *evidence)
{
    int score;
    find_header(evidence, &score);
    int64_t bonus = score >= HAS_KNOWN_NAME + FITS_ROWS ? INT64_MAX / 2 : 0;
    if (evidence->width < 2 || (evidence->numeric_count == 0 && bonus == 0))
        return 0;
    return bonus + (evidence->separator == ' ' ? 1 : 1 + evidence->numeric_count);
}

/* Returns the sample under the best separator, or NULL after an error. */
static sample *choose_separator(const source *input, span text, const char *known_name)
{
    span extent = sample_extent(text);
    sample *best = NULL;
    int64_t best_score = 0;
    const char *runaway_quote = NULL;
    bool has_second_line = false;
    /* A tie goes to the first: semicolons with decimal commas can also be split at the commas. */
    for (const char *separator = "\t;|, "; *separator; separator++) {
        bool present = memchr(extent.begin, *separator, span_length(extent));
        if (!present && (best || *separator != ' '))
            continue;
        sample *evidence = sample_create(text, *separator, known_name);
        has_second_line |= evidence->count > 1;
        if (!runaway_quote && evidence->count > 0)
            runaway_quote = evidence->records[evidence->count - 1].runaway_quote;
        int64_t score = separator_score(evidence);
        sample_destroy(score > best_score ? best : evidence);
        if (score > best_score) {
            best = evidence;
            best_score = score;
        }
    }
    if (best)
        return best;
    if (runaway_quote)
        message("error", "%s, line %" PRId64 ": a quote is not closed", input->name,
                source_line(input, runaway_quote));
    else if (!has_second_line)
        message("error", "%s has no rows of data", input->name);
    else
        message("error",
                "%s does not start with a table of numbers: it needs two or more columns, "
                "separated by commas, semicolons, tabs, bars or spaces",
                input->name);
    return NULL;
}

/* Its fields after any empty first one count up from 0 or 1, as default column names do. */
static bool counts_up(const sample *evidence, const sampled_record *record, bool *after_empty)
{
    field_cursor cursor = fields_of(record->content, evidence->separator);
    span text = take_field(&cursor).text;
    *after_empty = span_length(text) == 0;
    if (record->numbers < 3 || record->numbers + *after_empty != record->width)
        return false;
    if (*after_empty)
        text = take_field(&cursor).text;
    double first = cell_read(text).value;
    for (int64_t k = 1; k < record->numbers; k++)
        if (cell_read(take_field(&cursor).text).value != first + (double)k)
            return false;
    return first == 0 || first == 1;
}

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

/* With no evident header, the first record below any titles is either names that are numbers, or
 * the first row. Sets *first to it. */
static exit_status judge_first_record(const sample *evidence, const source *input,
                                      header_request header, int *first, bool *is_header)
{
    const sampled_record *record = evidence->records;
    while (record + 1 < evidence->records + evidence->count && looks_like_title(evidence, record))
        record++;
    *first = (int)(record - evidence->records);
    *is_header = header.mode == HEADER_PRESENT;
    if (header.mode != HEADER_DETECT)
        return STATUS_OK;

    bool after_empty;
    bool counting = counts_up(evidence, record, &after_empty);
    *is_header = counting && after_empty; /* as pandas writes a bare array with its index */
    if (*is_header || !(counting || record->misplaced_words > 0))
        return STATUS_OK;
    return data_error("%s, line %" PRId64 ": cannot tell whether %s holds column names or data, "
                      "since it %s; say which with %s",
                      input->name, source_line(input, record->whole.begin),
                      text_excerpt(record->whole).text,
                      counting ? "counts the columns" : "mixes words with numbers", header.options);
}

static exit_status place_header(table_layout *layout, const sample *evidence, const source *input,
                                header_request header)
{
    int score;
    int first = header.mode == HEADER_ABSENT ? -1 : find_header(evidence, &score);
    bool is_header = true;
    if (first < 0 && judge_first_record(evidence, input, header, &first, &is_header))
        return STATUS_BAD_DATA;

    for (int k = 0; k <= first; k++)
        if (evidence->records[k].runaway_quote)
            return data_error("%s, line %" PRId64 ": a quote is not closed", input->name,
                              source_line(input, evidence->records[k].runaway_quote));

    const sampled_record *record = &evidence->records[first];
    layout->body = (span){is_header ? record->whole.end : record->whole.begin, input->bytes.end};
    layout->columns = evidence->width;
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

exit_status layout_detect(table_layout *layout, const source *input, header_request header)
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

    sample *evidence = choose_separator(input, text, header.known_name);
    if (!evidence)
        return STATUS_BAD_DATA;
    layout->separator = evidence->separator;
    exit_status status = place_header(layout, evidence, input, header);
    layout->numeric = allocate(layout->columns, sizeof *layout->numeric);
    for (int64_t column = 0; column < layout->columns && column < evidence->width; column++)
        layout->numeric[column] = evidence->numeric[column];
    sample_destroy(evidence);
    return status;
}
