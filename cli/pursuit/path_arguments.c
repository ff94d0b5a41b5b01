#include "pursuit/path.h"
#include "pursuit/summary.h"

static const char OMP_HELP[] =
    "Usage: pauca omp DATA --target COLUMN [OPTIONS]\n"
    "\n"
    "Orthogonal matching pursuit: adds the column of DATA that correlates best with\n"
    "the residual, refits by least squares, and repeats. It fits an intercept, and\n"
    "the columns' scales do not matter. With no limit, it chooses a tenth of the\n"
    "columns, and at least one. DATA has n samples, in rows. Defaults are in\n"
    "brackets.\n";

static const char OMP_EXAMPLES[] =
    "  pauca omp diabetes.csv --target y -k 4 -o model.json\n"
    "  pauca omp measurements.csv --target b --noise 0.1 --no-intercept --json\n";

static const char LARS_HELP[] =
    "Usage: pauca lars DATA --target COLUMN [OPTIONS]\n"
    "\n"
    "Follows the Lasso's path, or least-angle regression, from the empty model to a\n"
    "limit or to least squares, and prints each knot and the last model. As in pauca\n"
    "lasso, there is an intercept, columns are standardised for the fit, and\n"
    "coefficients are in the data's own units. DATA has n samples, in rows. Defaults\n"
    "are in brackets.\n";

static const char LARS_EXAMPLES[] = "  pauca lars diabetes.csv --target y --report path.html\n"
                                    "  pauca lars diabetes.csv --target y -k 4 --json\n";

exit_status omp_parse(pursuit_settings *settings, int argc, char **argv)
{
    bool no_intercept = false;
    command_syntax syntax = {.name = "omp", .help_before = OMP_HELP, .examples = OMP_EXAMPLES};
    pursuit_init(settings);
    add_column_options(&syntax, &settings->common);
    add_limit_options(&syntax, settings);
    OPTIONS_ADD(&syntax, {.help = "Model:"}, no_intercept_option(&no_intercept),
                positive_option(&settings->fit.positive));
    exit_status status = fit_parse(&syntax, settings, argc, argv);
    settings->fit.method = PAUCA_OMP;
    settings->fit.fit_intercept = !no_intercept;
    return status;
}

exit_status lars_parse(pursuit_settings *settings, int argc, char **argv)
{
    enum { LASSO, LAR };
    int method = LASSO;
    bool no_standardize = false, no_intercept = false;
    command_syntax syntax = {.name = "lars", .help_before = LARS_HELP, .examples = LARS_EXAMPLES};
    pursuit_init(settings);
    add_column_options(&syntax, &settings->common);
    add_limit_options(&syntax, settings);
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {"alpha", "A", "the penalty in |residual|^2 / (2n) + A |coef|_1,\n"
         "as for pauca lasso", "none", .real = &settings->alpha, .given = &settings->has_alpha},

        {.help = "Model:"},
        {"method", "lasso|lar", "with lar, no column ever leaves", "lasso", .choice = &method},
        no_standardize_option(&no_standardize),
        no_intercept_option(&no_intercept),
        positive_option(&settings->fit.positive));
    /* clang-format on */
    exit_status status = fit_parse(&syntax, settings, argc, argv);
    if (!status && method == LAR && settings->fit.positive) {
        note("with --positive a column leaves when it reaches 0, so this is the Lasso's path");
        method = LASSO;
    }
    settings->fit.method = method == LAR ? PAUCA_LAR : PAUCA_LASSO_LARS;
    settings->fit.standardize = !no_standardize;
    settings->fit.fit_intercept = !no_intercept;
    return status;
}
