/* A design as a pc_linear. The processor reads X where it lies. A device gets a copy. */
#ifndef PAUCA_MATRIX_DESIGN_MAP_H
#define PAUCA_MATRIX_DESIGN_MAP_H

#include "matrix/linear.h"
#include "matrix/subset.h"

/* Starts as zeros. */
typedef struct {
    pc_linear linear;
    const pc_design *design;

    /* A dense or sparse X on the processor: the columns that x uses, and some that it used. */
    pc_subset subset;
    pc_column_cache cache;
    pc_probe probe;
    int64_t *columns;
    bool *listed;
    pc_buffer vectors, coefficients;

    /* A dense X on a device, formed as Z but for any identity columns. */
    double *Z;

    /* Any other X: its own products, and the design's weights, centres and scales around them. */
    pc_linear_fn raw_forward, raw_adjoint;
    pc_bank bank;
    pc_csc X, transposed;
    double *scale, *root, *scaled, *weighted, *along_root;
} pc_design_map;

/* Free it after a failure too, and before its back end closes. */
bool pc_design_map_init(pc_design_map *map, pc_backend *backend, const pc_design *design);
void pc_design_map_free(pc_design_map *map);

/* pc_design_map_init for a dense or sparse X on the processor. */
bool pc_map_in_place(pc_design_map *map);

#endif
