#include "namesakes.h"

#include "base/memory.h"

void find_namesakes(const table *file, const dataset *model, int64_t *places)
{
    int64_t *unclaimed = allocate(file->width, sizeof *unclaimed);
    for (int64_t column = 0, j = 0; column < file->width; column++)
        unclaimed[column] = file->roles[column] == ROLE_MATRIX ? j++ : -1;
    for (int64_t j = 0; j < model->X.cols; j++) {
        int64_t column = table_find(file, model->names[j]);
        places[j] = column < 0 ? -1 : unclaimed[column];
        if (column >= 0)
            unclaimed[column] = -1;
    }
    free(unclaimed);
}
