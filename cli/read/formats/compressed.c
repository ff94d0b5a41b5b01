#include "read/formats/compressed.h"

#include <math.h>

#include "base/memory.h"
#include "read/limits.h"

/* Returns false unless it is there, and lies from 0 to below the limit. */
static bool index_at(const raw_array *indices, int64_t k, int64_t limit, int64_t *index)
{
    double value = k < indices->count ? raw_number(indices, k) : -1;
    if (!(value >= 0 && value < (double)limit) || value != floor(value))
        return false;
    *index = (int64_t)value;
    return true;
}

/* CSR and CSC have blocks of one value. */
static bool list_blocks(const stored_sparse *S, entry_list *list)
{
    bool by_column = S->storage == STORED_CSC, has_blocks = S->storage == STORED_BSR;
    int64_t height = has_blocks ? S->data.shape[1] : 1, width = has_blocks ? S->data.shape[2] : 1;
    if (has_blocks && (S->data.dims != 3 || S->data.fortran || height < 1 || width < 1 ||
                       S->rows % height != 0 || S->columns % width != 0))
        return false;
    int64_t lines = by_column ? S->columns : S->rows / height;
    int64_t length = by_column ? S->rows : S->columns / width, size = height * width;
    int64_t k, end, place;
    if (S->starts.count != lines + 1 || !index_at(&S->starts, 0, 1, &k))
        return false;
    for (int64_t line = 0; line < lines; line++) {
        if (!index_at(&S->starts, line + 1, S->data.count / size + 1, &end) || end < k)
            return false;
        for (; k < end; k++) {
            if (!index_at(&S->indices, k, length, &place))
                return false;
            int64_t row = by_column ? place : line * height;
            int64_t column = by_column ? line : place * width;
            for (int64_t i = 0; i < height; i++)
                for (int64_t j = 0; j < width; j++)
                    entries_add(list, row + i, column + j,
                                raw_number(&S->data, k * size + i * width + j));
        }
    }
    return true;
}

static bool list_coordinates(const stored_sparse *S, entry_list *list)
{
    for (int64_t k = 0, row, column; k < S->data.count; k++) {
        if (!index_at(&S->starts, k, S->rows, &row) ||
            !index_at(&S->indices, k, S->columns, &column))
            return false;
        entries_add(list, row, column, raw_number(&S->data, k));
    }
    return S->starts.count == S->data.count && S->indices.count == S->data.count;
}

static bool list_diagonals(const stored_sparse *S, entry_list *list)
{
    int64_t diagonals = S->data.shape[0], length = S->data.shape[1];
    if (S->data.dims != 2 || S->indices.count != diagonals)
        return false;
    for (int64_t d = 0; d < diagonals; d++) {
        for (int64_t column = 0; column < length && column < S->columns; column++) {
            double row = (double)column - raw_number(&S->indices, d);
            int64_t k = S->data.fortran ? column * diagonals + d : d * length + column;
            if (row >= 0 && row < (double)S->rows)
                entries_add(list, (int64_t)row, column, raw_number(&S->data, k));
        }
    }
    return true;
}

exit_status array_from_stored(array *values, const stored_sparse *stored, const char *name)
{
    if (check_sparse_shape(name, stored->rows, stored->columns, stored->data.count))
        return STATUS_BAD_DATA;
    entry_list list = {0};
    bool sound = !raw_is_text(&stored->data) && !raw_is_text(&stored->indices) &&
                 !raw_is_text(&stored->starts) &&
                 (stored->storage == STORED_COO   ? list_coordinates(stored, &list)
                  : stored->storage == STORED_DIA ? list_diagonals(stored, &list)
                                                  : list_blocks(stored, &list));
    if (sound)
        *values = array_sparse(stored->rows, stored->columns, &list, 1);
    free(list.entries);
    return sound ? STATUS_OK
                 : data_error("%s is a damaged sparse matrix: its indices do not fit its shape and "
                              "its values",
                              name);
}
