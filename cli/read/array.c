#include "read/array.h"

#include <math.h>
#include <sys/mman.h>

#include "base/memory.h"
#include "read/limits.h"
#include "read/scratch.h"

enum { LOOKAHEAD = 16 };

typedef struct sparse_entry {
    int32_t row, column;
    double value;
} sparse_entry;

void matrix_column(const pauca_matrix *X, int64_t column, double *values)
{
    if (!is_sparse(X)) {
        for (int64_t row = 0; row < X->rows; row++)
            values[row] = element_at(X, dense_index(X, row, column));
        return;
    }
    const int64_t *starts = X->starts, *rows = X->indices;
    memset(values, 0, (size_t)X->rows * sizeof *values);
    for (int64_t k = starts[column]; k < starts[column + 1]; k++)
        values[rows[k]] = element_at(X, k);
}

pauca_matrix matrix_transposed(const pauca_matrix *X)
{
    static const pauca_layout opposites[] = {[PAUCA_ROW_MAJOR] = PAUCA_COLUMN_MAJOR,
                                             [PAUCA_COLUMN_MAJOR] = PAUCA_ROW_MAJOR,
                                             [PAUCA_CSC] = PAUCA_CSR};
    pauca_matrix T = *X;
    T.rows = X->cols;
    T.cols = X->rows;
    T.layout = opposites[X->layout];
    return T;
}

void matrix_visit(const pauca_matrix *X, cell_choice cells, cell_visitor visit, void *user)
{
    if (cells == CELLS_NOT_FINITE && element_size(X->type) == 1)
        return;
    bool by_row = X->layout == PAUCA_ROW_MAJOR, sparse = is_sparse(X);
    const int64_t *starts = X->starts, *rows = X->indices;
    for (int64_t line = 0; line < (by_row ? X->rows : X->cols); line++) {
        int64_t begin = sparse ? starts[line] : line * X->stride;
        int64_t end = sparse ? starts[line + 1] : begin + (by_row ? X->cols : X->rows);
        for (int64_t k = begin; k < end; k++) {
            double value = element_at(X, k);
            if (cells == CELLS_NOT_FINITE && isfinite(value))
                continue;
            int64_t place = sparse ? rows[k] : k - begin;
            if (!visit(user, by_row ? line : place, by_row ? place : line, value))
                return;
        }
    }
}

array array_dense(int64_t rows, int64_t columns, pauca_layout layout, pauca_type type)
{
    const double most_of_memory = 0.75;
    size_t bytes = (size_t)(rows * columns) * element_size(type);
    array values = {.scratch_bytes = (double)bytes > most_of_memory * memory_size() ? bytes : 0};
    values.block =
        values.scratch_bytes ? scratch_map(bytes) : allocate(rows * columns, element_size(type));
    values.X = pauca_dense(rows, columns, layout, type, values.block);
    values.X.stride = layout == PAUCA_ROW_MAJOR ? columns : rows;
    return values;
}

void entries_add(entry_list *list, int64_t row, int64_t column, double value)
{
    if (value == 0)
        return;
    if (list->count == list->capacity) {
        list->capacity += list->capacity / 2 + 1024;
        list->entries = reallocate(list->entries, (size_t)list->capacity * sizeof *list->entries);
    }
    list->entries[list->count++] = (sparse_entry){(int32_t)row, (int32_t)column, value};
}

void entry_lists_destroy(entry_list *lists, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        free(lists[k].entries);
    free(lists);
}

/* Returns how many entries are left. */
static int64_t add_duplicates(int64_t rows, int64_t columns, int64_t *starts, int64_t *indices,
                              double *values)
{
    int64_t *ends = allocate(rows, sizeof *ends); /* of each row's latest entry */
    int64_t kept = 0;
    for (int64_t column = 0, k = 0; column < columns; column++) {
        for (int64_t first = kept; k < starts[column + 1]; k++) {
            int64_t row = indices[k];
            if (ends[row] > first) {
                values[ends[row] - 1] += values[k];
                continue;
            }
            indices[kept] = row;
            values[kept] = values[k];
            ends[row] = ++kept;
        }
        starts[column + 1] = kept;
    }
    free(ends);
    return kept;
}

array array_sparse(int64_t rows, int64_t columns, entry_list *lists, int64_t list_count)
{
    int64_t count = 0;
    for (const entry_list *list = lists; list < lists + list_count; list++)
        count += list->count;
    /* One block holds the values, the indices and the starts, with one to spare for counting. */
    double *values = allocate(2 * count + columns + 2, sizeof *values);
    int64_t *indices = (void *)(values + count), *starts = indices + count;
    for (const entry_list *list = lists; list < lists + list_count; list++)
        for (int64_t k = 0; k < list->count; k++)
            starts[list->entries[k].column + 2]++;
    for (int64_t column = 0; column < columns; column++)
        starts[column + 2] += starts[column + 1];
    for (entry_list *list = lists; list < lists + list_count; list++) {
        for (int64_t k = 0; k < list->count; k++) {
            const sparse_entry *entry = &list->entries[k];
            if (k + LOOKAHEAD < list->count) { /* the places are as good as random */
                __builtin_prefetch(indices + starts[entry[LOOKAHEAD].column + 1], 1);
                __builtin_prefetch(values + starts[entry[LOOKAHEAD].column + 1], 1);
            }
            int64_t place = starts[entry->column + 1]++;
            indices[place] = list->first_row + entry->row;
            values[place] = entry->value;
        }
        free(list->entries);
        *list = (entry_list){0};
    }
    int64_t stored = add_duplicates(rows, columns, starts, indices, values);
    return (array){pauca_sparse(rows, columns, PAUCA_CSC, PAUCA_FLOAT64, values, stored,
                                PAUCA_INDEX64, starts, indices),
                   values};
}

array array_sparse_transposed(const pauca_matrix *X)
{
    const int64_t *starts = X->starts, *rows = X->indices;
    entry_list list = {0};
    for (int64_t j = 0; j < X->cols; j++)
        for (int64_t k = starts[j]; k < starts[j + 1]; k++)
            entries_add(&list, j, rows[k], element_at(X, k));
    return array_sparse(X->cols, X->rows, &list, 1);
}

void array_transpose(array *values)
{
    if (is_sparse(&values->X))
        array_replace(values, array_sparse_transposed(&values->X));
    else
        values->X = matrix_transposed(&values->X);
}

static bool are_all_equal(const int64_t *sizes, int count)
{
    return memcmp(sizes, sizes + 1, (size_t)(count - 1) * sizeof *sizes) == 0;
}

bool stack_counts_along_last(const array *stack)
{
    return are_all_equal(stack->shape, stack->dims - 1) ||
           !are_all_equal(stack->shape + 1, stack->dims - 1);
}

void stack_rotate(array *stack)
{
    const pauca_matrix *X = &stack->X;
    int64_t count = X->cols, width = stack->shape[stack->dims - 2];
    array turned = array_dense(count * X->rows / width, width, PAUCA_ROW_MAJOR, X->type);
    for (int64_t point = 0; point < X->rows; point++)
        for (int64_t grid = 0; grid < count; grid++)
            set_element(X->type, turned.block, grid * X->rows + point,
                        element_at(X, dense_index(X, point, grid)));
    array_replace(stack, turned);
    memmove(stack->shape + 1, stack->shape, (size_t)(stack->dims - 1) * sizeof *stack->shape);
    stack->shape[0] = count;
}

bool array_has_doubles(const array *values)
{
    const pauca_matrix *X = &values->X;
    return X->values == values->block && X->layout == PAUCA_ROW_MAJOR && X->type == PAUCA_FLOAT64 &&
           X->stride == X->cols;
}

exit_status array_make_doubles(array *values, const char *name)
{
    const pauca_matrix *X = &values->X;
    if (array_has_doubles(values))
        return STATUS_OK;
    if (is_sparse(X) && check_memory(name, (double)X->rows * (double)X->cols * sizeof(double)))
        return STATUS_BAD_DATA;
    array packed = array_dense(X->rows, X->cols, PAUCA_ROW_MAJOR, PAUCA_FLOAT64);
    double *cells = packed.block;
    if (is_sparse(X)) {
        const int64_t *starts = X->starts, *rows = X->indices;
        for (int64_t column = 0; column < X->cols; column++)
            for (int64_t k = starts[column]; k < starts[column + 1]; k++)
                cells[rows[k] * X->cols + column] = element_at(X, k);
    } else {
        for (int64_t row = 0; row < X->rows; row++)
            for (int64_t column = 0; column < X->cols; column++)
                *cells++ = element_at(X, dense_index(X, row, column));
    }
    array_replace(values, packed);
    return STATUS_OK;
}

void array_replace(array *values, array other)
{
    if (values->scratch_bytes)
        munmap(values->block, values->scratch_bytes);
    else
        free(values->block);
    values->scratch_bytes = other.scratch_bytes;
    values->block = other.block;
    values->X = other.X;
}

void array_destroy(array *values)
{
    array_replace(values, (array){0});
    labels_destroy(&values->labels);
    *values = (array){0};
}
