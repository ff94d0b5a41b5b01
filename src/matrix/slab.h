/* Columns of a dense X, a slab of rows at a time. They are read where they lie, or from the cache.
 * The others are gathered, so memory stays bounded however many are chosen. */
#ifndef PAUCA_MATRIX_SLAB_H
#define PAUCA_MATRIX_SLAB_H

#include "core/threads.h"
#include "matrix/dense.h"

/* The buffers of a dense subset. */
enum { POINTERS, CENTRES, GATHERED_COLUMNS, GATHER_TARGETS, SLAB, PANEL, OPERAND };
enum { SLAB_BYTES = 4 << 20, SLAB_CHUNK = 512 };

static inline void *pc_subset_buffer(pc_subset *subset, int which, int64_t count, size_t size)
{
    return pc_reserve(subset->design->ctx, &subset->memory[which], count, size);
}

static inline int64_t pc_element_size(const pc_design *design)
{
    return pc_type_size(design->X->dense.type);
}

/* NULL if the column must be gathered. */
static inline const void *pc_resident_column(const pc_subset *subset, int64_t j)
{
    if (subset->design->rows)
        return NULL;
    const void *copy = pc_cache_find(subset->cache, j);
    return copy || subset->design->X->dense.row_major ? copy
                                                      : pc_stored_column(subset->design->X, j);
}

static inline bool pc_is_read_in_place(const pc_subset *subset, int64_t j)
{
    return !subset->design->rows && !subset->design->X->dense.row_major &&
           !pc_cache_find(subset->cache, j);
}

/* Rows first_row to first_row + rows - 1 of the listed columns. */
typedef struct {
    pc_subset *subset;
    const pc_design *design;
    pc_positions list;
    int64_t first_row, rows, most_rows;
    const void **values;
    double *centres;
    pc_gather gather;
} pc_slab;

static inline int64_t pc_slab_column(const pc_slab *s, int64_t k)
{
    return s->subset->columns[pc_position(s->list, k)];
}

/* Listed column k, from the slab's row i on. */
static inline const void *pc_slab_at(const pc_slab *s, int64_t k, int64_t i)
{
    return (const char *)s->values[k] + i * pc_element_size(s->design);
}

/* Where the product reads each element often, a slab should fit in cache: `chunk` is then the
 * number of rows that it takes at once. Otherwise it is 0. */
bool pc_open_slabs(pc_slab *s, pc_subset *subset, pc_positions list, int64_t chunk);

/* Moves to the first slab, or the next. False after the last, or once the call has failed. */
bool pc_next_slab(pc_slab *s);

#endif
