#include "read/delimited/transposition.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "read/delimited/header.h"
#include "read/delimited/layout.h"
#include "read/delimited/separator.h"

/* Each band of records has a cursor for every column, so there must be far fewer than records. */
enum { MOST_BANDS = 16, LEAST_RECORDS_IN_A_BAND = 64 };

typedef struct {
    source *input;
    span text; /* from the first record of the table */
    char separator;
    int64_t width;
    bool first_is_short; /* it has no field above the variables' names, as from R */
    span *records;
    int64_t count, bands;
    size_t *cursors; /* for each band and column, its length, and then where its next field goes */
    char *out;       /* NULL while measuring */
    int64_t faults[MOST_BANDS]; /* the first record of each that does not fit, from 1 */
} transposer;

/* A space in front keeps a field from making a comment of its line, and quotes show an empty field
 * between spaces. */
static void put_field(const transposer *job, size_t *cursor, span text, bool first)
{
    if (span_length(text) == 0 && job->separator == ' ')
        text = span_of("\"\"");
    if (job->out) {
        char *at = job->out + *cursor;
        *at = job->separator;
        if (first)
            *at = ' ';
        memcpy(at + 1, text.begin, span_length(text));
    }
    *cursor += span_length(text) + 1;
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

typedef struct {
    int64_t fields;
    const char *runaway_quote; /* or NULL */
    bool fits;
} record_fit;

static record_fit put_record(const transposer *job, int64_t index, size_t *cursors)
{
    record_fit fit = {.fits = true};
    if (index == 0 && job->first_is_short)
        put_field(job, &cursors[fit.fields++], span_of(""), true);
    for (field_cursor cursor = fields_of(job->records[index], job->separator); cursor.more;) {
        field cell = take_field(&cursor);
        if (cell.runaway)
            return (record_fit){.runaway_quote = cell.text.begin};
        if (fit.fields < job->width)
            put_field(job, &cursors[fit.fields], spelling_of(cell), index == 0);
        else
            fit.fits &= span_length(cell.text) == 0;
        fit.fields++;
    }
    fit.fits &= fit.fields >= job->width;
    return fit;
}

static void put_band(void *user, int64_t band)
{
    transposer *job = user;
    int64_t first = job->count * band / job->bands, end = job->count * (band + 1) / job->bands;
    for (int64_t k = first; k < end && !job->faults[band]; k++)
        if (!put_record(job, k, job->cursors + band * job->width).fits)
            job->faults[band] = k + 1;
    if (first < end)
        source_release(job->input, (span){job->records[first].begin, job->records[end - 1].end});
}

static exit_status refuse_record(const transposer *job, int64_t index)
{
    const source *input = job->input;
    span record = job->records[index];
    record_fit fit = put_record(job, index, job->cursors);
    if (fit.runaway_quote)
        return data_error("%s, %s: a quote is not closed", input->name,
                          source_line(input, fit.runaway_quote).text);
    return data_error("%s, %s: the row has %" PRId64 " field%s, but the table has %" PRId64
                      " columns: %s",
                      input->name, source_line(input, record.begin).text, fit.fields,
                      plural(fit.fields), job->width, text_excerpt(record).text);
}

/* Returns the line of each. */
static int64_t *list_records(transposer *job)
{
    source so_far = *job->input;
    int64_t line = 1, *lines = NULL;
    for (span text = job->text; text.begin < text.end;) {
        span record = take_record(&text, job->separator);
        if (!record_is_row(record, job->separator, false))
            continue;
        size_t count = (size_t)job->count++;
        if (!lines || (count & (count - 1)) == 0) { /* full at each power of two */
            lines = reallocate(lines, (2 * count + 1) * sizeof *lines);
            job->records = reallocate(job->records, (2 * count + 1) * sizeof record);
        }
        job->records[count] = record;
        lines[count] = line += source_line_number(&so_far, record.begin) - 1;
        so_far.bytes.begin = record.begin;
    }
    return lines;
}

static exit_status rewrite(transposer *job)
{
    job->bands = job->count / LEAST_RECORDS_IN_A_BAND + 1;
    job->bands = job->bands < MOST_BANDS ? job->bands : MOST_BANDS;
    job->cursors = allocate(job->bands * job->width, sizeof *job->cursors);
    parallel_for(job->bands, put_band, job);
    for (int64_t band = 0; band < job->bands; band++)
        if (job->faults[band])
            return refuse_record(job, job->faults[band] - 1);
    size_t length = 0;
    for (int64_t column = 0; column < job->width; column++, length++) {
        for (int64_t band = 0; band < job->bands; band++) {
            size_t *cursor = &job->cursors[band * job->width + column], start = length;
            length += *cursor;
            *cursor = start;
        }
    }
    job->out = allocate((int64_t)length, 1);
    parallel_for(job->bands, put_band, job);
    for (int64_t column = 0; column < job->width; column++)
        job->out[job->cursors[(job->bands - 1) * job->width + column]] = '\n';
    source_replace(job->input, job->out, length);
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
    int64_t *lines = list_records(&job);
    exit_status status = rewrite(&job);
    input->lines = lines;
    input->line_count = job.count;
    free(job.cursors);
    free(job.records);
    return status;
}
