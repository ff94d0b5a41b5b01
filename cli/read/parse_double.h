#ifndef PAUCA_CLI_PARSE_DOUBLE_H
#define PAUCA_CLI_PARSE_DOUBLE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the number that starts at begin, correctly rounded, as C++'s from_chars does. Returns its
 * end. If there is none, returns begin and sets *value to NaN; it may do the same whenever the
 * decimal mark is not '.'. *value may also be NaN for a number beyond the range of double. */
const char *parse_double(const char *begin, const char *end, char mark, double *value);

#ifdef __cplusplus
}
#endif

#endif
