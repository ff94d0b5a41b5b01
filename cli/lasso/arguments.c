#include "lasso/lasso.h"

enum { MOST_THREADS = 4096 };

static const char HELP_BEFORE[] =
    "Usage: pauca lasso DATA --target COLUMN [OPTIONS]\n"
    "\n"
    "Finds the few columns of DATA that predict the target, by the Lasso or the\n"
    "elastic net. DATA is a table in a text file, such as CSV, or - for standard\n"
    "input. Coefficients are in the data's own units. Defaults are in brackets.\n";

static const char HELP_AFTER[] =
    "Exit status: 0 success, 1 bad data, 2 bad usage, 3 no convergence.\n"
    "\n"
    "Examples:\n"
    "  pauca lasso diabetes.csv --target y\n"
    "  pauca lasso diabetes.csv --target y --keep age,sex --rule 1se --json\n";

exit_status lasso_parse(lasso_settings *settings, int argc, char **argv)
{
    *settings = (lasso_settings){0};
    dataset_request *data = &settings->data;
    pauca_lasso_options *fit = &settings->fit;
    pauca_lasso_options_init(fit);
    pauca_grid_init(&settings->grid);
    pauca_cv_options_init(&settings->cv);

    bool no_standardize = false, no_intercept = false, header = false, no_header = false;
    bool tunes_cv = false;
    int rule = PAUCA_RULE_MIN, decimal = MARK_NONE;
    int64_t threads = 0;
    /* clang-format off */
    const command_option options[] = {
        {.help = "Columns:"},
        {"target", "COLUMN", "what to predict: numbers, or two classes", .string = &data->target},
        {"keep", "A,B", "predictors to leave unpenalised", .list = &data->keep},
        {"ignore", "A,B", "columns to leave out, such as identifiers", .list = &data->ignore},
        {"weights", "COLUMN", "a weight for each row", .string = &data->weights},

        {.help = "Model:"},
        {"alpha", "A", "the penalty", "chosen by cross-validation",
         .real = &settings->alpha, .given = &settings->has_alpha},
        {"l1-ratio", "R", "from 0 for ridge regression to 1 for the Lasso",
         .real = &fit->l1_ratio, .most = 1},
        {"no-standardize", NULL, "do not scale the columns to unit variance",
         .flag = &no_standardize},
        {"no-intercept", NULL, "fix the intercept at 0", .flag = &no_intercept},
        {"positive", NULL, "allow no negative coefficient", .flag = &fit->positive},

        {.help = "Cross-validation, without --alpha:"},
        {"folds", "K", "how many folds",
         .integer = &settings->cv.folds, .least = 2, .given = &tunes_cv},
        {"groups", "COLUMN", "rows with the same label share a fold",
         .string = &data->groups, .given = &tunes_cv},
        {"rule", "min|1se", "least error, or within a standard error of it", "min",
         .choice = &rule, .given = &tunes_cv},
        {"seed", "S", "for shuffling the rows into folds",
         .natural = &settings->cv.seed, .given = &tunes_cv},
        {"n-alphas", "N", "how many penalties to try",
         .integer = &settings->grid.count, .least = 1, .given = &tunes_cv},
        {"eps", "E", "the smallest of them over the largest",
         .real = &settings->grid.eps, .most = 1, .exclusive = true, .given = &tunes_cv},

        {.help = "Solver:"},
        {"solver", "NAME", "auto, or cd for coordinate descent", .string = &fit->solver},
        {"tol", "T", "stop when duality gap <= T * objective", .real = &fit->tol},
        {"max-iter", "N", "the most iterations for each penalty", "no limit",
         .integer = &fit->max_iter, .least = 1},
        {"threads", "N", "the most threads to use", "all cores",
         .integer = &threads, .least = 1, .most = MOST_THREADS},

        {.help = "Input and output:"},
        {"header", NULL, "the first row holds names, even if they are numbers", .flag = &header},
        {"no-header", NULL, "it holds data; the columns are V1, V2, ...", .flag = &no_header},
        {"decimal", "point|comma", "the decimal mark", "detected", .choice = &decimal},
        {"json", NULL, "print JSON instead of a table", .flag = &settings->json},
    };
    /* clang-format on */
    const command_syntax syntax = {"lasso", HELP_BEFORE, HELP_AFTER, options,
                                   sizeof options / sizeof *options};
    exit_status status = options_parse(&syntax, argc, argv, &data->path);
    if (status || !data->path)
        return status;
    if (!data->target)
        return usage_error("lasso needs --target, the column to predict");
    if (header && no_header)
        return usage_error("--header and --no-header contradict each other");
    if (fit->l1_ratio == 0 && !settings->has_alpha)
        return usage_error("--l1-ratio 0 has no largest penalty to start cross-validation from; "
                           "give --alpha, or a small ratio such as 0.01");
    if (settings->has_alpha && tunes_cv)
        warning("with --alpha there is no cross-validation, so its options have no effect");

    fit->standardize = !no_standardize;
    fit->fit_intercept = !no_intercept;
    settings->cv.rule = (pauca_rule)rule;
    settings->threads = (int)threads;
    data->reading = (table_options){.header = header ? HEADER_PRESENT
                                                     : (no_header ? HEADER_ABSENT : HEADER_DETECT),
                                    .decimal = (decimal_mark)decimal,
                                    .threads = settings->threads};
    return STATUS_OK;
}
