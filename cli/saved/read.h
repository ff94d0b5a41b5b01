/* Reads a model file. Whatever its kind, a model is linear functions of a few variables. */
#ifndef PAUCA_CLI_READ_H
#define PAUCA_CLI_READ_H

#include "base/messages.h"
#include "base/number_text.h"
#include "recipe.h"

typedef struct {
    int64_t variable;
    double coef;
} linear_term;

typedef struct {
    span name;
    double intercept;
    linear_term *terms;
    int64_t term_count;
} linear_function;

typedef struct {
    linear_function *items;
    int64_t count;
} function_list;

typedef struct {
    const char *name; /* of the file, for messages */
    bool is_regression, converged;
    file_recipe file;
    column_recipe *variables;
    int64_t variable_count;
    function_list scores;        /* a regression has one, its prediction */
    function_list discriminants; /* one for each class, of which the largest wins; or none */
    span *class_names;
    int64_t class_count;
    double threshold; /* above which a regression on two classes gives the second */

    struct cJSON *document; /* these own what the above point to */
    span *levels;
    char class_digits[2][LONGEST_FORMATTED];
} saved_model;

/* With second_view, takes the part of a CCA that applies to Y. Call saved_destroy whatever this
 * returns. */
exit_status saved_read(saved_model *model, const char *path, bool second_view);
void saved_destroy(saved_model *model);

#endif
