#include "matrix/slab.h"

#include "core/numbers.h"

bool pc_open_slabs(pc_slab *s, pc_subset *subset, pc_positions list, int64_t chunk)
{
    const pc_design *design = subset->design;
    *s = (pc_slab){.subset = subset, .design = design, .list = list};
    s->values = pc_subset_buffer(subset, POINTERS, list.count, sizeof *s->values);
    s->centres = pc_subset_buffer(subset, CENTRES, list.count, sizeof *s->centres);
    int64_t *columns = pc_subset_buffer(subset, GATHERED_COLUMNS, list.count, sizeof *columns);
    void **to = pc_subset_buffer(subset, GATHER_TARGETS, list.count, sizeof *to);
    if (!s->values || !s->centres || !columns || !to)
        return false;
    int64_t gathered = 0;
    for (int64_t k = 0; k < list.count; k++) {
        int64_t j = pc_slab_column(s, k);
        s->centres[k] = design->centre[j];
        if (!pc_resident_column(subset, j))
            columns[gathered++] = j;
        subset->unreported_reads += pc_is_read_in_place(subset, j);
    }
    pc_tally_reads(design, design->n, subset->unreported_reads);
    subset->unreported_reads = 0;
    int64_t row_bytes = (chunk ? list.count : gathered) * pc_element_size(design);
    int64_t fitting = SLAB_BYTES / max_int(row_bytes, 1);
    int64_t multiple = gathered * SLAB_CHUNK > SLAB_BYTES ? 64 : max_int(chunk, SLAB_CHUNK);
    s->most_rows = min_int(design->n, round_up(fitting, multiple));
    s->most_rows = max_int(s->most_rows, min_int(design->n, 64));
    if (design->ctx->frugal && gathered > 0)
        s->most_rows = min_int(s->most_rows,
                               round_up(SLAB_BYTES / (gathered * pc_element_size(design)) + 1, 16));
    int64_t column_bytes = (round_up(s->most_rows, 16) + 8) * pc_element_size(design);
    char *memory = pc_subset_buffer(subset, SLAB, gathered * column_bytes, 1);
    for (int64_t c = 0; memory && c < gathered; c++)
        to[c] = memory + c * column_bytes;
    s->gather = (pc_gather){0, 0, gathered, columns, to};
    return memory != NULL;
}

bool pc_next_slab(pc_slab *s)
{
    const pc_design *design = s->design;
    s->first_row += s->rows;
    s->rows = min_int(s->most_rows, design->n - s->first_row);
    if (s->rows == 0 || design->ctx->status != PAUCA_OK)
        return false;
    for (int64_t k = 0, c = 0; k < s->list.count; k++) {
        const char *values = pc_resident_column(s->subset, pc_slab_column(s, k));
        s->values[k] = values ? values + s->first_row * pc_element_size(design) : s->gather.to[c++];
    }
    s->gather.first_row = s->first_row;
    s->gather.row_count = s->rows;
    return s->gather.count == 0 || pc_dense_gather_parallel(design, &s->gather);
}
