#include "read/formats/words.h"

#include <math.h>

#include "base/memory.h"
#include "base/number_text.h"
#include "read/cells.h"
#include "read/records.h"

span without_byte_order_mark(span text)
{
    skip_prefix(&text, "\xEF\xBB\xBF");
    return text;
}

span take_line(span *text, char comment_mark)
{
    const char *begin = text->begin, *at = find_line_break_or(comment_mark, begin, text->end);
    span line = {begin, at};
    if (at < text->end && *at == comment_mark)
        at = find_line_break_or('\n', at, text->end);
    text->begin = at < text->end ? at + 1 : at;
    return line;
}

span take_word(span *line)
{
    const char *at = line->begin;
    while (at < line->end && is_padding(*at, ' '))
        at++;
    const char *begin = at;
    while (at < line->end && !is_padding(*at, ' '))
        at++;
    line->begin = at;
    return (span){begin, at};
}

bool take_count(span *text, int64_t *count)
{
    const char *begin = text->begin;
    for (*count = 0; text->begin < text->end && is_digit(*text->begin); text->begin++)
        *count = *count < INT64_MAX / 10 ? 10 * *count + (*text->begin - '0') : INT64_MAX;
    return text->begin > begin;
}

bool word_count(span word, int64_t *count)
{
    return take_count(&word, count) && word.begin == word.end;
}

bool word_number(span word, double *value)
{
    if (word.begin == word.end)
        return false;
    if (parse_double(word.begin, word.end, '.', value) == word.end && isfinite(*value))
        return true;
    cell_value cell = cell_read(word);
    *value = cell.kind == CELL_MISSING ? NAN : cell.value;
    return cell.kind != CELL_TEXT && cell.mark != MARK_COMMA;
}

static void skip_padding(span *line)
{
    while (line->begin < line->end && is_padding(*line->begin, ' '))
        line->begin++;
}

static bool ends_word(span *line)
{
    bool ends = line->begin == line->end || is_padding(*line->begin, ' ');
    skip_padding(line);
    return ends;
}

bool take_whole_word(span *line, int64_t *count)
{
    return take_count(line, count) && ends_word(line);
}

bool take_number_word(span *line, double *value)
{
    span rest = {parse_double(line->begin, line->end, '.', value), line->end};
    if (isfinite(*value) && ends_word(&rest)) {
        *line = rest;
        return true;
    }
    return line->begin < line->end && !is_padding(*line->begin, ' ') &&
           word_number(take_word(line), value) && ends_word(line);
}

span *split_lines(span text, int64_t *count)
{
    enum { PART_BYTES = 1 << 19 };
    *count = (int64_t)(span_length(text) / PART_BYTES) + 1;
    span *parts = allocate(*count, sizeof *parts);
    for (int64_t k = 0; k < *count; k++) {
        const char *end = k + 1 < *count && span_length(text) > PART_BYTES
                              ? find_line_break_or('\n', text.begin + PART_BYTES, text.end)
                              : text.end;
        parts[k] = (span){text.begin, end};
        text.begin = end;
    }
    return parts;
}
