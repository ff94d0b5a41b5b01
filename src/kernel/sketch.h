/* Columns rounded to 16 bits, whose products take a quarter of the time that doubles do.
 *
 * A word holds two rows of one column. A panel holds, for each two rows in turn, a word of each of
 * its columns, so a product needs no sum across lanes. */
#ifndef PAUCA_KERNEL_SKETCH_H
#define PAUCA_KERNEL_SKETCH_H

#include "pauca.h"

enum { SKETCH_WIDTH = 32 };

/* Up to SKETCH_WIDTH columns. Element (i, j) is to be
 * (x_ij - centres[groups[i] * SKETCH_WIDTH + j]) scale[j] gain[j] root[i]. */
typedef struct {
    pauca_type type;
    bool row_major;
    const void *values;
    int64_t rows, cols, stride;
    const double *centres, *scale, *gain; /* each row of them has SKETCH_WIDTH elements */
    const int64_t *groups;                /* NULL stands for zeros */
    const double *root;                   /* NULL stands for ones */
} pc_rounding;

/* Vector t has its word for rows 2 i and 2 i + 1 at words[i * step + t]. */
typedef struct {
    int64_t count, step;
    const uint32_t *words;
} pc_sketched;

typedef struct {
    /* Fills a panel, and gives each column's sum of squares. If that is below 2^30, the column's
     * elements and products are in range. */
    void (*round)(const pc_rounding *rounding, uint32_t *panel, double *squares);
    /* sums[t * step + j] += the product of vector t with the panel's column j */
    void (*dots)(int64_t pairs, const uint32_t *panel, const pc_sketched *vectors, int32_t *sums,
                 int64_t step);
    /* out[j] = factor scale[j] sums[j] */
    void (*widen)(int64_t count, const int32_t *sums, double factor, const double *scale,
                  double *out);
} pc_sketch_kernels;

#endif
