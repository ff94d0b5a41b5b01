#include "base/text.h"

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

enum { LAST_CODE_POINT = 0x10FFFF, INVALID_BYTE = 0x110000 /* plus the byte */ };

void text_init(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
}

uint32_t take_character(span *text)
{
    unsigned char first = (unsigned char)*text->begin;
    if (first < 0x80) {
        text->begin++;
        return first;
    }
    mbstate_t state = {0};
    wchar_t wide = 0;
    size_t length = mbrtowc(&wide, text->begin, span_length(*text), &state);
    bool valid = length <= span_length(*text) && (uint32_t)wide <= LAST_CODE_POINT;
    text->begin += valid ? length : 1;
    return valid ? (uint32_t)wide : (uint32_t)INVALID_BYTE + first;
}

static inline uint32_t take_lower_case(span *text)
{
    uint32_t character = (unsigned char)*text->begin;
    if (character < 0x80) {
        text->begin++;
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    }
    character = take_character(text);
    return character <= LAST_CODE_POINT ? (uint32_t)towlower((wint_t)character) : character;
}

bool text_is_utf8(span text)
{
    while (text.begin < text.end)
        if (take_character(&text) > LAST_CODE_POINT)
            return false;
    return true;
}

int text_compare_caseless(span a, span b)
{
    while (a.begin < a.end && b.begin < b.end) {
        uint32_t from_a = take_lower_case(&a), from_b = take_lower_case(&b);
        if (from_a != from_b)
            return from_a < from_b ? -1 : 1;
    }
    return (a.begin < a.end) - (b.begin < b.end);
}

uint64_t text_hash_caseless(span text)
{
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    while (text.begin < text.end)
        hash = (hash ^ take_lower_case(&text)) * 0x100000001B3;
    return hash;
}

typedef struct {
    char bytes[8];
    int width;
} glyph;

static glyph take_glyph(span *text)
{
    const char *start = text->begin;
    uint32_t character = take_character(text);
    glyph shown = {"", 0};
    if (character > LAST_CODE_POINT || character < 0x20 || character == 0x7F) {
        shown.width = snprintf(shown.bytes, sizeof shown.bytes, "\\x%02X", character & 0xFF);
    } else if ((character >= 0x80 && character < 0xA0) || is_direction_control(character)) {
        shown.width = snprintf(shown.bytes, sizeof shown.bytes, "\\u%04X", character & 0xFFFF);
    } else {
        memcpy(shown.bytes, start, (size_t)(text->begin - start));
        int width = wcwidth((wchar_t)character);
        shown.width = width < 0 ? 1 : width;
    }
    return shown;
}

void text_print(FILE *out, span text)
{
    while (text.begin < text.end)
        fputs(take_glyph(&text).bytes, out);
}

int64_t text_width(span text)
{
    int64_t width = 0;
    while (text.begin < text.end)
        width += take_glyph(&text).width;
    return width;
}

excerpt text_excerpt(span text)
{
    excerpt quoted = {"\""};
    size_t used = 1, room = sizeof quoted.text;
    while (text.begin < text.end && used + sizeof(glyph) + sizeof "...\"" < room)
        used += (size_t)snprintf(quoted.text + used, room - used, "%s", take_glyph(&text).bytes);
    snprintf(quoted.text + used, room - used, "%s\"", text.begin < text.end ? "..." : "");
    return quoted;
}

void name_list_add(name_list *list, span name)
{
    if (list->count++ > LISTED_NAMES)
        return;
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used > 0 ? ", " : "",
             list->count > LISTED_NAMES ? "..." : text_excerpt(name).text);
}
