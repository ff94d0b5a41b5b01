/* Files that commands write. The path "-" is standard output. */
#ifndef PAUCA_CLI_OUTPUT_H
#define PAUCA_CLI_OUTPUT_H

#include "base/messages.h"
#include "base/text.h"

/* "-", for an input or an output. A path may be NULL. */
static inline bool is_standard_stream(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

/* Before the work, refuses an option's path that cannot be written, or is one of the inputs. Any
 * path may be NULL. */
exit_status output_check(const char *option, const char *path, const char *const *inputs,
                         int input_count);

/* The same, but it allows the endings of formats that are not text, such as .npy. */
exit_status output_check_any(const char *option, const char *path, const char *const *inputs,
                             int input_count);

/* Whether writing one would replace the other. */
bool outputs_collide(const char *first, const char *second);

/* Replaces the file with what print writes, or leaves it as it was. */
exit_status output_write(const char *path, void (*print)(FILE *out, const void *content),
                         const void *content);

/* These print a field and the character after it. Only one thread may use the stream. */
void csv_print_number(FILE *out, double value, char after);
void csv_print_count(FILE *out, int64_t count, char after);

/* Prints a field of CSV that a spreadsheet will not take for a formula. */
void csv_print_text(FILE *out, span text);

#endif
