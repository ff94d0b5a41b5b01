#include "read/formats/formats.h"

#include "base/memory.h"
#include "base/suggest.h"

const array_format *format_of(span bytes)
{
    static const array_format *const formats[] = {
        &NPY_FORMAT,           &NPZ_FORMAT,    &PNG_FORMAT, &MATLAB_FORMAT,
        &MATRIX_MARKET_FORMAT, &LIBSVM_FORMAT, NULL};
    const array_format *const *format = formats;
    while (*format && !(*format)->recognises(bytes))
        format++;
    return *format;
}

void variables_add(variable_list *list, span name, bool is_matrix)
{
    int64_t count = list->count++;
    if ((count & (count - 1)) == 0) /* full at each power of two */
        list->items = reallocate(list->items, (size_t)(2 * count + 1) * sizeof *list->items);
    list->items[count] = (file_variable){copy_text(name), is_matrix};
}

void variables_destroy(variable_list *list)
{
    for (int64_t k = 0; k < list->count; k++)
        free(list->items[k].name);
    free(list->items);
    *list = (variable_list){0};
}

const char *variables_find(const variable_list *list, const char *name)
{
    const char *alike = NULL;
    int64_t alike_count = 0;
    for (int64_t k = 0; k < list->count; k++) {
        if (strcmp(list->items[k].name, name) == 0)
            return list->items[k].name;
        if (text_compare_caseless(span_of(list->items[k].name), span_of(name)) == 0) {
            alike = list->items[k].name;
            alike_count++;
        }
    }
    return alike_count == 1 ? alike : NULL;
}

name_list variables_named(const variable_list *list)
{
    name_list names = {0};
    for (int64_t k = 0; k < list->count; k++)
        name_list_add(&names, span_of(list->items[k].name));
    return names;
}

static const char *only_matrix(const variable_list *list)
{
    const char *name = NULL;
    for (int64_t k = 0; k < list->count; k++) {
        if (list->items[k].is_matrix && name)
            return NULL;
        name = list->items[k].is_matrix ? list->items[k].name : name;
    }
    return name;
}

static exit_status refuse_variable(const source *input, const variable_list *list)
{
    suggestion best = {.typed = span_of(input->variable)};
    if (list->count == 0)
        return usage_error("%s holds one matrix, and no variable %s", input->file,
                           text_excerpt(best.typed).text);
    for (int64_t k = 0; k < list->count; k++)
        suggestion_offer(&best, span_of(list->items[k].name));
    return usage_error("%s has no variable %s; it holds %s%s", input->file,
                       text_excerpt(best.typed).text, variables_named(list).text,
                       suggestion_phrase(&best).text);
}

exit_status choose_variable(const source *input, const variable_list *list, const char *usual,
                            const char **chosen)
{
    *chosen = NULL;
    if (input->variable) {
        *chosen = variables_find(list, input->variable);
        return *chosen ? STATUS_OK : refuse_variable(input, list);
    }
    if (list->count == 0)
        return STATUS_OK;
    if (list->count == 1)
        *chosen = list->items[0].name;
    else if (usual)
        *chosen = variables_find(list, usual);
    if (!*chosen)
        *chosen = only_matrix(list);
    if (*chosen)
        return STATUS_OK;
    return usage_error("%s holds several variables, %s; pick one, as in %s:%s", input->name,
                       variables_named(list).text, input->file, list->items[0].name);
}
