#include "base/messages.h"

#include <stdarg.h>

#include "base/text.h"

enum { LONGEST = 8192 };

static bool withheld;
static char last_error[LONGEST];

void messages_withhold(void)
{
    withheld = true;
}

const char *messages_last_error(void)
{
    return last_error;
}

void message(const char *kind, const char *format, ...)
{
    char line[LONGEST];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (strcmp(kind, "error") == 0)
        memcpy(last_error, line, sizeof line);
    if (withheld)
        return;

    progress_pause();
    fflush(stdout); /* warnings follow the result, where they are seen; main checks for failure */
    fprintf(stderr, "pauca: %s: ", kind);
    text_print(stderr, span_of(line)); /* file names and option values are users' text too */
    fputc('\n', stderr);
    progress_resume();
}
