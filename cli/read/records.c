#include "read/records.h"

typedef char byte_vector __attribute__((vector_size(16)));

/* Every byte of a file passes through here, so it tests 16 at once. */
inline const char *find_line_break_or(char other, const char *at, const char *end)
{
    for (; end - at >= (int64_t)sizeof(byte_vector); at += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, at, sizeof bytes);
        byte_vector found = (byte_vector)((bytes == '\n') | (bytes == '\r') | (bytes == other));
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        if (!(halves[0] | halves[1]))
            continue;
        if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
            break;
        return halves[0] ? at + __builtin_ctzll(halves[0]) / 8
                         : at + 8 + __builtin_ctzll(halves[1]) / 8;
    }
    while (at < end && !is_line_break(*at) && *at != other)
        at++;
    return at;
}

/* Returns end if there is none. */
static const char *find_closing_quote(const char *opening, const char *end)
{
    for (const char *at = opening + 1; at < end; at += 2) {
        at = memchr(at, '"', (size_t)(end - at));
        if (!at)
            break;
        if (at + 1 == end || at[1] != '"')
            return at;
    }
    return end;
}

static bool starts_field(const char *position, const char *record, char separator)
{
    const char *at = position;
    while (at > record && is_padding(at[-1], separator))
        at--;
    return at == record || (separator == ' ' ? at < position : at[-1] == separator);
}

bool record_is_comment(span record)
{
    return span_length(record) >= 2 && record.begin[0] == '#' && record.begin[1] == ' ';
}

span take_record(span *text, char separator)
{
    const char *begin = text->begin, *end = text->end;
    const char *at = find_line_break_or('"', begin, end);
    while (at < end && *at == '"') {
        if (!record_is_comment(*text) && starts_field(at, begin, separator))
            at = find_closing_quote(at, end);
        if (at < end)
            at = find_line_break_or('"', at + 1, end);
    }
    text->begin = at < end ? at + 1 : end; /* the LF of a CRLF makes an empty record */
    return (span){begin, at};
}

bool record_is_empty(span record, char separator)
{
    for (const char *at = record.begin; at < record.end; at++)
        if (*at != separator && *at != '"' && !is_padding(*at, separator))
            return false;
    return true;
}

bool record_has_cells(span record, char separator)
{
    return span_length(fields_of(record, separator).rest) > 0;
}

bool record_is_row(span record, char separator, bool empty_cells_count)
{
    if (record_is_comment(record))
        return false;
    return empty_cells_count ? record_has_cells(record, separator)
                             : !record_is_empty(record, separator);
}

field_cursor fields_of(span record, char separator)
{
    while (record.begin < record.end && is_padding(*record.begin, separator))
        record.begin++;
    while (record.begin < record.end && is_padding(record.end[-1], separator))
        record.end--;
    return (field_cursor){record, separator, true};
}

field take_field(field_cursor *cursor)
{
    const char *begin = cursor->rest.begin, *end = cursor->rest.end;
    const char *closing = begin < end && *begin == '"' ? find_closing_quote(begin, end) : NULL;
    const char *at = closing ? closing : begin;
    if (cursor->separator != ' ')
        at = find_line_break_or(cursor->separator, at, end);
    while (!end_field_at(cursor, at))
        at++;

    field cell = {text_trim((span){begin, at}), false, false};
    if (closing && closing + 1 == cell.text.end) {
        cell.text = text_trim((span){begin + 1, closing});
        cell.quoted = true;
    } else if (closing) {
        size_t length = (size_t)(closing - begin);
        cell.runaway = closing == end || memchr(begin, '\n', length) || memchr(begin, '\r', length);
    }
    return cell;
}

/* Sets the top bit of each byte that is c. */
static uint64_t bytes_equal(uint64_t word, char c)
{
    const uint64_t ones = 0x0101010101010101, low = 127 * ones;
    word ^= (unsigned char)c * ones;
    return ~(((word & low) + low) | word | low);
}

int64_t skip_plain_fields(field_cursor *cursor, int64_t most)
{
    const char *at = cursor->rest.begin, *separator = NULL;
    int64_t count = 0;
    if (cursor->separator == ' ' || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
        return 0;
    for (uint64_t word; count < most && cursor->rest.end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        if (bytes_equal(word, '"'))
            break;
        uint64_t found = bytes_equal(word, cursor->separator);
        int64_t here = (int64_t)((found >> 7) * 0x0101010101010101 >> 56);
        for (; count + here > most; here--)
            found ^= UINT64_C(1) << (63 - __builtin_clzll(found));
        separator = found ? at + 7 - __builtin_clzll(found | 1) / 8 : separator;
        count += here;
    }
    if (separator)
        end_field_at(cursor, separator);
    return count;
}

span field_unescape(field cell, char *buffer)
{
    char *next = buffer;
    for (const char *at = cell.text.begin; at < cell.text.end; at++) {
        *next++ = *at;
        at += cell.quoted && *at == '"';
    }
    return (span){buffer, next};
}
