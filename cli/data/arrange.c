/* Makes X from a table's values. An array may be larger than memory, so it stays where it is if it
 * can. */
#include <math.h>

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

/* In a mapped file, this copies the pages that the column lies on. */
static exit_status clear_column(const table *file, int64_t column)
{
    const pauca_matrix *X = &file->values.X;
    const char *values = X->values;
    size_t size = element_size(X->type);
    span part = {values + (size_t)dense_index(X, 0, column) * size,
                 values + (size_t)(dense_index(X, X->rows - 1, column) + 1) * size};
    if (!file->values.block && source_make_writable(&file->input, part))
        return STATUS_BAD_DATA;
    for (int64_t row = 0; row < X->rows; row++)
        set_element(X->type, (void *)values, dense_index(X, row, column), 0);
    return STATUS_OK;
}

/* Puts the columns between those of the plan into it too. Clearing one of a row-major file would
 * touch a page for each row, so it is barred instead where that is allowed. */
static exit_status leave_spares(loading *job, int64_t count, spare_columns spare)
{
    dataset *data = job->data;
    const pauca_matrix *X = &data->file.values.X;
    column_plan *used = data->plan, *next = used;
    data->plan = allocate(count, sizeof *data->plan);
    bool bars = spare == SPARE_BARRED && X->layout == PAUCA_ROW_MAJOR;
    exit_status status = STATUS_OK;
    for (int32_t j = 0, slot = used->slot; j < count && !status; j++, slot++) {
        if (next->slot == slot) {
            data->plan[j] = *next++;
            continue;
        }
        data->plan[j] = (column_plan){NAN, slot, slot, -1, slot, -1};
        bool was_checked = data->file.roles[slot] != ROLE_IGNORED && !job->dropped;
        if (!bars || !(was_checked || is_finite_column(X, slot)))
            status = clear_column(&data->file, slot);
    }
    free(used);
    return status;
}

/* Each run of cleared columns is a mapping of its own, and a process may have only so many. */
static bool can_leave_spares(const loading *job, int64_t spares)
{
    enum { MOST_SPARES = 10000 };
    const table *file = &job->data->file;
    return file->format && !is_sparse(&file->values.X) && spares <= MOST_SPARES;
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
    if (selects && extent == job->count && !is_sparse(X)) {
        narrow(X, first, extent);
    } else if (selects && spare != SPARE_NOTHING && can_leave_spares(job, extent - job->count)) {
        status = leave_spares(job, extent, spare);
        narrow(X, first, extent);
    } else if (!selects || job->count != X->cols) {
        status = gather(file, data->plan, job->count, data->kept_rows, job->rows, job->has_gaps);
    }
    data->X = *X;
    return status;
}
