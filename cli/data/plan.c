/* Which columns X has, and what they are called. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "data/loading.h"
#include "read/limits.h"

enum { MOST_NOTES = 3 };

/* The indicator of a first label says nothing that a second's does not. */
static int64_t first_indicated(const coded_labels *labels)
{
    return labels->count == 2;
}

static const coded_labels *levels_of(const loading *job, int64_t column)
{
    const table *file = &job->data->file;
    bool expands = file->roles[column] == ROLE_LEVELS && !job->request->keeps_codes;
    return expands ? file->columns[column].labels : NULL;
}

/* Sets job->count. */
static exit_status sort_levels(loading *job)
{
    table *file = &job->data->file;
    const pauca_matrix *X = &file->values.X;
    for (int64_t slot = 0; slot < X->cols; slot++) {
        int64_t column = table_column_of(file, slot);
        const coded_labels *levels = levels_of(job, column);
        if (!levels) {
            job->count += role_in_matrix(file->roles[column]);
            continue;
        }
        labels_sort(file->columns[column].labels,
                    (code_column){(double *)file->values.block + slot, X->cols,
                                  job->data->kept_rows, job->rows});
        if (levels->count == 0)
            return refuse_empty_column(file, column);
        job->count += levels->count - first_indicated(levels);
    }
    return check_columns(file->input.name, job->count);
}

static void mention_indicators(const loading *job)
{
    const table *file = &job->data->file;
    name_list others = {0};
    for (int64_t column = 0, notes = 0; column < file->width; column++) {
        const coded_labels *levels = levels_of(job, column);
        if (!levels)
            continue;
        if (notes++ >= MOST_NOTES) {
            name_list_add(&others, file->names[column]);
            continue;
        }
        name_list shown = {0};
        for (int64_t level = first_indicated(levels); level < levels->count; level++)
            name_list_add(&shown, levels->names[level]);
        note("the column %s of %s holds labels, so it became %" PRId64
             " indicator column%s, for %s",
             text_excerpt(file->names[column]).text, file->input.name, shown.count,
             plural(shown.count), shown.text);
    }
    if (others.count > 0)
        note("so did %" PRId64 " more: %s", others.count, others.text);
}

exit_status plan_columns(loading *job)
{
    dataset *data = job->data;
    const table *file = &data->file;
    if (sort_levels(job))
        return STATUS_BAD_DATA;
    column_plan *next = data->plan = allocate(job->count, sizeof *data->plan);
    column_plan origin = {NAN, .level = -1};
    data->recipe = (file_recipe){.named = table_has_header(file), .target = -1, .first_index = -1};
    for (; origin.column < file->width; origin.column++) {
        column_role role = file->roles[origin.column];
        const coded_labels *levels = levels_of(job, origin.column);
        if (origin.column == job->sides[SIDE_TARGET].column)
            data->recipe.target = origin.position;
        if (levels)
            for (int64_t level = first_indicated(levels); level < levels->count; level++) {
                *next = origin;
                next++->level = (int32_t)level;
            }
        else if (role_in_matrix(role))
            *next++ = origin;
        origin.slot += file->format || role_in_matrix(role);
        origin.position += role_has_position(role);
        origin.predictor += role_in_matrix(role);
    }
    data->recipe.columns = origin.position;
    data->recipe.predictors = origin.predictor;
    if (file->format == &LIBSVM_FORMAT && strcmp(file->variable, "X") == 0)
        data->recipe.first_index = file->values.first_index;
    mention_indicators(job);
    return STATUS_OK;
}

static span level_name(const table *file, const column_plan *plan)
{
    return file->columns[plan->column].labels->names[plan->level];
}

static void make_names(dataset *data)
{
    const table *file = &data->file;
    const column_plan *first = data->plan, *end = first + data->X.cols;
    size_t bytes = 0;
    for (const column_plan *plan = first; plan < end; plan++)
        if (plan->level >= 0)
            bytes +=
                span_length(file->names[plan->column]) + 1 + span_length(level_name(file, plan));
    char *next = data->name_storage = allocate((int64_t)bytes, 1);
    span *name = data->names = data->own_names = allocate(data->X.cols, sizeof *name);
    for (const column_plan *plan = first; plan < end; plan++, name++) {
        span origin = *name = file->names[plan->column];
        if (plan->level < 0)
            continue;
        span level = level_name(file, plan);
        name->begin = memcpy(next, origin.begin, span_length(origin));
        next += span_length(origin);
        *next++ = '=';
        memcpy(next, level.begin, span_length(level));
        name->end = next += span_length(level);
    }
}

void name_columns(loading *job)
{
    dataset *data = job->data;
    bool as_in_file = data->X.cols > 0;
    for (int64_t j = 0; j < data->X.cols; j++)
        as_in_file &= data->plan[j].level < 0 && data->plan[j].column == data->plan[0].column + j;
    if (as_in_file)
        data->names = data->file.names + data->plan[0].column;
    else
        make_names(data);

    bool bars = job->request->spare == SPARE_BARRED && data->predictors < data->X.cols;
    if (!bars && job->request->keep.count == 0)
        return;
    data->penalty_factor = allocate(data->X.cols, sizeof *data->penalty_factor);
    for (int64_t j = 0; j < data->X.cols; j++)
        data->penalty_factor[j] = data->plan[j].predictor < 0                        ? INFINITY
                                  : job->claims[data->plan[j].column] == KEEP_OPTION ? 0
                                                                                     : 1;
}
