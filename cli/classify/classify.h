/* What the parts of `pauca classify` share. */
#ifndef PAUCA_CLI_CLASSIFY_H
#define PAUCA_CLI_CLASSIFY_H

#include "settings.h"

typedef struct {
    common_settings common; /* its data are the training samples */
    const char *test_path;
    const char *test_target; /* or NULL */
    const char *output;      /* or NULL */
    pauca_classify_options fit;
} classify_settings;

typedef struct {
    const classify_settings *settings;
    dataset training;
    dataset test; /* has labels if its classes are known */
    pauca_classification found;
    int64_t *actual; /* NULL, or for each test sample its class; -1 if the training has none such */
    int64_t correct;
} classify_result;

static inline bool is_right(const classify_result *result, int64_t t)
{
    return result->actual[t] >= 0 && result->actual[t] == result->found.predicted[t];
}

/* As settings_parse. */
exit_status classify_parse(classify_settings *settings, int argc, char **argv);

/* Reads samples that have the training's columns. Call dataset_destroy whatever this returns. */
exit_status load_samples(dataset *test, const classify_settings *settings, const dataset *training);

void classify_print_table(const classify_result *result);
void classify_print_json(const classify_result *result);

/* For output_write, with a classify_result. */
void classify_print_csv(FILE *out, const void *content);

#endif
