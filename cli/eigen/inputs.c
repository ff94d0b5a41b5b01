#include <inttypes.h>

#include "base/memory.h"
#include "eigen/eigen.h"
#include "namesakes.h"

static exit_status check_square(const dataset *matrix)
{
    int64_t rows = matrix->X.rows, columns = matrix->X.cols;
    if (rows == columns)
        return STATUS_OK;
    bool may_have_header =
        rows == columns + 1 && !matrix->file.format && !table_has_header(&matrix->file);
    return data_error("%s has %" PRId64 " row%s and %" PRId64 " column%s, but must be square; %s",
                      matrix->file.input.name, rows, plural(rows), columns, plural(columns),
                      may_have_header       ? "if its first row holds names, say so with --header"
                      : columns == rows + 1 ? "leave out a column of names with --ignore"
                                            : "for a table of samples, use pauca pca");
}

/* Rows follow the columns, so a matrix that has them in another order is not to be guessed at. */
static exit_status check_order(const dataset *A, const dataset *C)
{
    int64_t *places = allocate(A->X.cols, sizeof *places), moved = -1;
    find_namesakes(&C->file, A, places);
    for (int64_t j = A->X.cols - 1; j >= 0; j--)
        if (places[j] >= 0 && places[j] != j)
            moved = j;
    free(places);
    if (moved < 0)
        return STATUS_OK;
    return data_error("%s has the variable %s in another place than %s; give both the same order",
                      C->file.input.name, text_excerpt(A->names[moved]).text, A->file.input.name);
}

static exit_status check_pair(const eigen_result *result)
{
    const dataset *first = &result->first, *second = &result->second;
    if (check_square(second))
        return STATUS_BAD_DATA;
    if (first->X.rows != second->X.rows)
        return data_error("%s has %" PRId64 " row%s, but %s has %" PRId64, first->file.input.name,
                          first->X.rows, plural(first->X.rows), second->file.input.name,
                          second->X.rows);
    if (table_has_header(&first->file) && table_has_header(&second->file))
        return check_order(first, second);
    return STATUS_OK;
}

exit_status eigen_load(eigen_result *result)
{
    const eigen_settings *settings = result->settings;
    if (settings->task == TASK_CCA)
        return dataset_load_pair(&result->first, &settings->common.data, &result->second,
                                 &settings->second);
    exit_status status = dataset_load(&result->first, &settings->common.data);
    if (!status && settings->task == TASK_EIG)
        status = check_square(&result->first);
    if (status || !settings->second.path)
        return status;
    status = dataset_load(&result->second, &settings->second);
    return status ? status : check_pair(result);
}
