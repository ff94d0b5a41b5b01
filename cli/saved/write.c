#include "saved/write.h"

#include <math.h>

void saved_write_heading(json_writer *json, const char *command, const char *loss)
{
    json_text(json_key(json, "format"), span_of(MODEL_FORMAT));
    json_count(json_key(json, "version"), MODEL_VERSION);
    json_text(json_key(json, "pauca"), span_of(pauca_version()));
    json_text(json_key(json, "command"), span_of(command));
    json_text(json_key(json, "loss"), span_of(loss));
}

static void open_source(json_writer *json, const column_recipe *recipe)
{
    json_open(json);
    json_one_line(json);
    json_text(json_key(json, "name"), recipe->source);
    json_count(json_key(json, "position"), (uint64_t)recipe->position);
    json_count(json_key(json, "predictor"), (uint64_t)recipe->predictor);
    if (recipe->level_count > 0) {
        json_open_array(json_key(json, "levels"));
        for (int64_t k = 0; k < recipe->level_count; k++)
            json_text(json_item(json), recipe->levels[k]);
        json_close_array(json);
    }
    json_open_array(json_key(json, "variables"));
}

static void close_source(json_writer *json)
{
    json_close_array(json);
    json_close(json);
}

static void write_variable(json_writer *json, span name, const column_recipe *recipe)
{
    json_open(json);
    json_text(json_key(json, "name"), name);
    if (recipe->level_count > 0)
        json_count(json_key(json, "level"), (uint64_t)recipe->level);
    if (!isnan(recipe->fill))
        json_number(json_key(json, "fill"), recipe->fill);
    json_close(json);
}

void saved_write_input(json_writer *json, const dataset *data, const double *used)
{
    const file_recipe *file = &data->recipe;
    json_open(json);
    json_bool(json_key(json, "named"), file->named);
    json_count(json_key(json, "columns"), (uint64_t)file->columns);
    json_count(json_key(json, "predictors"), (uint64_t)file->predictors);
    if (file->target >= 0)
        json_count(json_key(json, "target"), (uint64_t)file->target);
    if (file->first_index >= 0)
        json_count(json_key(json, "first_index"), (uint64_t)file->first_index);

    json_open_array(json_key(json, "sources"));
    int64_t position = -1; /* of the open source, whose indicators are neighbours in X */
    for (int64_t j = 0; j < data->X.cols; j++) {
        if (used[j] == 0)
            continue;
        column_recipe recipe = dataset_recipe(data, j);
        if (recipe.position != position) {
            if (position >= 0)
                close_source(json);
            open_source(json_item(json), &recipe);
            position = recipe.position;
        }
        write_variable(json_item(json), data->names[j], &recipe);
    }
    if (position >= 0)
        close_source(json);
    json_close_array(json);
    json_close(json);
}
