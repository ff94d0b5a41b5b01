#include "base/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void new_line(json_writer *json)
{
    fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

void json_open(json_writer *json)
{
    fputc('{', json->out);
    json->depth++;
    json->has_members = false;
}

void json_close(json_writer *json)
{
    json->depth--;
    if (json->has_members)
        new_line(json);
    fputs(json->depth == 0 ? "}\n" : "}", json->out);
    json->has_members = true;
}

json_writer *json_key_text(json_writer *json, span key)
{
    if (json->has_members)
        fputc(',', json->out);
    json->has_members = true;
    new_line(json);
    json_text(json, key);
    fputs(": ", json->out);
    return json;
}

json_writer *json_key(json_writer *json, const char *key)
{
    return json_key_text(json, span_of(key));
}

void json_text(json_writer *json, span text)
{
    fputc('"', json->out);
    for (const char *at = text.begin; at < text.end; at++) {
        unsigned char byte = (unsigned char)*at;
        /* JSON allows the controls from U+007F to U+009F, but it is often shown on a terminal. */
        if (byte == 0xC2 && at + 1 < text.end && (unsigned char)at[1] < 0xA0)
            fprintf(json->out, "\\u%04x", (unsigned char)*++at);
        else if (byte < 0x20 || byte == 0x7F)
            fprintf(json->out, "\\u%04x", byte);
        else if (byte == '"' || byte == '\\')
            fprintf(json->out, "\\%c", byte);
        else
            fputc(byte, json->out);
    }
    fputc('"', json->out);
}

void json_count(json_writer *json, uint64_t count)
{
    fprintf(json->out, "%" PRIu64, count);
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
    char digits[32];
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    /* Without a point, many parsers would make an integer of it. */
    fprintf(json->out, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".0");
}
