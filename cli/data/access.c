/* What commands ask of a loaded dataset, whatever its storage. */
#include "base/memory.h"
#include "data/loading.h"

column_recipe dataset_recipe(const dataset *data, int64_t j)
{
    const column_plan *plan = &data->plan[j];
    const table *file = &data->file;
    column_recipe recipe = {file->names[plan->column], plan->position, plan->predictor,
                            .fill = plan->fill};
    if (file->roles[plan->column] == ROLE_LEVELS) {
        recipe.levels = file->columns[plan->column].labels->names;
        recipe.level_count = file->columns[plan->column].labels->count;
        recipe.level = plan->level;
    }
    return recipe;
}

void dataset_column(const dataset *data, int64_t j, double *values)
{
    matrix_column(&data->X, j, values);
}

void dataset_multiply(const dataset *data, const double *coef, double *product)
{
    const pauca_matrix *X = &data->X;
    int64_t *support = allocate(X->cols, sizeof *support), count = 0;
    for (int64_t j = 0; j < X->cols; j++)
        if (coef[j] != 0)
            support[count++] = j;
    memset(product, 0, (size_t)X->rows * sizeof *product);
    if (X->layout == PAUCA_ROW_MAJOR) {
        for (int64_t row = 0; row < X->rows; row++)
            for (const int64_t *j = support; j < support + count; j++)
                product[row] += coef[*j] * element_at(X, dense_index(X, row, *j));
    } else if (X->layout == PAUCA_COLUMN_MAJOR) {
        for (const int64_t *j = support; j < support + count; j++)
            for (int64_t row = 0; row < X->rows; row++)
                product[row] += coef[*j] * element_at(X, dense_index(X, row, *j));
    } else {
        const int64_t *starts = X->starts, *rows = X->indices;
        for (const int64_t *j = support; j < support + count; j++)
            for (int64_t k = starts[*j]; k < starts[*j + 1]; k++)
                product[rows[k]] += coef[*j] * element_at(X, k);
    }
    free(support);
}

pauca_matrix dataset_transposed(const dataset *data)
{
    return matrix_transposed(&data->X);
}

typedef struct {
    const dataset *data;
    exit_status status;
} search;

static bool refuse_value(void *user, int64_t row, int64_t j, double value)
{
    search *found = user;
    const dataset *data = found->data;
    found->status =
        table_refuse_value(&data->file, dataset_row(data, row), data->plan[j].column, value);
    return false;
}

exit_status dataset_find_bad_value(const dataset *data)
{
    search found = {data, STATUS_OK};
    matrix_visit(&data->X, CELLS_NOT_FINITE, refuse_value, &found);
    return found.status;
}

double *dataset_make_doubles(dataset *data)
{
    if (array_make_doubles(&data->file.values, data->file.input.name))
        return NULL;
    table_release_bytes(&data->file);
    data->X = data->file.values.X;
    return data->file.values.block;
}

exit_status dataset_reorder(dataset *data, const int64_t *places)
{
    int64_t count = data->X.cols;
    column_plan *plan = allocate(count, sizeof *plan);
    span *names = allocate(count, sizeof *names);
    for (int64_t j = 0; j < count; j++) {
        plan[j] = data->plan[places[j]];
        plan[j].slot = (int32_t)places[j];
        names[j] = data->names[places[j]];
    }
    free(data->plan);
    free(data->own_names);
    data->plan = plan;
    data->names = data->own_names = names;
    exit_status status = gather(&data->file, plan, count, NULL, data->X.rows, false);
    data->X = data->file.values.X;
    return status;
}
