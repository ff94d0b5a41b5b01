#include "namesakes.h"

#include "base/memory.h"

void find_namesakes(const table *file, const dataset *model, int64_t *places)
{
    int64_t *unclaimed = allocate(file->layout.columns, sizeof *unclaimed);
    for (int64_t column = 0, j = 0; column < file->layout.columns; column++)
        unclaimed[column] = file->roles[column] == ROLE_MATRIX ? j++ : -1;
    for (int64_t j = 0; j < model->X.cols; j++) {
        int64_t column = table_find(file, model->names[j]);
        places[j] = column < 0 ? -1 : unclaimed[column];
        if (column >= 0)
            unclaimed[column] = -1;
    }
    free(unclaimed);
}

void reorder_columns(table *file, const int64_t *places)
{
    int64_t length = file->matrix_columns;
    double *before = allocate(length, sizeof *before);
    for (int64_t i = 0; i < file->rows; i++) {
        double *row = file->matrix + i * length;
        memcpy(before, row, (size_t)length * sizeof *row);
        for (int64_t j = 0; j < length; j++)
            row[j] = before[places[j]];
    }
    free(before);
}
