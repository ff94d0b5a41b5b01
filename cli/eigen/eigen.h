/* `pauca eig`, `pca`, `fda` and `cca`. */
#ifndef PAUCA_CLI_EIGEN_H
#define PAUCA_CLI_EIGEN_H

#include "base/json.h"
#include "settings.h"

typedef enum { TASK_EIG, TASK_PCA, TASK_FDA, TASK_CCA } eigen_task;

typedef struct {
    const char *command, *title, *vector, *explained;
} eigen_words;
extern const eigen_words EIGEN_WORDS[];

enum { CURVE_POINTS = 16 };

typedef struct {
    eigen_task task;
    common_settings common;
    dataset_request second; /* C, or the second view; its path is NULL if there is none */
    choice_word method, surrogate;
    int64_t *counts; /* what fit.sweep points to, if there are several */
    pauca_eig_options fit;
} eigen_settings;

typedef struct {
    const eigen_settings *settings;
    dataset first, second;
    pauca_eigenvectors *vectors;
    pauca_eigenvectors *curve; /* NULL, or for a report of one count, a sweep around it */
    int64_t curve_counts[CURVE_POINTS];
} eigen_result;

/* Call eigen_settings_destroy whatever this returns. */
exit_status eigen_parse(eigen_settings *settings, eigen_task task, int argc, char **argv);
void eigen_settings_destroy(eigen_settings *settings);

/* Reads counts such as 5, or 4,8,12, or 4:40:4. The caller frees *counts. */
exit_status parse_counts(const char *text, int64_t **counts, int64_t *count);

/* Reads the one or two files, and checks that they fit together. */
exit_status eigen_load(eigen_result *result);

static inline uint64_t limit_of(const eigen_settings *settings, int64_t t)
{
    const pauca_eig_options *fit = &settings->fit;
    return (uint64_t)(fit->sweep ? fit->sweep[t] : fit->nonzeros) + (uint64_t)fit->y_nonzeros;
}

/* The table that has the variable, and its column there. */
static inline const dataset *view_of(const eigen_result *result, int64_t variable, int64_t *column)
{
    bool in_second = variable >= result->first.X.cols;
    *column = variable - (in_second ? result->first.X.cols : 0);
    return in_second ? &result->second : &result->first;
}

/* Those of vector t, for every column of one table. The caller frees them. */
double *weights_in(const eigen_result *result, int64_t t, const dataset *view);

/* Whether the exact search was asked for, and ended early. */
bool lacks_its_proof(const eigen_result *result);

typedef struct {
    char text[32];
} score_words;
score_words score_name(const eigen_result *result, int64_t t, const dataset *view);

/* Adds the search and its vectors to an open object. */
void eigen_write_members(json_writer *json, const eigen_result *result);

/* The result's forms, and its scores for output_write. */
void eigen_print_table(const void *content);
void eigen_write_json(json_writer *json, const void *content);
void eigen_write_model(json_writer *json, const void *content);
void eigen_print_page(FILE *out, const void *content);
void eigen_print_scores(FILE *out, const void *content);

#endif
