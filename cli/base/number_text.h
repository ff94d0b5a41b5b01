/* Numbers from text and to text, quickly and without loss. */
#ifndef PAUCA_CLI_NUMBER_TEXT_H
#define PAUCA_CLI_NUMBER_TEXT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the number that starts at begin, correctly rounded, as C++'s from_chars does. Returns its
 * end. If there is none, returns begin and sets *value to NaN; it may do the same whenever the
 * decimal mark is not '.'. *value may also be NaN for a number beyond the range of double. */
const char *parse_double(const char *begin, const char *end, char mark, double *value);

enum { LONGEST_FORMATTED = 24 };

/* These write at most LONGEST_FORMATTED characters and no NUL, and return their end. A double gets
 * the fewest digits that read back as the same one. */
char *format_double(char *out, double value);
char *format_count(char *out, uint64_t count);

#ifdef __cplusplus
}
#endif

#endif
