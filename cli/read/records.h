/* Cuts delimited text into records, and records into fields.
 *
 * A record is a line, or several if a quoted field holds line breaks. A quote opens a field only
 * at its start, and is doubled inside one. The separator ' ' means any run of spaces and tabs. */
#ifndef PAUCA_CLI_RECORDS_H
#define PAUCA_CLI_RECORDS_H

#include "base/text.h"

static inline bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

/* Returns end if there is neither. */
const char *find_line_break_or(char other, const char *at, const char *end);

/* Takes one record and its line break off a text that is not empty. */
span take_record(span *text, char separator);

/* It has nothing but separators, padding and quotes. */
bool record_is_empty(span record, char separator);

/* It starts with "# ". The space tells it from a cell such as #N/A. */
bool record_is_comment(span record);

/* It shows a cell, if only an empty one: it is no blank line. */
bool record_has_cells(span record, char separator);

/* It is no comment, and has a value or, if empty cells count, one of those. */
bool record_is_row(span record, char separator, bool empty_cells_count);

typedef struct {
    span text; /* without padding and enclosing quotes; quotes within are still doubled */
    bool quoted;
    bool runaway; /* its opening quote has no proper end, and may have swallowed other fields */
} field;

typedef struct {
    span rest; /* without padding at either end */
    char separator;
    bool more; /* another field follows, even if rest is empty */
} field_cursor;

field_cursor fields_of(span record, char separator);

/* Needs cursor->more. */
field take_field(field_cursor *cursor);

/* Passes over up to so many fields, as far as that is quick: not to the last, nor to a quote.
 * Returns how many. */
int64_t skip_plain_fields(field_cursor *cursor, int64_t most);

/* Moves on to the next field if the present one ends at position, and says whether it does. */
static inline bool end_field_at(field_cursor *cursor, const char *position)
{
    const char *end = cursor->rest.end;
    char separator = cursor->separator;
    cursor->more = position < end;
    if (cursor->more) {
        if (*position != separator && !(separator == ' ' && *position == '\t'))
            return false;
        do
            position++;
        while (position < end && is_padding(*position, separator));
    }
    cursor->rest.begin = position;
    return true;
}

/* Copies a field's text to buffer, with doubled quotes made single. */
span field_unescape(field cell, char *buffer);

#endif
