#include "read/delimited/sample.h"

#include "base/memory.h"
#include "read/cells.h"

/* In a very wide file, the sample stops a few records past this many bytes. */
enum { SAMPLE_BYTES = 64 * 1024, RECORDS_PAST_LIMIT = 3 };

/* Returns the end of the last record. */
static const char *collect_records(sample *evidence, span text)
{
    size_t bytes = 0;
    int past_limit = 0;
    while (text.begin < text.end && evidence->count < SAMPLE_RECORDS &&
           past_limit < RECORDS_PAST_LIMIT) {
        span record = take_record(&text, evidence->separator);
        span content = {record.begin + (record.begin < record.end && *record.begin == '#'),
                        record.end};
        if (record_is_empty(content, evidence->separator))
            continue;
        bool comment = record_is_comment(record);
        sampled_record *next = evidence->records + evidence->count;
        if (!comment) {
            past_limit += bytes > SAMPLE_BYTES;
            bytes += span_length(record);
        } else if (evidence->count > 1 && next[-1].comment && next[-2].comment) {
            next[-2] = next[-1];
            evidence->count--;
        }
        evidence->records[evidence->count++] =
            (sampled_record){.whole = record, .content = content, .comment = comment};
    }
    return text.begin;
}

span sample_extent(span text)
{
    sample *lines = allocate(1, sizeof *lines);
    lines->separator = ',';
    text.end = collect_records(lines, text);
    free(lines);
    return text;
}

static void count_fields(sampled_record *record, char separator)
{
    for (field_cursor cursor = fields_of(record->content, separator); cursor.more;) {
        field cell = take_field(&cursor);
        record->fields++;
        if (span_length(cell.text) > 0)
            record->width = record->fields;
        if (cell.runaway && !record->comment && !record->runaway_quote)
            record->runaway_quote = cell.text.begin;
    }
}

/* The commonest width among records from first on. The earlier ones only break ties. */
static void find_typical_row(sample *evidence, int first)
{
    int most_votes = 0;
    for (int k = first; k < evidence->count; k++) {
        const sampled_record *record = &evidence->records[k];
        if (record->comment)
            continue;
        int votes = 0;
        for (int other = 0; other <= k; other++)
            if (evidence->records[other].width == record->width)
                votes += other >= first ? SAMPLE_RECORDS : 1;
        if (votes > most_votes || (votes == most_votes && record->width > evidence->width)) {
            most_votes = votes;
            evidence->width = record->width;
            evidence->fields = record->fields;
        }
    }
}

static bool has_name(field cell, const char *name)
{
    char buffer[256];
    bool unescape = cell.quoted && span_length(cell.text) <= sizeof buffer;
    span text = unescape ? field_unescape(cell, buffer) : cell.text;
    return text_compare_caseless(text, text_trim(span_of(name))) == 0;
}

/* If is_row, the record's numbers mark their columns as numeric. */
static void count_kinds(sample *evidence, sampled_record *record, bool is_row,
                        const char *known_name)
{
    field_cursor cursor = fields_of(record->content, evidence->separator);
    for (int64_t column = 0; cursor.more; column++) {
        field cell = take_field(&cursor);
        cell_kind kind = cell_read(cell.text).kind;
        bool in_table = column < evidence->width;
        if (kind == CELL_NUMBER) {
            record->numbers++;
            if (is_row && in_table && !evidence->numeric[column]) {
                evidence->numeric[column] = true;
                evidence->numeric_count++;
            }
            continue;
        }
        if (kind == CELL_TEXT) {
            record->words++;
            record->misplaced_words += in_table && evidence->numeric[column];
        }
        if (known_name && has_name(cell, known_name))
            record->known_name_field = column + 1;
    }
}

sample *sample_create(span text, char separator, const char *known_name)
{
    sample *evidence = allocate(1, sizeof *evidence);
    evidence->separator = separator;
    collect_records(evidence, text);
    for (int k = 0; k < evidence->count; k++)
        count_fields(&evidence->records[k], separator);

    /* The later half shows what a row is like, free of titles; so it is counted first. */
    int half = evidence->count / 2;
    find_typical_row(evidence, half);
    evidence->numeric = allocate(evidence->width, sizeof *evidence->numeric);
    for (int k = evidence->count - 1; k >= 0; k--) {
        sampled_record *record = &evidence->records[k];
        bool is_row = !record->comment && record->width == evidence->width &&
                      (k >= half || evidence->numeric_count == 0);
        count_kinds(evidence, record, is_row, known_name);
    }
    return evidence;
}

void sample_destroy(sample *evidence)
{
    if (evidence)
        free(evidence->numeric);
    free(evidence);
}
