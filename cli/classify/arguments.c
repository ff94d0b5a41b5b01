#include "base/output.h"
#include "classify/classify.h"

static const char HELP[] =
    "Usage: pauca classify TRAIN TEST --target COLUMN [OPTIONS]\n"
    "\n"
    "Writes each row of TEST as a combination of a few rows of TRAIN, plus a few\n"
    "wrong values, and gives it the class whose rows explain it best. Columns are\n"
    "paired by name, or without names by position. If TEST has the target too, the\n"
    "accuracy is reported. Rows are scaled to unit norm, and count from 0. Defaults\n"
    "are in brackets.\n";

static const char EXAMPLES[] =
    "  pauca classify known.csv unknown.csv --target person -o predictions.csv\n"
    "  pauca classify train.csv test.csv --target digit --no-occlusion --json\n";

exit_status classify_parse(classify_settings *settings, int argc, char **argv)
{
    *settings = (classify_settings){.common = {.needs_target = true, .data.classify = true}};
    common_settings *common = &settings->common;
    pauca_classify_options *fit = &settings->fit;
    pauca_classify_options_init(fit);

    bool no_occlusion = false;
    command_syntax syntax = {.name = "classify",
                             .help_before = HELP,
                             .examples = EXAMPLES,
                             .second_operand = &settings->test_path};
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {.help = "Columns and files:"},
        {"target", "COLUMN", "the classes: text or numbers", .string = &common->data.target},
        {"test-target", "COLUMN", "TEST's classes: a column, a variable or a file",
         "as --target, if TEST has it", .string = &settings->test_target},
        ignore_option(common),
        output_option(&settings->output, "write the predictions as CSV; - is standard output"),

        {.help = "Model:"},
        {"alpha", "A", "the penalty in |residual|^2 / 2 + A |code|_1",
         .real = &fit->alpha, .exclusive = true},
        {"no-occlusion", NULL, "allow for no wrong values", .flag = &no_occlusion},

        {.help = "Solver:"});
    /* clang-format on */
    add_solver_options(&syntax, common, &fit->tol, &fit->max_iter,
                       "the most iterations for each sample");
    exit_status status = settings_parse(&syntax, common, argc, argv);
    if (status)
        return status;

    fit->occlusion = !no_occlusion;
    common->data.reading.flattens = true;
    if (is_standard_stream(common->data.path) && is_standard_stream(settings->test_path))
        return usage_error("the training and test samples cannot both be standard input");
    if (is_standard_stream(settings->output) && common->json)
        return usage_error("--output - and --json cannot share standard output");
    const char *inputs[] = {common->data.path, settings->test_path, common->data.target,
                            settings->test_target};
    return output_check("--output", settings->output, inputs, 4);
}
