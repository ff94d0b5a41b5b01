/* From the names that the user gave to the roles of a file's columns. */
#include <inttypes.h>

#include "data/loading.h"

const char KEEP_OPTION[] = "--keep";
static const char CATEGORICAL_OPTION[] = "--categorical";

static exit_status claim(loading *job, const char *option, int64_t column, column_role role)
{
    table *file = &job->data->file;
    const char *earlier = job->claims[column];
    if (option == CATEGORICAL_OPTION) { /* it only says how a predictor is read */
        if (file->roles[column] == ROLE_MATRIX || (is_left_out(file->roles[column]) && !earlier))
            file->roles[column] = ROLE_LEVELS;
        return STATUS_OK;
    }
    /* Weights and groups are no predictors anyway, so ignoring them too is no contradiction. */
    if (role == ROLE_IGNORED &&
        (earlier == job->sides[SIDE_WEIGHTS].option || earlier == job->sides[SIDE_GROUPS].option))
        return STATUS_OK;
    if (earlier && earlier != option)
        return usage_error("%s and %s both name the column %s", earlier, option,
                           text_excerpt(file->names[column]).text);
    job->claims[column] = option;
    if (role != ROLE_IGNORED || file->roles[column] != ROLE_ROW_NAMES)
        file->roles[column] = (unsigned char)role;
    return STATUS_OK;
}

static exit_status claim_name(loading *job, const char *option, span name, column_role role,
                              bool required)
{
    const table *file = &job->data->file;
    int64_t column = table_find(file, name);
    if (column >= 0)
        return claim(job, option, column, role);
    if (option == CATEGORICAL_OPTION && job->partner && table_find(&job->partner->file, name) >= 0)
        return STATUS_OK;
    return required && span_length(name) > 0 ? table_not_found(file, option, name) : STATUS_OK;
}

static exit_status claim_list(loading *job, const char *option, string_list list, column_role role,
                              bool required)
{
    exit_status status = STATUS_OK;
    for (int k = 0; k < list.count && !status; k++) {
        span names = text_trim(span_of(list.items[k]));
        if (table_find(&job->data->file, names) >= 0) { /* a name may have a comma in it */
            status = claim_name(job, option, names, role, required);
            continue;
        }
        for (field_cursor cursor = fields_of(names, ','); cursor.more && !status;)
            status = claim_name(job, option, take_field(&cursor).text, role, required);
    }
    return status;
}

static exit_status claim_side(loading *job, side_vector *side, const char *name)
{
    const table *file = &job->data->file;
    span trimmed = text_trim(span_of(name));
    side->column = table_find(file, trimmed);
    if (side->column >= 0)
        return claim(job, side->option, side->column, side->role);
    if (side_find_elsewhere(side, file, name))
        return STATUS_OK;
    const char *dot = strrchr(name, '.');
    if (file->format && (strchr(name, '/') || (dot && dot[1] && !is_digit(dot[1]))))
        return data_error("%s: cannot open %s: there is no such file", side->option, name);
    return table_not_found(file, side->option, trimmed);
}

static exit_status claim_sides(loading *job)
{
    const dataset_request *request = job->request;
    const table *file = &job->data->file;
    const char *names[SIDE_COUNT] = {request->target, request->weights, request->groups};
    if (!request->target && request->needs_target) {
        names[SIDE_TARGET] = variables_find(&file->variables, "y");
        if (!names[SIDE_TARGET])
            return usage_error("%s needs --target: the column%s or file to predict",
                               file->input.name, file->variables.count > 0 ? ", variable" : "");
    }
    exit_status status = STATUS_OK;
    for (int k = 0; k < SIDE_COUNT && !status; k++)
        if (names[k])
            status = claim_side(job, &job->sides[k], names[k]);
    return status;
}

exit_status assign_roles(loading *job)
{
    const dataset_request *request = job->request;
    const table *file = &job->data->file;
    const char *ignore = file->options.ignore_option;
    if (file->options.categorical.count > 0 && file->options.numbers_only)
        return usage_error("--categorical does not apply here: %s must hold plain numbers",
                           file->input.name);
    exit_status status = claim_sides(job);
    if (!status)
        status = claim_list(job, KEEP_OPTION, request->keep, ROLE_MATRIX, true);
    if (!status)
        status = claim_list(job, ignore, request->ignore, ROLE_IGNORED, true);
    if (!status && table_has_header(file))
        status = claim_list(job, ignore, request->ignore_if_named, ROLE_IGNORED, false);
    if (!status)
        status = claim_list(job, CATEGORICAL_OPTION, file->options.categorical, ROLE_LEVELS, true);
    if (!status && !memchr(file->roles, ROLE_MATRIX, (size_t)file->width) &&
        !memchr(file->roles, ROLE_LEVELS, (size_t)file->width))
        status = data_error("%s has no column left to %s", file->input.name,
                            request->target ? "predict from" : "read");
    return status;
}

static bool first_predictor_counts_rows(const dataset *data)
{
    const pauca_matrix *X = &data->X;
    double first = element_at(X, 0) - (double)dataset_row(data, 0);
    for (int64_t row = 1; row < X->rows; row++)
        if (element_at(X, dense_index(X, row, 0)) != first + (double)dataset_row(data, row))
            return false;
    return X->rows > 2 && data->file.width > 1 && (first == 0 || first == 1);
}

void mention_row_names(const loading *job)
{
    const dataset *data = job->data;
    const table *file = &data->file;
    if (file->format)
        return;
    name_list identifiers = {0};
    for (int64_t column = 0; column < file->width; column++) {
        if (file->roles[column] == ROLE_IGNORED && !job->claims[column] && !file->input.variable)
            name_list_add(&identifiers, file->names[column]);
        if (file->roles[column] != ROLE_ROW_NAMES || job->claims[column])
            continue;
        bool named = column == file->guessed_names;
        note("%s %" PRId64 "%s%s%s of %s is taken as %s names, not as data",
             file->options.transpose ? "row" : "column", column + 1, named ? ", " : "",
             named ? text_excerpt(file->names[column]).text : "", named ? "," : "",
             file->input.name, file->options.transpose ? "sample" : "row");
    }
    if (identifiers.count > 0)
        note("took %s of %s as %s, not as data", identifiers.text, file->input.name,
             file->from_plink ? "PLINK's description of the samples" : "identifiers");
    int64_t first = data->plan[0].column;
    if (!job->claims[first] && file->roles[first] == ROLE_MATRIX &&
        first_predictor_counts_rows(data))
        warning("%s: the column %s counts the rows; if it is an index, leave it out with %s",
                file->input.name, text_excerpt(data->names[0]).text, file->options.ignore_option);
}
