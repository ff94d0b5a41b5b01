#include "saved/read.h"

#include <math.h>

#include "base/memory.h"
#include "base/output.h"
#include "saved/document.h"
#include "saved/format.h"

static const int64_t COLUMNS_END = INT64_C(1) << 31;

typedef struct {
    const char *name;
    int64_t variable;
} named_variable;

typedef struct {
    document_check check;
    saved_model *model;
    named_variable *names; /* sorted, once the input is read */
    int64_t level_count;
} reader;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const named_variable *)a)->name, ((const named_variable *)b)->name);
}

static void read_source(reader *r, const cJSON *source)
{
    document_check *check = &r->check;
    saved_model *model = r->model;
    column_recipe recipe = {.levels = model->levels + r->level_count};
    recipe.source = member_text(check, source, "name");
    recipe.position = member_index(check, source, "position", model->file.columns);
    recipe.predictor = member_index(check, source, "predictor", model->file.predictors);
    const cJSON *levels = member(source, "levels") ? member_array(check, source, "levels") : NULL;
    for (const cJSON *level = first_of(levels); level; level = level->next) {
        if (!cJSON_IsString(level))
            document_refuse(check, "levels", "a list of texts");
        else
            model->levels[r->level_count + recipe.level_count++] = span_of(level->valuestring);
    }
    r->level_count += recipe.level_count;

    const cJSON *variables = member_array(check, source, "variables");
    for (const cJSON *variable = first_of(variables); variable; variable = variable->next) {
        int64_t k = model->variable_count++;
        r->names[k] = (named_variable){member_text(check, variable, "name").begin, k};
        recipe.level = levels ? member_index(check, variable, "level", recipe.level_count) : 0;
        recipe.fill = member(variable, "fill") ? member_number(check, variable, "fill") : NAN;
        model->variables[k] = recipe;
    }
}

static void read_input(reader *r, const cJSON *input)
{
    document_check *check = &r->check;
    saved_model *model = r->model;
    file_recipe *file = &model->file;
    file->named = member_bool(check, input, "named");
    file->columns = member_index(check, input, "columns", COLUMNS_END);
    file->predictors = member_index(check, input, "predictors", file->columns + 1);
    file->target =
        member(input, "target") ? member_index(check, input, "target", file->columns) : -1;
    file->first_index =
        member(input, "first_index") ? (int)member_index(check, input, "first_index", 2) : -1;

    const cJSON *sources = member_array(check, input, "sources");
    int64_t variables = 1, levels = 1;
    for (const cJSON *source = first_of(sources); source; source = source->next) {
        variables += cJSON_GetArraySize(member(source, "variables"));
        levels += cJSON_GetArraySize(member(source, "levels"));
    }
    model->variables = allocate(variables, sizeof *model->variables);
    model->levels = allocate(levels, sizeof *model->levels);
    r->names = allocate(variables, sizeof *r->names);
    for (const cJSON *source = first_of(sources); source; source = source->next)
        read_source(r, source);

    qsort(r->names, (size_t)model->variable_count, sizeof *r->names, by_name);
    for (int64_t k = 1; k < model->variable_count; k++)
        if (by_name(&r->names[k - 1], &r->names[k]) == 0)
            document_refuse(check, r->names[k].name, "the name of only one variable");
}

static void read_function(reader *r, const cJSON *object, const char *name_key,
                          linear_function *function)
{
    document_check *check = &r->check;
    function->name = member_text(check, object, name_key);
    function->intercept = member_number(check, object, "intercept");
    const cJSON *coef = member_object(check, object, "coef");
    function->terms = allocate(cJSON_GetArraySize(coef) + 1, sizeof *function->terms);
    for (const cJSON *term = first_of(coef); term; term = term->next) {
        const named_variable *found =
            bsearch(&(named_variable){term->string}, r->names, (size_t)r->model->variable_count,
                    sizeof *r->names, by_name);
        double value = cJSON_GetNumberValue(term);
        if (found && isfinite(value))
            function->terms[function->term_count++] = (linear_term){found->variable, value};
        else
            document_refuse(check, term->string,
                            found ? "a finite number" : "among the variables of the input");
    }
}

static void read_functions(reader *r, const char *key, function_list *list)
{
    const cJSON *items = member_array(&r->check, r->model->document, key);
    list->items = allocate(cJSON_GetArraySize(items) + 1, sizeof *list->items);
    for (const cJSON *item = first_of(items); item; item = item->next)
        read_function(r, item, "name", &list->items[list->count++]);
    if (list->count == 0)
        document_refuse(&r->check, key, "a list that is not empty");
}

static void read_regression(reader *r)
{
    static const char *const keys[] = {"low", "high"};
    saved_model *model = r->model;
    model->scores = (function_list){allocate(1, sizeof(linear_function)), 1};
    read_function(r, model->document, "target", model->scores.items);
    const cJSON *classes = member(model->document, "classes");
    if (!classes)
        return;
    model->class_count = 2;
    model->class_names = allocate(2, sizeof *model->class_names);
    for (int k = 0; k < 2; k++) {
        const cJSON *one = member_object(&r->check, classes, keys[k]);
        double value = member_number(&r->check, one, "value");
        char *digits = model->class_digits[k];
        model->threshold += value / 2;
        model->class_names[k] = member(one, "label") ? member_text(&r->check, one, "label")
                                                     : (span){digits, format_double(digits, value)};
    }
}

static void read_components(reader *r, bool second_view)
{
    saved_model *model = r->model;
    read_functions(r, second_view ? "y_scores" : "scores", &model->scores);
    if (!member(model->document, "discriminants"))
        return;
    read_functions(r, "discriminants", &model->discriminants);
    model->class_count = model->discriminants.count;
    model->class_names = allocate(model->class_count + 1, sizeof *model->class_names);
    for (int64_t c = 0; c < model->class_count; c++)
        model->class_names[c] = model->discriminants.items[c].name;
}

exit_status saved_read(saved_model *model, const char *path, bool second_view)
{
    *model = (saved_model){.name = is_standard_stream(path) ? "standard input" : path};
    const cJSON *document = model->document = document_open(path, model->name);
    if (!document)
        return STATUS_BAD_DATA;
    reader r = {.check = {model->name}, .model = model};
    span loss = member_text(&r.check, document, "loss");
    model->is_regression = strcmp(loss.begin, LOSS_SQUARED) == 0;
    if (!r.check.status && !model->is_regression && strcmp(loss.begin, LOSS_RAYLEIGH) != 0)
        return data_error("%s has the loss %s, which this pauca does not know; use a later one",
                          model->name, text_excerpt(loss).text);
    if (second_view && !member(document, "y_input"))
        return usage_error("--view y needs a model from pauca cca, which %s is not", model->name);

    model->converged = !cJSON_IsFalse(member(document, "converged"));
    read_input(&r, member_object(&r.check, document, second_view ? "y_input" : "input"));
    if (model->is_regression)
        read_regression(&r);
    else
        read_components(&r, second_view);
    free(r.names);
    return r.check.status;
}

static void destroy_functions(function_list *list)
{
    for (int64_t k = 0; k < list->count; k++)
        free(list->items[k].terms);
    free(list->items);
}

void saved_destroy(saved_model *model)
{
    destroy_functions(&model->scores);
    destroy_functions(&model->discriminants);
    free(model->class_names);
    free(model->variables);
    free(model->levels);
    cJSON_Delete(model->document);
}
