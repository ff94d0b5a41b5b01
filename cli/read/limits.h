/* The sizes past which input is refused, before anything is allocated for it. */
#ifndef PAUCA_CLI_LIMITS_H
#define PAUCA_CLI_LIMITS_H

#include "base/messages.h"

enum {
    MOST_COLUMNS = 100 * 1000 * 1000,
    /* A sparse file need not mention its empty rows and columns, but each costs memory. */
    FREE_SPARSE_LINES = 20 * 1000 * 1000,
    SPARSE_LINES_PER_VALUE = 8,
    MOST_GUESSED_LABELS = 1000, /* in a column that is not declared to be categorical */
    LONGEST_LABEL = 32767,      /* bytes */
    /* Past so many bytes, a gzip file may expand only by this ratio, which real data stay far
       below. */
    FREE_GZIP_BYTES = 500 * 1000 * 1000,
    MOST_GZIP_RATIO = 500,
    DEFLATE_RATIO = 1032 /* the most that zlib's method can expand by */
};

/* The bytes of the machine's memory, or of a lower limit on this process or its container. */
double memory_size(void);

exit_status check_memory(const char *name, double bytes);
exit_status check_columns(const char *name, int64_t columns);

/* Also refuses a matrix with no rows or no columns. */
exit_status check_sparse_shape(const char *name, int64_t rows, int64_t columns, int64_t stored);

#endif
