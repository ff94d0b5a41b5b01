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
    // Whole numbers and measurements of a few decimals are common, and need no search for digits.
    const double size = std::abs(value);
    if (size >= 1 && size < 1e15 && static_cast<double>(static_cast<int64_t>(value)) == value)
        return std::to_chars(out, out + LONGEST_FORMATTED, static_cast<int64_t>(value)).ptr;
    const int64_t millionths = size >= 1e-3 && size < 1e9 ? std::llrint(size * 1e6) : 0;
    if (millionths == 0 || static_cast<double>(millionths) / 1e6 != size)
        return std::to_chars(out, out + LONGEST_FORMATTED, value).ptr;
    *out = '-';
    char *point = std::to_chars(out + (value < 0), out + 10, millionths / 1000000).ptr;
    char *end = std::to_chars(point, point + 7, 1000000 + millionths % 1000000).ptr;
    *point = '.';
    while (end[-1] == '0')
        end--;
    return end;
}

char *format_count(char *out, uint64_t count)
{
    return std::to_chars(out, out + LONGEST_FORMATTED, count).ptr;
}
