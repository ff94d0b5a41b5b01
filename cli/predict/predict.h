/* What the parts of `pauca predict` share. */
#ifndef PAUCA_CLI_PREDICT_H
#define PAUCA_CLI_PREDICT_H

#include "saved/read.h"
#include "settings.h"

typedef struct {
    const saved_model *model;
    const dataset *data;
    double *scores;   /* a column for each of the model's */
    int64_t *classes; /* for each row, or NULL if the model has none */
} predictions;

/* For output_write, with the predictions as their content. */
void predictions_print_csv(FILE *out, const void *content);
void predictions_print_json(FILE *out, const void *content);

/* Says how close they come to the labels of the data. */
exit_status predictions_compare(const predictions *found, const char *target);

#endif
