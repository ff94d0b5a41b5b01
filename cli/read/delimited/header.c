#include "read/delimited/header.h"

#include <math.h>

#include "base/text_index.h"

/* Signs that a record is the header, from the weakest up. They add up to a score. */
enum { FITS_ROWS = 1, MOSTLY_WORDS = 2, HAS_KNOWN_NAME = 4 };

typedef struct {
    int record, score; /* record is -1 if there is no evident header */
    int rival;         /* -1, or a record above it with the same score */
} header_guess;

/* Such as 12%, "about 0.5" or #DIV/0!. In one column, no neighbours tell it from a name. */
static bool is_spoilt_value(const sample *evidence, const sampled_record *record)
{
    span text = text_trim(record->whole);
    if (evidence->width != 1 || record->width != 1 || record->words == 0 || record->comment)
        return false;
    for (const char *at = text.begin; at + 2 < text.end; at++)
        if (is_digit(at[0]) && (at[1] == '.' || at[1] == ',') && is_digit(at[2]))
            return true;
    return is_digit(*text.begin) || cell_is_dressed_number(text) ||
           (*text.begin == '#' && strchr("!?", text.end[-1]));
}

static bool looks_like_row(const sample *evidence, const sampled_record *record)
{
    return (!record->comment && 2 * record->numbers > evidence->numeric_count &&
            2 * record->width > evidence->width) ||
           is_spoilt_value(evidence, record);
}

bool looks_like_title(const sample *evidence, const sampled_record *record)
{
    if (record->comment)
        return true;
    /* One with numbers, such as "Trial 7", must be far shorter than a row. */
    return record->words > 0 && (record->numbers == 0 ? record->width != evidence->width
                                                      : 2 * record->width < evidence->width);
}

bool is_one_short(const sample *evidence, const sampled_record *record)
{
    return evidence->width > 2 && record->width == evidence->width - 1 &&
           record->fields != evidence->fields;
}

static int header_score(const sample *evidence, const sampled_record *record, bool array)
{
    /* Arrays seldom have names, so more words than their rows have fields are a title. */
    if ((record->comment && record->width != evidence->width) ||
        (array && record->width > evidence->fields) || is_spoilt_value(evidence, record))
        return 0;
    bool one_short = is_one_short(evidence, record);
    bool fits = one_short || record->width >= evidence->width;
    bool wordy = 2 * record->words > record->width && (one_short || record->misplaced_words > 0);
    return (fits ? FITS_ROWS : 0) + (fits && wordy ? MOSTLY_WORDS : 0) +
           (record->known_name_field > 0 ? HAS_KNOWN_NAME : 0);
}

/* The likeliest header down to the first row. Of equals, one that is no comment is better, and then
 * the lower, which is nearer the data. */
static header_guess guess_header(const sample *evidence, const table_options *options)
{
    header_guess best = {-1, FITS_ROWS, -1};
    for (int k = 0; k < evidence->count; k++) {
        const sampled_record *record = &evidence->records[k];
        bool is_row = looks_like_row(evidence, record);
        int score = header_score(evidence, record, options->array);
        if (score > best.score) {
            best = (header_guess){k, score, -1};
        } else if (score == best.score && best.record >= 0 && !is_row) {
            bool alike = record->comment == evidence->records[best.record].comment;
            if (alike || !record->comment)
                best = (header_guess){k, score, alike ? best.record : -1};
        }
        if (is_row)
            break;
    }
    return best;
}

bool has_known_header(const sample *evidence, const table_options *options)
{
    return guess_header(evidence, options).score >= HAS_KNOWN_NAME + FITS_ROWS;
}

/* The two could be names over their units as well as a title over names. */
static bool could_be_names_over_units(const sample *evidence, const sampled_record *upper,
                                      const sampled_record *lower)
{
    int line_feeds = 0;
    for (const char *at = upper->whole.end; at < lower->whole.begin; at++)
        line_feeds += *at == '\n';
    /* Between spaces, a sentence that mentions the name looks like a header. */
    bool mere_mention =
        evidence->separator == ' ' && upper->known_name_field != lower->known_name_field;
    return line_feeds <= 1 && !mere_mention &&
           (upper->width == evidence->width || upper->width == lower->width);
}

/* Every later record starts with a number that has a decimal mark, or with a missing one. */
static bool fractions_follow(const sample *evidence, const sampled_record *record)
{
    while (++record < evidence->records + evidence->count) {
        field_cursor cursor = fields_of(record->content, evidence->separator);
        cell_value cell = cell_read(take_field(&cursor).text);
        if (cell.kind == CELL_NUMBER && cell.mark == MARK_NONE)
            return false;
    }
    return true;
}

/* Its fields after any empty first one count up from 0 or 1, as default column names do. */
static bool counts_up(const sample *evidence, const sampled_record *record,
                      const table_options *options, bool *after_empty)
{
    field_cursor cursor = fields_of(record->content, evidence->separator);
    span text = take_field(&cursor).text;
    *after_empty = span_length(text) == 0;
    if (record->numbers == 0 || record->numbers + *after_empty != record->width)
        return false;
    if (*after_empty)
        text = take_field(&cursor).text;
    cell_value first = cell_read(text);
    for (int64_t k = 1; k < record->numbers; k++)
        if (cell_read(take_field(&cursor).text).value != first.value + (double)k)
            return false;
    if (record->numbers >= 3)
        return first.value == 0 || first.value == 1;
    /* So few numbers prove little, unless they are written unlike those below. */
    return first.value == 0 && first.mark == MARK_NONE &&
           (*after_empty ? options->array || options->vector
                         : options->array && fractions_follow(evidence, record));
}

/* Every later record starts with a word, as it does under an empty corner. */
static bool names_follow(const sample *evidence, const sampled_record *record)
{
    while (++record < evidence->records + evidence->count) {
        field_cursor cursor = fields_of(record->content, evidence->separator);
        if (!record->comment && cell_read(take_field(&cursor).text).kind != CELL_TEXT)
            return false;
    }
    return true;
}

/* Its numbers are whole and all differ, as those that identify genes do. */
static bool could_be_identifiers(const sample *evidence, const sampled_record *record)
{
    text_index seen = {0};
    for (field_cursor cursor = fields_of(record->content, evidence->separator); cursor.more;) {
        span text = take_field(&cursor).text;
        cell_value cell = cell_read(text);
        if (cell.kind == CELL_NUMBER && cell.mark == MARK_NONE && cell.value >= 0)
            text_index_add(&seen, text, 0);
    }
    bool all = seen.count == record->numbers && seen.count >= 3;
    text_index_destroy(&seen);
    return all;
}

typedef struct {
    double least, largest;
    bool ordered; /* strictly, up or down */
} number_run;

static number_run numbers_of(const sample *evidence, const sampled_record *record)
{
    number_run run = {INFINITY, -INFINITY};
    double previous = NAN;
    int64_t rises = 0, falls = 0;
    for (field_cursor cursor = fields_of(record->content, evidence->separator); cursor.more;) {
        cell_value cell = cell_read(take_field(&cursor).text);
        if (cell.kind != CELL_NUMBER)
            continue;
        rises += cell.value > previous;
        falls += cell.value < previous;
        previous = cell.value;
        run = (number_run){fmin(run.least, cell.value), fmax(run.largest, cell.value)};
    }
    run.ordered = rises == record->numbers - 1 || falls == record->numbers - 1;
    return run;
}

/* As wavelengths over a spectrum: ordered, and far above the next record or too long for chance. */
static bool could_be_axis(const sample *evidence, const sampled_record *record)
{
    number_run first = numbers_of(evidence, record), next = numbers_of(evidence, record + 1);
    return record->numbers >= 4 && first.ordered && first.least > 0 &&
           (first.least > 10 * fmax(next.largest, -next.least) ||
            (record->numbers >= 20 && !next.ordered));
}

/* With no evident header, the first record below any titles is either names that are numbers, or
 * the first row. */
static exit_status judge_first_record(const sample *evidence, const source *input,
                                      const table_options *options, int *first, bool *is_header)
{
    const sampled_record *record = evidence->records, *last = record + evidence->count - 1;
    while (record < last && looks_like_title(evidence, record))
        record++;
    *first = (int)(record - evidence->records);
    *is_header = options->header.mode == HEADER_PRESENT;
    if (options->header.mode != HEADER_DETECT || record == last)
        return STATUS_OK;

    bool after_empty;
    bool counting = counts_up(evidence, record, options, &after_empty);
    *is_header = counting && after_empty; /* as pandas writes a bare array with its index */
    *is_header |= after_empty && record->numbers == 0 && record->misplaced_words > 0;
    *is_header |= after_empty && !options->array && names_follow(evidence, record);
    bool identifying =
        options->transpose && !options->array && could_be_identifiers(evidence, record) &&
        (after_empty || names_follow(evidence, record) || fractions_follow(evidence, record));
    bool ordered = !options->array && could_be_axis(evidence, record);
    *is_header |= after_empty && (identifying || ordered);
    if (*is_header || !(counting || identifying || ordered || record->misplaced_words > 0))
        return STATUS_OK;
    return data_error("%s, %s: cannot tell whether %s holds column names or data, "
                      "since it %s; say which with %s",
                      input->name, source_line(input, record->whole.begin).text,
                      text_excerpt(record->whole).text,
                      counting      ? "counts the columns"
                      : identifying ? "has whole numbers that all differ"
                      : ordered     ? "has ordered numbers, like wavelengths"
                                    : "mixes words with numbers",
                      options->header.options);
}

exit_status find_first_record(const sample *evidence, const source *input,
                              const table_options *options, int *first, bool *is_header)
{
    header_guess guess = guess_header(evidence, options);
    if (options->header.mode == HEADER_ABSENT || guess.record < 0)
        return judge_first_record(evidence, input, options, first, is_header);
    *first = guess.record;
    *is_header = true;
    if (guess.rival < 0 || options->array)
        return STATUS_OK;

    const sampled_record *upper = &evidence->records[guess.rival];
    const sampled_record *lower = &evidence->records[guess.record];
    if (!could_be_names_over_units(evidence, upper, lower))
        return STATUS_OK;
    return data_error("%s, %s: cannot tell whether %s holds the column names, or "
                      "units for the names %s above it; remove the line that is not the header",
                      input->name, source_line(input, lower->whole.begin).text,
                      text_excerpt(lower->whole).text, text_excerpt(upper->whole).text);
}
