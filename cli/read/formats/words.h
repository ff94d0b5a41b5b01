/* Cuts text into lines, and lines into the words between spaces and tabs. */
#ifndef PAUCA_CLI_WORDS_H
#define PAUCA_CLI_WORDS_H

#include "base/text.h"

span without_byte_order_mark(span text);

/* Without its line break, and without a comment that starts with the mark. The LF of a CRLF makes
 * an empty line. */
span take_line(span *text, char comment_mark);

/* Is empty at the end of the line. */
span take_word(span *line);

/* Takes digits, and returns false if there are none. A number too large becomes INT64_MAX. */
bool take_count(span *text, int64_t *count);

/* These return false unless the whole word is so. A number may be NaN or infinite. */
bool word_count(span word, int64_t *count);
bool word_number(span word, double *value);

/* These take such a word off the very start of a line, and the spaces after it. */
bool take_whole_word(span *line, int64_t *count);
bool take_number_word(span *line, double *value);

/* Cuts a text between lines, into parts for threads to read. The caller frees them. */
span *split_lines(span text, int64_t *count);

#endif
