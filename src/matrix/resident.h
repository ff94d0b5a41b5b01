/* A design whose sweeps and dense Gram blocks run on a device, for the Lasso engine. */
#ifndef PAUCA_MATRIX_RESIDENT_H
#define PAUCA_MATRIX_RESIDENT_H

#include "matrix/design_map.h"

/* Starts as zeros, and serves one solver at a time. */
typedef struct pc_resident {
    pc_backend backend;
    pc_design_map map;
    pc_storage storage;
    double *vectors, *correlations;
    double *gathered, *products;
    int64_t *columns, room;
} pc_resident;

/* Makes `copy` the same as `design`, but resident. Free it after a failure too. */
bool pc_resident_init(pc_resident *resident, const pc_design *design, pc_design *copy);
void pc_resident_free(pc_resident *resident);

#endif
