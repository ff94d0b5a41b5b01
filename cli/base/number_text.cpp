// The only C++ in pauca: strtod and printf are several times slower, and strtod needs a NUL after
// the number.
#include "base/number_text.h"

#include <charconv>
#include <limits>

// fast_float is faster, and not every standard library has from_chars for double.
#if __has_include(<fast_float/fast_float.h>)
#define HAS_FAST_FLOAT
#include <fast_float/fast_float.h>
#endif

const char *parse_double(const char *begin, const char *end, char mark, double *value)
{
    *value = std::numeric_limits<double>::quiet_NaN();
#ifdef HAS_FAST_FLOAT
    const fast_float::parse_options format(fast_float::chars_format::general, mark);
    return fast_float::from_chars_advanced(begin, end, *value, format).ptr;
#else
    return mark == '.' ? std::from_chars(begin, end, *value).ptr : begin;
#endif
}

char *format_double(char *out, double value)
{
    return std::to_chars(out, out + LONGEST_FORMATTED, value).ptr;
}

char *format_count(char *out, uint64_t count)
{
    return std::to_chars(out, out + LONGEST_FORMATTED, count).ptr;
}
