#include "settings.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/output.h"
#include "base/parallel.h"
#include "read/reading_options.h"

enum { MOST_THREADS = 4096 };

command_option ignore_option(common_settings *settings)
{
    return (command_option){"ignore", "A,B", "columns to leave out, such as dates or remarks",
                            .list = &settings->data.ignore};
}

command_option no_standardize_option(bool *no_standardize)
{
    return (command_option){"no-standardize", NULL, "do not scale the columns to unit variance",
                            .flag = no_standardize};
}

command_option no_intercept_option(bool *no_intercept)
{
    return (command_option){"no-intercept", NULL, "fix the intercept at 0", .flag = no_intercept};
}

command_option positive_option(bool *positive)
{
    return (command_option){"positive", NULL, "allow no negative coefficient", .flag = positive};
}

command_option output_option(const char **path, const char *help)
{
    return (command_option){"output", "FILE", help, .letter = 'o', .string = path};
}

void add_solver_options(command_syntax *syntax, common_settings *settings, double *tol,
                        int64_t *max_iter, const char *max_iter_help)
{
    /* clang-format off */
    OPTIONS_ADD(syntax,
        {"tol", "T", "stop when duality gap <= T * objective", .real = tol},
        {"max-iter", "N", max_iter_help, "no limit", .integer = max_iter, .least = 1},
        {"device", "cpu|cuda", "where to compute; cuda is the first GPU", "cpu",
         .choice = &settings->device});
    /* clang-format on */
}

void add_column_options(command_syntax *syntax, common_settings *settings)
{
    settings->needs_target = true;
    settings->data.spare = SPARE_ZEROS;
    /* clang-format off */
    OPTIONS_ADD(syntax,
        {.help = "Columns:"},
        {"target", "COLUMN", "what to predict: numbers, or two classes; it may also be a "
         "variable of DATA, or another FILE[:VARIABLE]",
         "the variable y, if DATA has one",
         .string = &settings->data.target},
        ignore_option(settings));
    /* clang-format on */
}

exit_status settings_parse(command_syntax *syntax, common_settings *settings, int argc, char **argv)
{
    reading_arguments reading;
    int64_t threads = 0;
    reading_options_add(syntax, &reading);
    OPTIONS_ADD(syntax, {.help = "General:"});
    if (!settings->has_no_json)
        OPTIONS_ADD(syntax,
                    {"json", NULL, "print JSON instead of a table", .flag = &settings->json});
    OPTIONS_ADD(syntax, {"threads", "N", "the most threads to use", "all cores",
                         .integer = &threads, .least = 1, .most = MOST_THREADS});
    dataset_request *data = &settings->data;
    exit_status status = options_parse(syntax, argc, argv, &data->path);
    data->reading.categorical = reading.categorical;
    if (status)
        return status;

    if (!is_standard_stream(data->path) || !isatty(STDIN_FILENO)) /* the user may be typing */
        progress_show("reading", 0, 0, "");
    settings->threads = (int)threads;
    parallel_set_limit(settings->threads);
    data->needs_target = settings->needs_target;
    return reading_options_apply(&reading, &data->reading);
}

void settings_destroy(common_settings *settings)
{
    free(settings->data.reading.categorical.items);
    free(settings->data.keep.items);
    free(settings->data.ignore.items);
}

exit_status settings_run(common_settings *common, exit_status parsed,
                         exit_status (*work)(void *settings, dataset *data), void *settings)
{
    dataset data = {0};
    exit_status status = parsed ? parsed : dataset_load(&data, &common->data);
    if (!status)
        status = work(settings, &data);
    dataset_destroy(&data);
    settings_destroy(common);
    return status;
}
