/* --missing drop and --missing mean. A row that lacks its target, weight or group is dropped by
 * both.
 */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "data/loading.h"

static bool is_in_use(const table *file, int64_t slot)
{
    return role_in_matrix(file->roles[table_column_of(file, slot)]);
}

static bool mark_missing(void *user, int64_t row, int64_t slot, double value)
{
    loading *job = user;
    const table *file = &job->data->file;
    if (!isnan(value) || !is_in_use(file, slot) || job->dropped[row])
        return true;
    if (file->options.missing == MISSING_DROP)
        return job->dropped[row] = true;
    job->has_gaps = true;
    return false;
}

void find_missing(loading *job)
{
    const table *file = &job->data->file;
    const pauca_matrix *X = &file->values.X;
    if (file->options.missing != MISSING_DROP && file->options.missing != MISSING_MEAN)
        return;
    job->dropped = allocate(X->rows, sizeof *job->dropped);
    for (const side_vector *side = job->sides; side < job->sides + SIDE_COUNT; side++)
        for (int64_t row = 0; side->values && row < X->rows; row++)
            job->dropped[row] |= isnan(side->values[row]) != 0;
    matrix_visit(X, CELLS_NOT_FINITE, mark_missing, job);
}

exit_status keep_rows(loading *job)
{
    dataset *data = job->data;
    const table *file = &data->file;
    int64_t all = job->rows = file->values.X.rows;
    if (!job->dropped || !memchr(job->dropped, true, (size_t)all))
        return STATUS_OK;
    data->kept_rows = allocate(all, sizeof *data->kept_rows);
    job->rows = 0;
    for (int64_t row = 0; row < all; row++)
        if (!job->dropped[row])
            data->kept_rows[job->rows++] = row;
    bool drops_any = file->options.missing == MISSING_DROP;
    if (job->rows == 0)
        return data_error("%s: every row has a missing value%s", file->input.name,
                          drops_any ? "; leave out the emptiest columns, or give --missing mean"
                                    : " as its target, weight or group");
    note("dropped %" PRId64 " of the %" PRId64 " rows of %s, for missing %s", all - job->rows, all,
         file->input.name, drops_any ? "values" : "targets, weights or groups");
    return STATUS_OK;
}

typedef struct {
    const loading *job;
    int64_t *firsts;  /* for each slot, its first column in the plan */
    int64_t *missing; /* likewise, how many of its values are */
} averaging;

static bool add_to_mean(void *user, int64_t row, int64_t slot, double value)
{
    const averaging *means = user;
    const dataset *data = means->job->data;
    if (!is_in_use(&data->file, slot) || means->job->dropped[row] || isinf(value))
        return true;
    column_plan *first = data->plan + means->firsts[slot];
    if (isnan(value))
        means->missing[slot]++;
    else if (first->level < 0)
        first->fill += value;
    else if (value >= first->level)
        first[(int64_t)value - first->level].fill++;
    return true;
}

exit_status plan_means(loading *job)
{
    const table *file = &job->data->file;
    column_plan *plan = job->data->plan;
    int64_t slots = file->values.X.cols, filled = 0;
    averaging means = {job, allocate(slots, sizeof(int64_t)), allocate(slots, sizeof(int64_t))};
    for (int64_t j = job->count - 1; j >= 0; j--) {
        plan[j].fill = 0;
        means.firsts[plan[j].slot] = j;
    }
    matrix_visit(&file->values.X, CELLS_STORED, add_to_mean, &means);
    exit_status status = STATUS_OK;
    for (int64_t j = 0; j < job->count && !status; j++) {
        int64_t missing = means.missing[plan[j].slot];
        plan[j].fill /= (double)(job->rows - missing);
        filled += means.firsts[plan[j].slot] == j ? missing : 0;
        if (missing == job->rows)
            status = refuse_empty_column(file, plan[j].column);
    }
    if (!status && filled > 0)
        note("filled in %" PRId64 " missing value%s of %s with the mean of the column", filled,
             plural(filled), file->input.name);
    free(means.missing);
    free(means.firsts);
    return status;
}

exit_status refuse_empty_column(const table *file, int64_t column)
{
    return data_error("%s: every value of the column %s is missing; leave it out with %s",
                      file->input.name, text_excerpt(file->names[column]).text,
                      file->options.ignore_option);
}
