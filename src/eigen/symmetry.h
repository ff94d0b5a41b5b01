/* The one pass that checks a caller's symmetric matrix. */
#ifndef PAUCA_EIGEN_SYMMETRY_H
#define PAUCA_EIGEN_SYMMETRY_H

#include "matrix/source.h"

/* Of the matrix with entries unit[i] M_ij unit[j]. */
typedef struct {
    double size;      /* roughly, the largest norm of a row */
    double asymmetry; /* likewise, of a row's difference from its column */
    uint64_t checksum;
} pc_inspection;

/* Refuses NaN and infinity, and more asymmetry than rounding to `type` explains. */
bool pc_inspect(pauca_context *ctx, const pc_source *M, pauca_type type, const double *unit,
                pc_inspection *inspection);

double pc_source_entry(const pc_source *M, int64_t row, int64_t column);
bool pc_is_diagonal(const pc_source *M);

/* Row or column i of a dense M: whichever lies together in memory. */
static inline const void *pc_line(const pc_source *M, int64_t i)
{
    return (const char *)M->dense.values + i * M->dense.stride * pc_type_size(M->dense.type);
}

#endif
