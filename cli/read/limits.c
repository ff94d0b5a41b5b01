#include "read/limits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/text.h"

double memory_size(void)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return 2e6; /* so that a fuzzer meets the limit before its own */
#else
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0)
        bytes = fmin(bytes, (double)data.rlim_cur);
    char line[32] = "";
    FILE *container = fopen("/sys/fs/cgroup/memory.max", "r");
    if (container && fgets(line, sizeof line, container) && is_digit(*line))
        bytes = fmin(bytes, strtod(line, NULL));
    if (container)
        fclose(container);
    return bytes;
#endif
}

exit_status check_memory(const char *name, double bytes)
{
    if (bytes <= memory_size())
        return STATUS_OK;
    return data_error("%s is too large: it needs %.3g GB, past the limit of the %.3g GB of memory",
                      name, bytes / 1e9, memory_size() / 1e9);
}

exit_status check_columns(const char *name, int64_t columns)
{
    const double bytes_per_column = 80; /* for its name and its part in the fit */
    if (columns > MOST_COLUMNS)
        return data_error("%s is too large: it has %" PRId64 " columns, past the limit of %d", name,
                          columns, MOST_COLUMNS);
    return check_memory(name, bytes_per_column * (double)columns);
}

exit_status check_sparse_shape(const char *name, int64_t rows, int64_t columns, int64_t stored)
{
    if (rows < 1 || columns < 1)
        return data_error("%s is empty: it is %" PRId64 " x %" PRId64, name, rows, columns);
    double most = fmin(fmax(FREE_SPARSE_LINES, SPARSE_LINES_PER_VALUE * (double)stored), INT32_MAX);
    if ((double)rows > most || (double)columns > most)
        return data_error("%s is too large: it is %" PRId64 " x %" PRId64 ", but with %" PRId64
                          " value%s the limit is %.0f rows or columns",
                          name, rows, columns, stored, plural(stored), most);
    if (check_columns(name, columns))
        return STATUS_BAD_DATA;
    return check_memory(name, 32 * (double)stored + 8 * (double)rows);
}
