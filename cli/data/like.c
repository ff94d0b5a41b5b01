/* New data, made as the columns of a fit were. */
#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "data/loading.h"

typedef struct {
    loading job;
    const char *origin;
    const file_recipe *fitted;
    const column_recipe *recipes;
} matching;

static exit_status refuse_absent(const matching *match, span name)
{
    const table *file = &match->job.data->file;
    suggestion best = {.typed = name};
    for (int64_t column = 0; column < file->width; column++)
        if (!match->job.claims[column])
            suggestion_offer(&best, file->names[column]);
    return data_error("%s, %s: there is no column %s, which %s has%s", file->input.name,
                      source_line(&file->input, file->layout.header.begin).text,
                      text_excerpt(name).text, match->origin, suggestion_phrase(&best).text);
}

static exit_status match_by_name(matching *match, int64_t *target)
{
    loading *job = &match->job;
    const table *file = &job->data->file;
    int64_t *takers = allocate(file->width, sizeof *takers); /* a position each, from 1 */
    int64_t absent = -1;
    for (int64_t j = job->count - 1; j >= 0; j--) {
        const column_recipe *recipe = &match->recipes[j];
        int64_t column = table_find(file, recipe->source);
        if (column < 0 || (takers[column] && takers[column] != recipe->position + 1)) {
            absent = j;
            continue;
        }
        takers[column] = recipe->position + 1;
        job->claims[column] = match->origin;
        job->data->plan[j].column = (int32_t)column;
    }
    free(takers);
    /* A predictor has the better claim to a name that is the target's only in another letter case.
     */
    const char *name = job->request->target;
    *target = name ? table_find(file, text_trim(span_of(name))) : -1;
    if (*target >= 0 && job->claims[*target])
        *target = -1;
    return absent < 0 ? STATUS_OK : refuse_absent(match, match->recipes[absent].source);
}

/* Without the target's name, a header of numbers, such as wavelengths, reads as a row. */
static exit_status check_first_row(const matching *match)
{
    const table *file = &match->job.data->file;
    if (file->format || table_has_header(file) || !match->fitted->named || match->job.count == 0 ||
        file->options.header.mode != HEADER_DETECT)
        return STATUS_OK;
    span body = file->layout.body;
    char separator = file->layout.separator;
    text_index cells = {0};
    for (field_cursor cursor = fields_of(take_record(&body, separator), separator); cursor.more;)
        text_index_add(&cells, take_field(&cursor).text, 0);
    int64_t found = 0;
    while (found < match->job.count && text_index_find(&cells, match->recipes[found].source))
        found++;
    text_index_destroy(&cells);
    if (found < match->job.count)
        return STATUS_OK;
    return data_error("%s, %s: the row holds the column names of %s; give --header, or "
                      "--no-header if it is data",
                      file->input.name, source_line(&file->input, file->layout.body.begin).text,
                      match->origin);
}

/* Sets the column of each position, and returns how many there are. */
static int64_t list_positions(const table *file, int64_t *columns)
{
    int64_t count = 0;
    for (int64_t column = 0; column < file->width; column++)
        if (role_has_position(file->roles[column]))
            columns[count++] = column;
    return count;
}

/* A LIBSVM file is as wide as its highest index happens to be. */
static exit_status fit_width(table *file, const matching *match, int64_t width)
{
    if (file->format != &LIBSVM_FORMAT || !is_sparse(&file->values.X) || file->options.transpose ||
        file->width == width)
        return STATUS_OK;
    if (file->width > width)
        note("left out the last %" PRId64 " column%s of %s, which %s lacks", file->width - width,
             plural(file->width - width), file->input.name, match->origin);
    return table_set_width(file, width);
}

/* New data have all the fit's columns, all but the target, or the predictors alone. */
static bool is_possible_count(const file_recipe *fitted, int64_t count)
{
    return count == fitted->columns || count == fitted->columns - (fitted->target >= 0) ||
           count == fitted->predictors;
}

/* A few new rows may well have a label each, and so seem to have row names. */
static bool starts_with_labels(const matching *match, int64_t count)
{
    const file_recipe *fitted = match->fitted;
    return (fitted->target == 0 && count == fitted->columns) ||
           (match->job.count > 0 && match->recipes->predictor == 0 &&
            match->recipes->level_count > 0 && is_possible_count(fitted, count));
}

static exit_status match_by_position(matching *match, int64_t *target)
{
    loading *job = &match->job;
    table *file = &job->data->file;
    const file_recipe *fitted = match->fitted;
    int64_t all = fitted->columns, untargeted = all - (fitted->target >= 0);
    if (check_first_row(match) ||
        fit_width(file, match, fitted->first_index >= 0 ? all : untargeted))
        return STATUS_BAD_DATA;
    free(job->claims);
    job->claims = allocate(file->width, sizeof *job->claims);

    int64_t *columns = allocate(file->width, sizeof *columns),
            count = list_positions(file, columns);
    if (file->guessed_names >= 0 &&
        (!is_possible_count(fitted, count) || starts_with_labels(match, count + 1))) {
        file->roles[file->guessed_names] = ROLE_IGNORED;
        count = list_positions(file, columns);
    }
    bool fits = is_possible_count(fitted, count);
    for (int64_t j = 0; fits && j < job->count; j++) {
        int64_t position = match->recipes[j].position;
        if (count != all)
            position = count == untargeted ? position - (position > fitted->target)
                                           : match->recipes[j].predictor;
        fits = position < count;
        job->data->plan[j].column = fits ? (int32_t)columns[position] : 0;
    }
    *target = count == all && fitted->target >= 0 ? columns[fitted->target] : -1;
    free(columns);
    if (fits)
        return STATUS_OK;
    return data_error("%s has %" PRId64 " column%s, but needs the %" PRId64 " of %s%s; only files "
                      "that both have a header pair by name",
                      file->input.name, count, plural(count), all, match->origin,
                      fitted->target >= 0 ? ", with or without the target" : "");
}

static void give_roles(matching *match)
{
    table *file = &match->job.data->file;
    column_plan *plan = match->job.data->plan;
    for (int64_t column = 0; column < file->width; column++)
        if (file->roles[column] == ROLE_MATRIX)
            file->roles[column] = ROLE_IGNORED;
    for (int64_t j = 0; j < match->job.count; j++) {
        const column_recipe *recipe = &match->recipes[j];
        coded_labels **labels = &file->columns[plan[j].column].labels;
        if (recipe->level_count > 0 && !*labels) {
            *labels = allocate(1, sizeof **labels);
            for (int64_t level = 0; level < recipe->level_count; level++)
                labels_add(*labels, recipe->levels[level]);
        }
        file->roles[plan[j].column] = *labels ? ROLE_LEVELS : ROLE_MATRIX;
        plan[j].level = recipe->level_count > 0
                            ? (int32_t)labels_add(*labels, recipe->levels[recipe->level])
                            : -1;
        plan[j].fill = recipe->fill;
        plan[j].position = (int32_t)recipe->position;
        plan[j].predictor = (int32_t)recipe->predictor;
    }
}

static void find_slots(loading *job)
{
    const table *file = &job->data->file;
    int32_t *slots = allocate(file->width, sizeof *slots);
    for (int32_t slot = 0; slot < file->values.X.cols; slot++)
        slots[table_column_of(file, slot)] = slot;
    for (int64_t j = 0; j < job->count; j++)
        job->data->plan[j].slot = slots[job->data->plan[j].column];
    free(slots);
}

static void choose_target(loading *job, int64_t column, bool by_name)
{
    const dataset_request *request = job->request;
    table *file = &job->data->file;
    side_vector *target = &job->sides[SIDE_TARGET];
    target->role = ROLE_LABELS;
    if (!request->target)
        return;
    if (request->target_is_guess) {
        /* Beside a variable that the user picked, one of the fit's name holds other samples. */
        if (!file->input.variable)
            target->variable = variables_find(&file->variables, request->target);
    } else if (column < 0 || !by_name) {
        side_find_elsewhere(target, file, request->target);
    }
    if (column >= 0 && !target->variable && !target->operand &&
        !role_in_matrix(file->roles[column])) {
        target->column = column;
        file->roles[column] = ROLE_LABELS;
    }
}

static void label_missing_targets(side_vector *target, int64_t rows)
{
    for (int64_t row = 0; target->values && row < rows; row++)
        if (isnan(target->values[row]))
            target->values[row] = (double)labels_add(&target->labels, span_of(""));
}

static exit_status load(matching *match)
{
    loading *job = &match->job;
    dataset *data = job->data;
    data->plan = allocate(job->count, sizeof *data->plan);
    bool by_name = match->fitted->named && table_has_header(&data->file);
    int64_t target = -1;
    if (by_name ? match_by_name(match, &target) : match_by_position(match, &target))
        return STATUS_BAD_DATA;
    give_roles(match);
    choose_target(job, target, by_name);
    exit_status status = read_with_sides(job);
    if (status)
        return status;
    find_slots(job);
    if (job->request->keeps_unlabelled && data->file.options.missing == MISSING_MEAN)
        label_missing_targets(&job->sides[SIDE_TARGET], data->file.values.X.rows);
    find_missing(job);
    if (keep_rows(job) || describe_sides(job) || arrange_matrix(job, SPARE_NOTHING))
        return STATUS_BAD_DATA;
    name_columns(job);
    if (job->has_gaps)
        note("filled in the missing values of %s with the means of %s", data->file.input.name,
             match->origin);
    return dataset_find_bad_value(data);
}

exit_status dataset_load_like(dataset *data, const dataset_request *request, const char *origin,
                              const file_recipe *file, const column_recipe *columns, int64_t count)
{
    table_options reading = request->reading;
    char *first_name = file->named && count > 0 ? copy_text(columns[0].source) : NULL;
    bool is_word = first_name && cell_read(columns[0].source).kind != CELL_NUMBER;
    reading.header.known_name = is_word ? first_name : request->target;
    reading.one_column = reading.numbers_only = true;
    reading.ignore_option = NULL;
    reading.counts_from_zero = file->first_index == 0;
    reading.counts_from_one = file->first_index == 1;
    /* The means of new data would make one row's prediction depend on the others. */
    bool has_fills = false;
    for (int64_t j = 0; j < count; j++)
        has_fills |= !isnan(columns[j].fill);
    if (reading.missing != MISSING_DROP)
        reading.missing = has_fills ? MISSING_MEAN : MISSING_ERROR;
    reading.missing_remedy = "give --missing drop, or fit with --missing mean";

    matching match = {.origin = origin, .fitted = file, .recipes = columns};
    exit_status status = loading_begin(&match.job, data, request, &reading);
    match.job.count = count;
    if (!status)
        status = load(&match);
    loading_end(&match.job);
    data->file.options.header.known_name = NULL;
    free(first_name);
    return status;
}
