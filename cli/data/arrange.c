/* Makes X from a table's values. An array may be larger than memory, so it stays where it is if it
 * can. */
#include <math.h>
#include <unistd.h>

#include "base/memory.h"
#include "data/loading.h"

/* The plan takes columns as they are, and in their order. */
static bool only_selects(const loading *job)
{
    const column_plan *plan = job->data->plan;
    for (int64_t j = 0; j < job->count; j++)
        if (plan[j].level >= 0 || (j > 0 && plan[j].slot <= plan[j - 1].slot))
            return false;
    return job->count > 0 && !job->data->kept_rows && !job->has_gaps;
}

static void narrow(pauca_matrix *X, int64_t first, int64_t count)
{
    X->values = (const char *)X->values + (size_t)dense_index(X, 0, first) * element_size(X->type);
    X->cols = count;
}

static bool is_finite_column(const pauca_matrix *X, int64_t column)
{
    for (int64_t row = 0; element_size(X->type) > 1 && row < X->rows; row++)
        if (!isfinite(element_at(X, dense_index(X, row, column))))
            return false;
    return true;
}

/* Says for each of the columns from the plan's first whether it is to be cleared, and returns how
 * many are. In a row-major file that would touch a page for each row, so barring is better. */
static int64_t choose_cleared(const loading *job, int64_t count, spare_columns spare, bool *cleared)
{
    const table *file = &job->data->file;
    const pauca_matrix *X = &file->values.X;
    const column_plan *next = job->data->plan;
    bool bars = spare == SPARE_BARRED && X->layout == PAUCA_ROW_MAJOR;
    int64_t total = 0;
    for (int64_t j = 0, slot = next->slot; j < count; j++, slot++) {
        bool was_checked = file->roles[slot] != ROLE_IGNORED && !job->dropped;
        if (next->slot == slot)
            next++;
        else
            total += cleared[j] = !bars || !(was_checked || is_finite_column(X, slot));
    }
    return total;
}

/* Writing to a mapped file copies the pages that are written. Returns false if that would cost as
 * much as copying the other columns, or is refused. */
static bool allow_clearing(const table *file, int64_t first, int64_t count, const bool *cleared,
                           int64_t total)
{
    const pauca_matrix *X = &file->values.X;
    if (file->values.block || !file->input.mapped)
        return true;
    size_t size = element_size(X->type);
    if (X->layout == PAUCA_ROW_MAJOR &&
        2 * total * sysconf(_SC_PAGESIZE) > X->stride * (int64_t)size)
        return false;
    const char *values = X->values;
    for (int64_t j = first; j < first + count; j++) {
        span column = {values + (size_t)dense_index(X, 0, j) * size,
                       values + (size_t)(dense_index(X, X->rows - 1, j) + 1) * size};
        if (cleared[j - first] && !source_make_writable(column))
            return false;
    }
    return true;
}

/* Puts the columns between those of the plan into it too. Returns false if it cannot. */
static bool leave_spares(loading *job, int64_t count, spare_columns spare)
{
    dataset *data = job->data;
    const pauca_matrix *X = &data->file.values.X;
    if (spare == SPARE_NOTHING || !data->file.format || is_sparse(X))
        return false;
    bool *cleared = allocate(count, sizeof *cleared);
    int32_t first = data->plan->slot;
    int64_t total = choose_cleared(job, count, spare, cleared);
    bool possible = allow_clearing(&data->file, first, count, cleared, total);
    if (possible) {
        column_plan *used = data->plan, *next = used;
        data->plan = allocate(count, sizeof *data->plan);
        for (int32_t j = 0, slot = first; j < count; j++, slot++) {
            data->plan[j] =
                next->slot == slot ? *next++ : (column_plan){NAN, slot, slot, -1, slot, -1};
            for (int64_t row = 0; cleared[j] && row < X->rows; row++)
                set_element(X->type, (void *)X->values, dense_index(X, row, slot), 0);
        }
        free(used);
    }
    free(cleared);
    return possible;
}

exit_status arrange_matrix(loading *job, spare_columns spare)
{
    dataset *data = job->data;
    table *file = &data->file;
    pauca_matrix *X = &file->values.X;
    data->predictors = job->count;
    bool selects = only_selects(job);
    int64_t first = selects ? data->plan[0].slot : 0;
    int64_t extent = selects ? data->plan[job->count - 1].slot + 1 - first : 0;
    exit_status status = STATUS_OK;
    if (selects && (extent == job->count ? !is_sparse(X) : leave_spares(job, extent, spare)))
        narrow(X, first, extent);
    else if (!selects || job->count != X->cols)
        status = gather(file, data->plan, job->count, data->kept_rows, job->rows, job->has_gaps);
    data->X = *X;
    return status;
}
