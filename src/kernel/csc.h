#ifndef PAUCA_KERNEL_CSC_H
#define PAUCA_KERNEL_CSC_H

#include <stdint.h>

/* Compressed columns: column j has values[k] in row indices[k], for starts[j] <= k < starts[j+1].
 */
typedef struct {
    int64_t rows, cols;
    const int64_t *starts;
    const int32_t *indices;
    const double *values;
} pc_csc;

#endif
