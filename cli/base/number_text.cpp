// The only C++ in pauca: strtod and printf are several times slower, and strtod needs a NUL after
// the number.
#include "base/number_text.h"

#include <charconv>
#include <cmath>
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
    // Whole numbers are common, far quicker to write, and read better as 100000 than as 1e+05.
    if (value != 0 && std::abs(value) < 1e15 && value == std::trunc(value))
        return std::to_chars(out, out + LONGEST_FORMATTED, static_cast<int64_t>(value)).ptr;
    return std::to_chars(out, out + LONGEST_FORMATTED, value).ptr;
}

char *format_count(char *out, uint64_t count)
{
    return std::to_chars(out, out + LONGEST_FORMATTED, count).ptr;
}
