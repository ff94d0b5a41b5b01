#include "lasso/lasso.h"
#include "results.h"

static const char HELP_BEFORE[] =
    "Usage: pauca lasso DATA --target COLUMN [OPTIONS]\n"
    "\n"
    "Finds the few columns of DATA that predict the target, by the Lasso or the\n"
    "elastic net. DATA has a sample in each row. Coefficients are in the data's own\n"
    "units. Defaults are in brackets.\n";

static const char EXAMPLES[] =
    "  pauca lasso diabetes.csv --target y -o model.json --report report.html\n"
    "  pauca lasso diabetes.csv --target y --keep age,sex --rule 1se --json\n";

exit_status lasso_parse(lasso_settings *settings, int argc, char **argv)
{
    *settings = (lasso_settings){.solver = {"auto"}};
    dataset_request *data = &settings->common.data;
    pauca_lasso_options *fit = &settings->fit;
    pauca_lasso_options_init(fit);
    pauca_grid_init(&settings->grid);
    pauca_cv_options_init(&settings->cv);

    bool no_standardize = false, no_intercept = false, tunes_cv = false;
    int rule = PAUCA_RULE_MIN;
    command_syntax syntax = {.name = "lasso", .help_before = HELP_BEFORE, .examples = EXAMPLES};
    add_column_options(&syntax, &settings->common);
    data->spare = SPARE_BARRED;
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {"keep", "A,B", "predictors to leave unpenalised", .list = &data->keep},
        {"weights", "COLUMN", "a weight for each row", .string = &data->weights},

        {.help = "Model:"},
        {"alpha", "A", "the penalty", "chosen by cross-validation",
         .real = &settings->alpha, .given = &settings->has_alpha},
        {"l1-ratio", "R", "from 0 for ridge regression to 1 for the Lasso",
         .real = &fit->l1_ratio, .most = 1},
        no_standardize_option(&no_standardize),
        no_intercept_option(&no_intercept),
        positive_option(&fit->positive),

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
        {"solver", "auto|cd|lars|irls|ista|fista|pl-admm|dl-admm|fft|fft-lifted",
         "cd is coordinate descent; from ista on, they are\n"
         "splitting methods", .word = &settings->solver},
        {"split", "auto|rows|columns", "how the ranks share DATA under mpirun", "its longer side",
         .choice = &settings->split},
        {"profile", NULL, "note the seconds in each phase, the reads of DATA and the traffic",
         .flag = &settings->profile});
    /* clang-format on */
    add_solver_options(&syntax, &settings->common, &fit->tol, &fit->max_iter,
                       "the most iterations for each penalty");
    add_result_options(&syntax, &settings->common, true);
    exit_status status = settings_parse(&syntax, &settings->common, argc, argv);
    if (status)
        return status;
    if (fit->l1_ratio == 0 && !settings->has_alpha)
        return usage_error("--l1-ratio 0 has no largest penalty to start cross-validation from; "
                           "give --alpha, or a small ratio such as 0.01");
    if (settings->has_alpha && tunes_cv)
        warning("with --alpha there is no cross-validation, so its options have no effect");

    fit->standardize = !no_standardize;
    fit->fit_intercept = !no_intercept;
    fit->solver = settings->solver.text;
    settings->cv.rule = (pauca_rule)rule;
    return results_check(&settings->common, NULL);
}
