/* The files that hold arrays, rather than delimited text. They are told apart by their content. */
#ifndef PAUCA_CLI_FORMATS_H
#define PAUCA_CLI_FORMATS_H

#include "read/array.h"
#include "read/source.h"

typedef struct {
    char *name;
    bool is_matrix; /* of numbers, with several rows and several columns */
} file_variable;

/* All zeros to begin with. */
typedef struct {
    file_variable *items;
    int64_t count;
} variable_list;

void variables_add(variable_list *list, span name, bool is_matrix);
void variables_destroy(variable_list *list);

/* The file's spelling of the name, which may be typed in another letter case, or NULL. */
const char *variables_find(const variable_list *list, const char *name);

name_list variables_named(const variable_list *list);

typedef struct {
    const source *input;
    const char *variable; /* one of those listed, or NULL if there are none */
    const char *name;     /* of the array, for messages */
    bool stacks;          /* it may have more than two dimensions */
    int first_index;      /* of a LIBSVM file; -1 to take it from the file */
} array_request;

typedef struct {
    bool is_text; /* and so subject to --encoding */
    bool (*recognises)(span bytes);
    exit_status (*list)(const source *input, variable_list *variables); /* or NULL */
    exit_status (*read)(const array_request *request, array *values);
} array_format;

extern const array_format NPY_FORMAT, NPZ_FORMAT, MATRIX_MARKET_FORMAT, LIBSVM_FORMAT,
    MATLAB_FORMAT, PNG_FORMAT;

/* NULL for anything else. */
const array_format *format_of(span bytes);

/* Sets *chosen to the variable that the operand names. If it names none, to the only one, to that
 * with the usual name, which may be NULL, or to the only matrix. */
exit_status choose_variable(const source *input, const variable_list *list, const char *usual,
                            const char **chosen);

#endif
