/* Copies chosen rows and columns of a table's values, making indicators and filling gaps. */
#include <math.h>

#include "base/memory.h"
#include "data/loading.h"
#include "read/limits.h"

static double planned_value(const column_plan *plan, double given)
{
    if (isnan(given))
        return plan->fill;
    return plan->level < 0 ? given : given == plan->level;
}

static array gather_sparse(const pauca_matrix *X, const column_plan *plan, int64_t count,
                           const int64_t *rows, int64_t row_count)
{
    int64_t *new_rows = allocate(X->rows, sizeof *new_rows); /* from 1; 0 if it is dropped */
    for (int64_t row = 0; row < row_count; row++)
        new_rows[rows ? rows[row] : row] = row + 1;
    const int64_t *starts = X->starts, *indices = X->indices;
    entry_list list = {0};
    for (int64_t j = 0; j < count; j++)
        for (int64_t k = starts[plan[j].slot]; k < starts[plan[j].slot + 1]; k++)
            if (new_rows[indices[k]] > 0)
                entries_add(&list, new_rows[indices[k]] - 1, j,
                            planned_value(&plan[j], element_at(X, k)));
    free(new_rows);
    return array_sparse(row_count, count, &list, 1);
}

/* The matrix of a text file is the largest thing in memory, so it is not held twice. */
static void gather_in_place(array *values, const column_plan *plan, int64_t count,
                            const int64_t *rows, int64_t row_count)
{
    int64_t width = values->X.cols;
    size_t row_bytes = (size_t)width * sizeof(double);
    double *cells = values->block, *given = allocate(width, sizeof *given);
    for (int64_t row = 0; rows && row < row_count; row++)
        memmove(cells + row * width, cells + rows[row] * width, row_bytes);
    bool grows = count > width;
    if (grows)
        cells = reallocate(cells, (size_t)(row_count * count) * sizeof *cells);
    for (int64_t k = 0; k < row_count; k++) {
        int64_t row = grows ? row_count - 1 - k : k;
        memcpy(given, cells + row * width, row_bytes);
        for (int64_t j = 0; j < count; j++)
            cells[row * count + j] = planned_value(&plan[j], given[plan[j].slot]);
    }
    free(given);
    values->block = cells;
    values->X = pauca_dense(row_count, count, PAUCA_ROW_MAJOR, PAUCA_FLOAT64, cells);
    values->X.stride = count;
}

static array gather_dense(const pauca_matrix *X, const column_plan *plan, int64_t count,
                          const int64_t *rows, int64_t row_count, pauca_type type)
{
    array copy = array_dense(row_count, count, X->layout, type);
    bool by_row = X->layout == PAUCA_ROW_MAJOR;
    for (int64_t line = 0, next = 0; line < (by_row ? row_count : count); line++) {
        for (int64_t place = 0; place < (by_row ? count : row_count); place++) {
            int64_t row = by_row ? line : place;
            const column_plan *column = &plan[by_row ? place : line];
            double given = element_at(X, dense_index(X, rows ? rows[row] : row, column->slot));
            set_element(type, copy.block, next++, planned_value(column, given));
        }
    }
    return copy;
}

exit_status gather(table *file, const column_plan *plan, int64_t count, const int64_t *rows,
                   int64_t row_count, bool fills)
{
    array *values = &file->values;
    const pauca_matrix *X = &values->X;
    if (is_sparse(X)) {
        array_replace(values, gather_sparse(X, plan, count, rows, row_count));
        return STATUS_OK;
    }
    pauca_type type = fills ? PAUCA_FLOAT64 : X->type;
    bool grows = count > X->cols;
    if (grows && check_memory(file->input.name,
                              (double)row_count * (double)count * (double)element_size(type)))
        return STATUS_BAD_DATA;
    if (array_has_doubles(values) && !(grows && values->scratch_bytes))
        gather_in_place(values, plan, count, rows, row_count);
    else
        array_replace(values, gather_dense(X, plan, count, rows, row_count, type));
    return STATUS_OK;
}
