#include "base/messages.h"

#include <math.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

static const double QUIET_SECONDS = 1.0, REDRAW_SECONDS = 0.1;

static double next_draw = INFINITY;
static int drawn_width;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void progress_init(void)
{
    if (isatty(STDERR_FILENO))
        next_draw = now() + QUIET_SECONDS;
}

void progress_show(const char *activity, int64_t done, int64_t total, const char *detail)
{
    static const char bar[] = "==============================";
    const int width = (int)sizeof bar - 1;
    if (now() < next_draw)
        return;
    next_draw = now() + REDRAW_SECONDS;
    double fraction = total > 0 ? (double)done / (double)total : 0;
    drawn_width = fprintf(stderr, "\r%-16s [%-*.*s] %3d%%  %-20s", activity, width,
                          (int)(width * fraction), bar, (int)(100 * fraction), detail);
    fflush(stderr);
}

void progress_clear(void)
{
    if (drawn_width > 0) {
        fprintf(stderr, "\r%*s\r", drawn_width, "");
        fflush(stderr);
    }
    drawn_width = 0;
}

void message(const char *kind, const char *format, ...)
{
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    progress_clear();
    fflush(stdout); /* warnings follow the result, where they are seen; main checks for failure */
    fprintf(stderr, "pauca: %s: ", kind);
    text_print(stderr, span_of(line)); /* file names and option values are users' text too */
    fputc('\n', stderr);
}
