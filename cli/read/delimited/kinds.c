#include "read/delimited/kinds.h"

#include "base/memory.h"
#include "read/delimited/row.h"

enum { WORDS_TO_SETTLE = 250 };

/* A number in a form that is not read must get its error, and not pass for a label. */
static cell_kind kind_of(span text)
{
    cell_kind kind = cell_read(text).kind;
    return kind == CELL_INFINITE || (kind == CELL_TEXT && cell_is_dressed_number(text))
               ? CELL_NUMBER
               : kind;
}

enum { SETTLED = WORDS_TO_SETTLE + 1 };

/* words has how many a column has shown so far, or SETTLED. Returns how many it settles. */
static int64_t weigh_row(table *data, span record, unsigned char *words)
{
    int64_t settled = 0;
    field_cursor cursor = fields_of(record, data->layout.separator);
    for (int64_t column = 0; cursor.more && column < data->width; column++) {
        span text = take_field(&cursor).text;
        cell_kind kind = words[column] == SETTLED ? CELL_MISSING : kind_of(text);
        if (kind == CELL_MISSING)
            continue;
        if (kind == CELL_TEXT || words[column] > 0)
            data->columns[column].textual = kind == CELL_TEXT;
        words[column] = kind == CELL_TEXT ? words[column] + 1 : SETTLED;
        settled += words[column] == SETTLED;
    }
    return settled;
}

void find_text_columns(table *data)
{
    unsigned char *words = allocate(data->width, 1), *roles = data->roles;
    int64_t open = 0;
    for (int64_t column = 0; column < data->width; column++) {
        if (roles[column] == ROLE_MATRIX || roles[column] == ROLE_NUMBERS)
            open++;
        else
            words[column] = SETTLED;
    }
    span text = data->layout.body, record;
    for (const char *kept = text.begin; open > 0 && take_row(data, &text, text.end, &record);) {
        open -= weigh_row(data, record, words);
        if (text.begin - kept > 1 << 24) { /* a column may be empty for most of the file */
            source_release(&data->input, (span){kept, text.begin});
            kept = text.begin;
        }
    }
    free(words);
    for (int64_t column = 0; column < data->width && !data->options.numbers_only; column++)
        if (data->columns[column].textual)
            roles[column] = roles[column] == ROLE_MATRIX ? ROLE_LEVELS : ROLE_LABELS;
}
