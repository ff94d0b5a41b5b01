#include "ranks/part.h"

#include <zlib.h>

#include "ranks/ranks.h"

/* Split by rows, the library could not tell that the ranks had opened different files. */
static exit_status check_same_data(const pauca_ranks *ranks, const dataset *whole)
{
    const Bytef *y = (const Bytef *)whole->y;
    double own[] = {(double)whole->X.rows, (double)whole->X.cols,
                    (double)crc32_z(0, y, (size_t)whole->X.rows * sizeof *whole->y)};
    enum { COUNT = sizeof own / sizeof *own };
    double first[COUNT];
    for (int k = 0; k < COUNT; k++)
        first[k] = ranks->rank == 0 ? own[k] : 0;
    bool same = ranks->sum(ranks->user, first, COUNT);
    for (int k = 0; k < COUNT; k++)
        same &= first[k] == own[k];
    return ranks_agree(same ? STATUS_OK
                            : data_error("%s is not the data that rank 0 has; to fit other data on "
                                         "each rank, set PAUCA_MPI=0",
                                         whole->file.input.name));
}

typedef struct {
    int64_t first_row, rows, first_column, columns;
    entry_list entries;
} window;

static bool keep_if_inside(void *user, int64_t row, int64_t column, double value)
{
    window *w = user;
    row -= w->first_row;
    column -= w->first_column;
    if (row >= 0 && row < w->rows && column >= 0 && column < w->columns)
        entries_add(&w->entries, row, column, value);
    return true;
}

static void cut(data_part *part, window *w)
{
    pauca_matrix *X = &part->X;
    if (w->rows > 0 && w->columns > 0 && is_sparse(X)) {
        matrix_visit(X, CELLS_STORED, keep_if_inside, w);
        part->own = array_sparse(w->rows, w->columns, &w->entries, 1);
        *X = part->own.X;
    } else if (w->rows > 0 && w->columns > 0) {
        size_t skipped = (size_t)dense_index(X, w->first_row, w->first_column);
        X->values = (const char *)X->values + skipped * element_size(X->type);
    }
    X->rows = w->rows;
    X->cols = w->columns;
    part->y += w->first_row;
    part->weights = part->weights ? part->weights + w->first_row : NULL;
    part->groups = part->groups ? part->groups + w->first_row : NULL;
}

exit_status part_take(data_part *part, const dataset *whole, split_choice choice)
{
    const pauca_ranks *ranks = ranks_in_use();
    const pauca_matrix *X = &whole->X;
    *part = (data_part){whole, *X, whole->y, whole->weights, whole->groups.codes};
    if (!ranks)
        return STATUS_OK;
    if (check_same_data(ranks, whole))
        return STATUS_BAD_DATA;
    bool by_rows = choice == SPLIT_AUTO ? X->rows >= X->cols : choice == SPLIT_ROWS;
    int64_t length = by_rows ? X->rows : X->cols;
    int64_t first = length * ranks->rank / ranks->count;
    int64_t count = length * (ranks->rank + 1) / ranks->count - first;
    cut(part, by_rows ? &(window){first, count, 0, X->cols} : &(window){0, X->rows, first, count});
    part->X = pauca_sharded(part->X, ranks, by_rows ? PAUCA_BY_ROWS : PAUCA_BY_COLUMNS);
    return STATUS_OK;
}

void part_destroy(data_part *part)
{
    array_destroy(&part->own);
}
