#include "base/json.h"

#include <math.h>

#include "base/number_text.h"

static void new_line(json_writer *json)
{
    fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void open_with(json_writer *json, char bracket)
{
    putc_unlocked(bracket, json->out);
    json->depth++;
    json->has_members = false;
}

static void close_with(json_writer *json, char bracket)
{
    json->depth--;
    if (json->has_members && !json->line_depth)
        new_line(json);
    putc_unlocked(bracket, json->out);
    if (json->depth == 0)
        putc_unlocked('\n', json->out);
    if (json->depth < json->line_depth)
        json->line_depth = 0;
    json->has_members = true;
}

void json_open(json_writer *json)
{
    open_with(json, '{');
}

void json_close(json_writer *json)
{
    close_with(json, '}');
}

void json_open_array(json_writer *json)
{
    open_with(json, '[');
}

void json_close_array(json_writer *json)
{
    close_with(json, ']');
}

void json_one_line(json_writer *json)
{
    json->line_depth = json->depth;
}

json_writer *json_item(json_writer *json)
{
    if (json->has_members)
        fputs(json->line_depth ? ", " : ",", json->out);
    if (!json->line_depth)
        new_line(json);
    json->has_members = true;
    return json;
}

json_writer *json_key_text(json_writer *json, span key)
{
    json_text(json_item(json), key);
    fputs(": ", json->out);
    return json;
}

json_writer *json_key(json_writer *json, const char *key)
{
    return json_key_text(json, span_of(key));
}

void json_text(json_writer *json, span text)
{
    putc_unlocked('"', json->out);
    while (text.begin < text.end) {
        const char *at = text.begin;
        uint32_t character = take_character(&text);
        /* JSON allows some of these controls, but it is often shown on a terminal. */
        if (character < 0x20 || (character >= 0x7F && character < 0xA0) ||
            is_direction_control(character) || character > 0x10FFFF) {
            fprintf(json->out, "\\u%04x", character > 0x10FFFF ? 0xFFFDU : character);
            continue;
        }
        if (character == '"' || character == '\\')
            putc_unlocked('\\', json->out);
        for (; at < text.begin; at++)
            putc_unlocked(*at, json->out);
    }
    putc_unlocked('"', json->out);
}

void json_count(json_writer *json, uint64_t count)
{
    char digits[LONGEST_FORMATTED];
    fwrite(digits, 1, (size_t)(format_count(digits, count) - digits), json->out);
}

void json_bool(json_writer *json, bool value)
{
    fputs(value ? "true" : "false", json->out);
}

void json_number(json_writer *json, double value)
{
    if (!isfinite(value)) {
        fputs("null", json->out);
        return;
    }
    char digits[LONGEST_FORMATTED + 1];
    *format_double(digits, value) = '\0';
    fputs(digits, json->out);
    if (!strpbrk(digits, ".e")) /* many parsers would make an integer of it */
        fputs(".0", json->out);
}
