#include "dataset.h"

#include "base/memory.h"

static const char TARGET[] = "--target", WEIGHTS[] = "--weights", GROUPS[] = "--groups",
                  KEEP[] = "--keep";

typedef struct {
    table *file;
    const char **claims;             /* for each column, the option that named it, or NULL */
    int64_t target, weights, groups; /* columns, or -1 */
} assignment;

static exit_status claim(assignment *plan, const char *option, span name, column_role role,
                         int64_t *column)
{
    name = text_trim(name);
    *column = table_find(plan->file, name);
    if (*column < 0)
        return table_not_found(plan->file, option, name);
    const char *earlier = plan->claims[*column];
    /* Weights and groups are no predictors anyway, so ignoring them too is no contradiction. */
    if (role == ROLE_IGNORED && (earlier == WEIGHTS || earlier == GROUPS))
        return STATUS_OK;
    if (earlier && earlier != option)
        return usage_error("%s and %s both name the column %s", earlier, option,
                           text_excerpt(name).text);
    plan->claims[*column] = option;
    plan->file->roles[*column] = (unsigned char)role;
    return STATUS_OK;
}

static exit_status claim_list(assignment *plan, const char *option, string_list list,
                              column_role role, bool required)
{
    exit_status status = STATUS_OK;
    int64_t column;
    for (int k = 0; k < list.count && !status; k++) {
        span names = text_trim(span_of(list.items[k]));
        if (table_find(plan->file, names) >= 0) { /* a name may have a comma in it */
            status = claim(plan, option, names, role, &column);
            continue;
        }
        for (field_cursor cursor = fields_of(names, ','); cursor.more && !status;) {
            span name = take_field(&cursor).text;
            if (span_length(name) > 0 && (required || table_find(plan->file, name) >= 0))
                status = claim(plan, option, name, role, &column);
        }
    }
    return status;
}

static exit_status assign_roles(assignment *plan, const dataset_request *request)
{
    table *file = plan->file;
    const char *ignore = file->options.ignore_option;
    exit_status status = STATUS_OK;
    if (request->target)
        status = claim(plan, TARGET, span_of(request->target), ROLE_NUMBERS, &plan->target);
    if (plan->target >= 0 && (request->classify || !file->layout.numeric[plan->target]))
        file->roles[plan->target] = ROLE_LABELS;
    if (!status && request->weights)
        status = claim(plan, WEIGHTS, span_of(request->weights), ROLE_WEIGHTS, &plan->weights);
    if (!status && request->groups)
        status = claim(plan, GROUPS, span_of(request->groups), ROLE_LABELS, &plan->groups);
    if (!status)
        status = claim_list(plan, KEEP, request->keep, ROLE_MATRIX, true);
    if (!status)
        status = claim_list(plan, ignore, request->ignore, ROLE_IGNORED, true);
    if (!status && file->layout.header.begin)
        status = claim_list(plan, ignore, request->ignore_if_named, ROLE_IGNORED, false);
    if (!status && !memchr(file->roles, ROLE_MATRIX, (size_t)file->layout.columns))
        status = data_error("%s has no column left to %s", file->input.name,
                            request->target ? "predict from" : "read");
    return status;
}

static void describe_predictors(dataset *data, const assignment *plan, bool any_kept)
{
    const table *file = &data->file;
    data->X = table_matrix(file);
    data->predictors = data->X.cols;
    data->names = allocate(data->X.cols, sizeof *data->names);
    if (any_kept)
        data->penalty_factor = allocate(data->X.cols, sizeof *data->penalty_factor);
    for (int64_t column = 0, j = 0; column < file->layout.columns; column++) {
        if (file->roles[column] != ROLE_MATRIX)
            continue;
        if (any_kept)
            data->penalty_factor[j] = plan->claims[column] == KEEP ? 0 : 1;
        data->names[j++] = file->columns[column].name;
    }
}

static bool first_predictor_counts_rows(const table *file)
{
    double first = file->matrix[0];
    for (int64_t row = 1; row < file->rows; row++)
        if (file->matrix[row * file->matrix_columns] != first + (double)row)
            return false;
    return file->rows > 2 && file->layout.columns > 1 && (first == 0 || first == 1);
}

/* Says what became of columns that the user may not think of as data. */
static void mention_row_names(const dataset *data, const assignment *plan)
{
    const table *file = &data->file;
    for (int64_t column = 0; column < file->row_name_columns; column++)
        if (!plan->claims[column])
            note("column %d of %s is taken as row names and left out", (int)column + 1,
                 file->input.name);

    int64_t first = 0;
    while (file->roles[first] != ROLE_MATRIX)
        first++;
    if (!plan->claims[first] && first_predictor_counts_rows(file))
        warning("%s: the column %s counts the rows; if it is an index, leave it out with %s",
                file->input.name, text_excerpt(data->names[0]).text, file->options.ignore_option);
}

static exit_status describe_target(dataset *data, int64_t column, bool classify)
{
    table_column *target = &data->file.columns[column];
    data->target_name = target->name;
    if (classify) {
        labels_code(&data->labels, target->labels, data->file.rows);
        labels_sort(&data->labels, data->file.rows);
        return STATUS_OK;
    }
    if (!target->labels)
        data->classes = classes_of_numbers(target->numbers, data->file.rows);
    else if (code_classes(&data->file, column, &data->classes, &data->label_storage))
        return STATUS_BAD_DATA;
    data->y = target->numbers;
    return STATUS_OK;
}

static exit_status describe_weights(dataset *data, int64_t column)
{
    const table_column *weights = &data->file.columns[column];
    data->weights = weights->numbers;
    for (int64_t row = 0; row < data->file.rows; row++)
        if (data->weights[row] > 0)
            return STATUS_OK;
    return data_error("%s: every weight in the column %s is zero", data->file.input.name,
                      text_excerpt(weights->name).text);
}

static exit_status load(dataset *data, assignment *plan, const dataset_request *request)
{
    table *file = &data->file;
    exit_status status = assign_roles(plan, request);
    if (!status)
        status = table_read(file);
    if (!status && plan->target >= 0)
        status = describe_target(data, plan->target, request->classify);
    if (!status && plan->weights >= 0)
        status = describe_weights(data, plan->weights);
    if (status)
        return status;

    if (plan->groups >= 0)
        labels_code(&data->groups, file->columns[plan->groups].labels, file->rows);
    describe_predictors(data, plan, request->keep.count > 0);
    mention_row_names(data, plan);
    table_release_text(file);
    return STATUS_OK;
}

exit_status dataset_load(dataset *data, const dataset_request *request)
{
    *data = (dataset){0};
    table_options reading = request->reading;
    reading.header.known_name = request->target;
    exit_status status = table_open(&data->file, request->path, &reading);
    if (status)
        return status;
    assignment plan = {&data->file, allocate(data->file.layout.columns, sizeof(char *)), -1, -1,
                       -1};
    status = load(data, &plan, request);
    free(plan.claims);
    return status;
}

void dataset_destroy(dataset *data)
{
    free(data->label_storage);
    free(data->penalty_factor);
    labels_destroy(&data->groups);
    labels_destroy(&data->labels);
    free(data->names);
    table_close(&data->file);
}
