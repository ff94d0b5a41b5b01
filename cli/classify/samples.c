/* Reads the test samples, taking from the training file what each column is. */
#include <inttypes.h>

#include "base/memory.h"
#include "classify/classify.h"

static void mention_extra_columns(const table *file, const table *training)
{
    name_list extra = {0};
    for (int64_t column = 0; column < file->width; column++)
        if (file->roles[column] == ROLE_IGNORED && table_find(training, file->names[column]) < 0)
            name_list_add(&extra, file->names[column]);
    if (extra.count > 0)
        note("left out %" PRId64 " column%s of %s that %s lacks: %s", extra.count,
             plural(extra.count), file->input.name, training->input.name, extra.text);
}

exit_status load_samples(dataset *test, const classify_settings *settings, const dataset *training)
{
    dataset_request request = {.path = settings->test_path,
                               .target = settings->test_target,
                               .reading = settings->common.data.reading};
    request.target_is_guess = !request.target && !training->target_elsewhere;
    if (request.target_is_guess)
        request.target = training->target_name.begin;
    column_recipe *recipes = allocate(training->X.cols, sizeof *recipes);
    for (int64_t j = 0; j < training->X.cols; j++)
        recipes[j] = dataset_recipe(training, j);
    exit_status status = dataset_load_like(test, &request, training->file.input.name,
                                           &training->recipe, recipes, training->X.cols);
    free(recipes);
    if (!status && settings->test_target && !test->labels.codes)
        return usage_error("--test-target: %s is no column or variable of %s, and no file",
                           text_excerpt(span_of(request.target)).text, test->file.input.name);
    if (!status && table_has_header(&test->file) && table_has_header(&training->file))
        mention_extra_columns(&test->file, &training->file);
    return status;
}
