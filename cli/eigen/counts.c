/* The value of --nonzeros. */
#include <errno.h>

#include "base/memory.h"
#include "eigen/eigen.h"

enum { MOST_COUNTS = 10000 };

/* Returns 0 unless a positive number comes next. */
static int64_t take_number(const char **text)
{
    char *end;
    errno = 0;
    long long number = strtoll(*text, &end, 10);
    *text = end + strspn(end, " ");
    return errno == 0 && number > 0 ? number : 0;
}

static bool take_mark(const char **text, const char *marks)
{
    bool found = **text && strchr(marks, **text);
    *text += found;
    return found;
}

exit_status parse_counts(const char *text, int64_t **counts, int64_t *count)
{
    *counts = allocate(MOST_COUNTS, sizeof **counts);
    *count = 0;
    const char *rest = text;
    do {
        int64_t first = take_number(&rest);
        int64_t last = take_mark(&rest, ":-") ? take_number(&rest) : first;
        int64_t step = take_mark(&rest, ":") ? take_number(&rest) : 1;
        if (first == 0 || last < first || step == 0 || (*rest && *rest != ','))
            return usage_error("--nonzeros must be a whole number of at least 1, a list such as "
                               "4,8,12 or a range FIRST:LAST[:STEP], not %s",
                               text_excerpt(span_of(text)).text);
        if ((last - first) / step >= MOST_COUNTS - *count)
            return usage_error("--nonzeros may list at most %d counts", MOST_COUNTS);
        for (int64_t k = 0; k <= (last - first) / step; k++)
            (*counts)[(*count)++] = first + k * step;
    } while (take_mark(&rest, ","));
    return STATUS_OK;
}
