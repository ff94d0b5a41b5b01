/* The order of the steps that load a dataset, which are in data/. */
#include <inttypes.h>

#include "base/memory.h"
#include "data/loading.h"

exit_status loading_begin(loading *job, dataset *data, const dataset_request *request,
                          const table_options *reading)
{
    *data = (dataset){0};
    *job = (loading){data, request,
                     .sides = {{"--target", request->classify ? ROLE_LABELS : ROLE_NUMBERS, -1},
                               {"--weights", ROLE_WEIGHTS, -1},
                               {"--groups", ROLE_LABELS, -1}}};
    exit_status status = table_open(&data->file, request->path, reading);
    job->claims = allocate(data->file.width, sizeof *job->claims);
    return status;
}

void loading_end(loading *job)
{
    for (side_vector *side = job->sides; side < job->sides + SIDE_COUNT; side++) {
        free((void *)side->name.begin);
        free(side->values);
        labels_destroy(&side->labels);
    }
    free(job->dropped);
    free(job->claims);
}

static exit_status open_file(loading *job, dataset *data, const dataset_request *request)
{
    table_options reading = request->reading;
    reading.header.known_name = request->target;
    /* The target may lie elsewhere, and then one predictor is a table. */
    reading.one_column |= request->target && input_exists(request->target);
    return loading_begin(job, data, request, &reading);
}

static exit_status read_rows(loading *job)
{
    exit_status status = assign_roles(job);
    return status ? status : read_with_sides(job);
}

static exit_status finish(loading *job)
{
    dataset *data = job->data;
    table *file = &data->file;
    missing_policy policy = file->options.missing;
    if (keep_rows(job) || describe_sides(job) || plan_columns(job) ||
        (policy == MISSING_MEAN && plan_means(job)) || arrange_matrix(job, job->request->spare))
        return STATUS_BAD_DATA;
    name_columns(job);
    mention_row_names(job);
    data->names_ignored = file->name_column >= 0 && job->claims[file->name_column];
    if (!job->request->keeps_text)
        table_release_bytes(file);
    bool untouched = !file->values.block && policy == MISSING_ERROR;
    return !file->format || untouched || policy == MISSING_KEEP ? STATUS_OK
                                                                : dataset_find_bad_value(data);
}

exit_status dataset_load(dataset *data, const dataset_request *request)
{
    loading job;
    exit_status status = open_file(&job, data, request);
    if (!status)
        status = read_rows(&job);
    if (!status) {
        find_missing(&job);
        status = finish(&job);
    }
    loading_end(&job);
    return status;
}

/* Of a table of text. A row that the order lacks is left as zeros. */
static void reorder_rows(array *values, const int64_t *order, int64_t rows)
{
    int64_t width = values->X.cols;
    array moved = array_dense(rows, width, PAUCA_ROW_MAJOR, PAUCA_FLOAT64);
    for (int64_t row = 0; row < rows; row++)
        if (order[row] >= 0)
            memcpy((double *)moved.block + row * width,
                   (double *)values->block + order[row] * width, (size_t)width * sizeof(double));
    array_replace(values, moved);
}

static exit_status align(loading *first, loading *second)
{
    table *a = &first->data->file, *b = &second->data->file;
    int64_t rows = a->values.X.rows, *order = NULL;
    if (pair_rows(a, b, &order))
        return STATUS_BAD_DATA;
    if (order)
        reorder_rows(&b->values, order, rows);
    else if (rows != b->values.X.rows)
        return data_error("%s has %" PRId64 " row%s, but %s has %" PRId64, a->input.name, rows,
                          plural(rows), b->input.name, b->values.X.rows);
    find_missing(first);
    find_missing(second);
    for (int64_t row = 0; first->dropped && second->dropped && row < rows; row++)
        first->dropped[row] = second->dropped[row] |=
            first->dropped[row] || (order && order[row] < 0);
    free(order);
    return STATUS_OK;
}

exit_status dataset_load_pair(dataset *first, const dataset_request *first_request, dataset *second,
                              const dataset_request *second_request)
{
    loading jobs[2] = {0};
    *second = (dataset){0};
    exit_status status = open_file(&jobs[0], first, first_request);
    if (!status)
        status = open_file(&jobs[1], second, second_request);
    jobs[0].partner = second;
    jobs[1].partner = first;
    for (int k = 0; k < 2 && !status; k++)
        status = read_rows(&jobs[k]);
    if (!status)
        status = align(&jobs[0], &jobs[1]);
    for (int k = 0; k < 2 && !status; k++)
        status = finish(&jobs[k]);
    loading_end(&jobs[1]);
    loading_end(&jobs[0]);
    return status;
}

void dataset_destroy(dataset *data)
{
    free((void *)data->target_name.begin);
    free((void *)data->y);
    free((void *)data->weights);
    free(data->kept_rows);
    free(data->penalty_factor);
    labels_destroy(&data->groups);
    labels_destroy(&data->labels);
    labels_destroy(&data->class_names);
    free(data->name_storage);
    free(data->own_names);
    free(data->plan);
    table_close(&data->file);
}
