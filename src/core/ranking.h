/* Choosing the largest of many scores. Ties go to the lowest index. */
#ifndef PAUCA_CORE_RANKING_H
#define PAUCA_CORE_RANKING_H

#include <stdint.h>

typedef struct {
    double score;
    int64_t index;
} pc_ranked;

/* Moves the best `wanted` items to the front, the last of them to position wanted - 1. */
void pc_select_best(pc_ranked *items, int64_t count, int64_t wanted);

/* Best first. */
void pc_sort_ranked(pc_ranked *items, int64_t count);

/* Lowest first. */
void pc_sort_indices(int64_t *indices, int64_t count);

#endif
