/* Messages on standard error, and the exit statuses. */
#ifndef PAUCA_CLI_MESSAGES_H
#define PAUCA_CLI_MESSAGES_H

#include <stdint.h>

#include "base/progress.h"

typedef enum {
    STATUS_OK = 0,
    STATUS_BAD_DATA = 1, /* also exhausted memory, and a failed read or write */
    STATUS_BAD_USAGE = 2,
    STATUS_NOT_CONVERGED = 3,
    STATUS_HELPED /* help was printed, so a command stops, and the program succeeds */
} exit_status;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Prints one line that starts with "pauca: KIND: ". */
PRINTF_LIKE(2) void message(const char *kind, const char *format, ...);

/* From now on, prints no message, for a process that another speaks for. */
void messages_withhold(void);

/* The text of the last error, or "". */
const char *messages_last_error(void);

#define note(...) message("note", __VA_ARGS__)
#define warning(...) message("warning", __VA_ARGS__)

/* These print an error, and their value is the status to return. */
#define data_error(...) (message("error", __VA_ARGS__), STATUS_BAD_DATA)
#define usage_error(...) (message("error", __VA_ARGS__), STATUS_BAD_USAGE)

/* The ending of a noun after a count. */
static inline const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
