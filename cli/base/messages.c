#include "base/messages.h"

#include <stdarg.h>

#include "base/text.h"

void message(const char *kind, const char *format, ...)
{
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    progress_pause();
    fflush(stdout); /* warnings follow the result, where they are seen; main checks for failure */
    fprintf(stderr, "pauca: %s: ", kind);
    text_print(stderr, span_of(line)); /* file names and option values are users' text too */
    fputc('\n', stderr);
    progress_resume();
}
