/* Pairs the columns of one dataset with those of another, by name. */
#ifndef PAUCA_CLI_NAMESAKES_H
#define PAUCA_CLI_NAMESAKES_H

#include "dataset.h"

/* Sets places[j] to the column of the file's matrix with the name of the model's column j, or to
 * -1. No column is taken twice. */
void find_namesakes(const table *file, const dataset *model, int64_t *places);

#endif
