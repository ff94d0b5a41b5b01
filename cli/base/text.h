/* Text from users' files. It is never assumed to end in NUL, to be valid or to be printable. */
#ifndef PAUCA_CLI_TEXT_H
#define PAUCA_CLI_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *begin, *end;
} span;

static inline size_t span_length(span text)
{
    return (size_t)(text.end - text.begin);
}

static inline span span_of(const char *string)
{
    return (span){string, string + strlen(string)};
}

static inline bool span_starts_with(span text, const char *prefix)
{
    return span_length(text) >= strlen(prefix) && memcmp(text.begin, prefix, strlen(prefix)) == 0;
}

/* Takes the prefix off, if it is there. */
static inline bool skip_prefix(span *text, const char *prefix)
{
    bool found = span_starts_with(*text, prefix);
    text->begin += found ? strlen(prefix) : 0;
    return found;
}

static inline bool same_bytes(span a, span b)
{
    return span_length(a) == span_length(b) && memcmp(a.begin, b.begin, span_length(a)) == 0;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* These reorder the rest of a terminal's line. */
static inline bool is_direction_control(uint32_t character)
{
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

/* Without the spaces and tabs around it. */
static inline span text_trim(span text)
{
    while (text.begin < text.end && (*text.begin == ' ' || *text.begin == '\t'))
        text.begin++;
    while (text.begin < text.end && (text.end[-1] == ' ' || text.end[-1] == '\t'))
        text.end--;
    return text;
}

/* Makes the C library decode UTF-8, whatever the user's locale. Call it before the rest. */
void text_init(void);

/* Takes one character off a text that is not empty. An invalid byte gives more than 0x10FFFF. */
uint32_t take_character(span *text);

bool text_is_utf8(span text);

/* Orders by code point, ignoring letter case; the result's sign is as for strcmp. */
int text_compare_caseless(span a, span b);

/* Equal for texts that differ only in letter case. */
uint64_t text_hash_caseless(span text);

/* Prints with control characters and invalid bytes escaped, so that a terminal only shows them. */
void text_print(FILE *out, span text);

/* The terminal columns that text_print fills. */
int64_t text_width(span text);

/* The start of a text, escaped and in quotes, for a message. */
typedef struct {
    char text[96];
} excerpt;
excerpt text_excerpt(span text);

/* Excerpts with commas between them, for a message. All zeros to begin with. */
enum { LISTED_NAMES = 12 };
typedef struct {
    char text[LISTED_NAMES * (sizeof(excerpt) + 2) + sizeof ", ..."];
    int64_t count;
} name_list;
void name_list_add(name_list *list, span name);

#endif
