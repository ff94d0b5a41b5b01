/* This rank's part of a dataset that every rank has opened. It is all of it without mpirun. */
#ifndef PAUCA_CLI_RANKS_PART_H
#define PAUCA_CLI_RANKS_PART_H

#include "dataset.h"

typedef enum { SPLIT_AUTO, SPLIT_ROWS, SPLIT_COLUMNS } split_choice;

/* The fields are the library's arguments. A dense X is a window on the whole, so a rank reads no
 * other part of a mapped file. */
typedef struct {
    const dataset *whole;
    pauca_matrix X;
    const double *y, *weights;
    const int64_t *groups;
    array own; /* holds a sparse X */
} data_part;

/* Every rank calls it, and gets the same status. Call part_destroy whatever that is. */
exit_status part_take(data_part *part, const dataset *whole, split_choice choice);
void part_destroy(data_part *part);

#endif
