/* Single columns of a dataset, and new data with the same columns, for tables of numbers. */
#include <math.h>

#include "base/memory.h"
#include "dataset.h"

column_recipe dataset_recipe(const dataset *data, int64_t j)
{
    return (column_recipe){data->names[j], j, j, .fill = NAN};
}

void dataset_column(const dataset *data, int64_t j, double *values)
{
    for (int64_t i = 0; i < data->X.rows; i++)
        values[i] = data->file.matrix[i * data->file.matrix_columns + j];
}

void dataset_multiply(const dataset *data, const double *coef, double *product)
{
    for (int64_t i = 0; i < data->X.rows; i++) {
        product[i] = 0;
        for (int64_t j = 0; j < data->X.cols; j++)
            product[i] += data->file.matrix[i * data->file.matrix_columns + j] * coef[j];
    }
}

exit_status dataset_load_like(dataset *data, const dataset_request *request, const char *origin,
                              const file_recipe *file, const column_recipe *columns, int64_t count)
{
    (void)file;
    dataset_request whole = *request;
    whole.classify = true;
    exit_status status = dataset_load(data, &whole);
    if (status)
        return status;
    double *matrix = allocate(data->X.rows, (size_t)(count + 1) * sizeof *matrix);
    for (int64_t k = 0; k < count && !status; k++) {
        int64_t j = 0;
        while (j < data->X.cols && text_compare_caseless(data->names[j], columns[k].source) != 0)
            j++;
        if (j == data->X.cols)
            status = data_error("%s has no column %s, which %s uses", data->file.input.name,
                                text_excerpt(columns[k].source).text, origin);
        for (int64_t i = 0; i < data->X.rows && !status; i++)
            matrix[i * count + k] = data->file.matrix[i * data->X.cols + j];
    }
    free(data->file.matrix);
    data->file.matrix = matrix;
    data->file.matrix_columns = count;
    data->X = table_matrix(&data->file);
    return status;
}
