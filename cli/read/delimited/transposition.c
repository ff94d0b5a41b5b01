#include "read/delimited/transposition.h"

#include <inttypes.h>

#include "base/memory.h"
#include "read/delimited/header.h"
#include "read/delimited/layout.h"
#include "read/delimited/separator.h"

typedef struct {
    source *input;
    span text; /* from the first record of the table */
    char separator;
    int64_t width;
    bool first_is_short; /* it has no field above the variables' names, as from R */
    size_t *cursors;     /* for each column, its length, and then where its next field goes */
    char *out;           /* NULL while measuring */
} transposer;

/* A space in front keeps a field from making a comment of its line, and quotes show an empty field
 * between spaces. */
static void put_field(transposer *job, int64_t column, span text, bool first)
{
    if (span_length(text) == 0 && job->separator == ' ')
        text = span_of("\"\"");
    if (job->out) {
        char *at = job->out + job->cursors[column];
        *at = job->separator;
        if (first)
            *at = ' ';
        memcpy(at + 1, text.begin, span_length(text));
    }
    job->cursors[column] += span_length(text) + 1;
}

/* As the file has it, with any quotes. */
static span spelling_of(field cell)
{
    if (!cell.quoted)
        return cell.text;
    span text = cell.text;
    while (*--text.begin != '"') {
    }
    while (*text.end++ != '"') {
    }
    return text;
}

static exit_status put_record(transposer *job, span record, bool first)
{
    const source *input = job->input;
    int64_t column = 0;
    if (first && job->first_is_short)
        put_field(job, column++, span_of(""), first);
    bool too_long = false;
    for (field_cursor cursor = fields_of(record, job->separator); cursor.more; column++) {
        field cell = take_field(&cursor);
        if (cell.runaway)
            return data_error("%s, %s: a quote is not closed", input->name,
                              source_line(input, cell.text.begin).text);
        if (column < job->width)
            put_field(job, column, spelling_of(cell), first);
        else
            too_long |= span_length(cell.text) > 0;
    }
    if (!too_long && column >= job->width)
        return STATUS_OK;
    return data_error("%s, %s: the row has %" PRId64 " field%s, but the table has %" PRId64
                      " columns: %s",
                      input->name, source_line(input, record.begin).text, column, plural(column),
                      job->width, text_excerpt(record).text);
}

/* If lines is not NULL, it receives the line of each record. */
static exit_status put_records(transposer *job, int64_t *lines, int64_t *count)
{
    source so_far = *job->input;
    int64_t line = 1;
    *count = 0;
    for (span text = job->text; text.begin < text.end;) {
        span record = take_record(&text, job->separator);
        if (!record_is_row(record, job->separator, false))
            continue;
        if (put_record(job, record, *count == 0))
            return STATUS_BAD_DATA;
        if (lines) {
            lines[*count] = line += source_line_number(&so_far, record.begin) - 1;
            source_release(job->input, (span){so_far.bytes.begin, record.begin});
            so_far.bytes.begin = record.begin;
        }
        ++*count;
    }
    return STATUS_OK;
}

static exit_status rewrite(transposer *job)
{
    int64_t count;
    if (put_records(job, NULL, &count))
        return STATUS_BAD_DATA;
    size_t length = 0;
    for (int64_t column = 0; column < job->width; column++) {
        size_t line_length = job->cursors[column] + 1;
        job->cursors[column] = length;
        length += line_length;
    }
    job->out = allocate((int64_t)length, 1);
    int64_t *lines = allocate(count, sizeof *lines);
    put_records(job, lines, &count);
    for (int64_t column = 0; column < job->width; column++)
        job->out[job->cursors[column]] = '\n';
    source_replace(job->input, job->out, length);
    job->input->lines = lines;
    job->input->line_count = count;
    return STATUS_OK;
}

/* The table starts at the first record that is as wide as its rows. */
static void find_table(transposer *job, const sample *evidence)
{
    const sampled_record *record = evidence->records, *last = record + evidence->count - 1;
    while (record < last && !is_one_short(evidence, record) && looks_like_title(evidence, record))
        record++;
    job->text.begin = record->whole.begin;
    job->first_is_short = is_one_short(evidence, record);
    job->separator = evidence->separator;
    job->width = evidence->width;
    /* The last values of most rows may be missing. */
    for (; record <= last; record++)
        if (!record->comment && record->fields == evidence->fields && record->width > job->width)
            job->width = record->width;
}

exit_status transpose_text(source *input, const table_options *options, char *separator)
{
    transposer job = {input};
    table_options untransposed = *options;
    untransposed.header.known_name = NULL;
    sample *evidence =
        check_text(input, &job.text) ? NULL : choose_separator(input, job.text, &untransposed);
    if (!evidence)
        return STATUS_BAD_DATA;
    find_table(&job, evidence);
    sample_destroy(evidence);
    *separator = job.separator;
    job.cursors = allocate(job.width, sizeof *job.cursors);
    exit_status status = rewrite(&job);
    free(job.cursors);
    return status;
}
