#include "base/output.h"
#include "encode/encode.h"

static const char HELP[] =
    "Usage: pauca encode SIGNALS --dictionary FILE [OPTIONS]\n"
    "\n"
    "Writes each row of SIGNALS as a combination of a few rows of the dictionary, its\n"
    "atoms. Both have n columns. Nothing is centred or scaled. The codes are printed\n"
    "as CSV, a line signal,atom,value for each non-zero, counting from 0. With no\n"
    "limit, omp and lars take n / 10 atoms, and at least one. The options for reading\n"
    "apply to both files. Defaults are in brackets.\n";

static const char EXAMPLES[] =
    "  pauca encode patches.csv --dictionary atoms.csv -k 10 > codes.csv\n"
    "  pauca encode patches.csv --dictionary atoms.csv --alpha 0.15 --dense\n";

/* In the order of the option's words. */
enum { UNCHOSEN = -1, OMP, LASSO, LARS, THRESHOLD };
static const struct {
    const char *name;
    pauca_method method;
} ALGORITHMS[] = {[OMP] = {"omp", PAUCA_OMP},
                  [LASSO] = {"lasso", PAUCA_LASSO_LARS},
                  [LARS] = {"lars", PAUCA_LAR},
                  [THRESHOLD] = {"threshold", PAUCA_THRESHOLD}};

static exit_status check_limits(const pursuit_settings *settings, int algorithm)
{
    bool has_others =
        settings->fit.nonzeros > 0 || has_bound(settings) || settings->fit.max_steps > 0;
    if (algorithm == OMP && settings->has_alpha)
        return usage_error("--algorithm omp has no penalty, so it takes no --alpha; limit it with "
                           "--nonzeros, --max-residual or --noise");
    if (algorithm == LASSO && !has_goal(settings))
        return usage_error(
            "--algorithm lasso needs --alpha, --nonzeros, --max-residual or --noise");
    if (algorithm == THRESHOLD && (!settings->has_alpha || has_others))
        return usage_error("--algorithm threshold needs --alpha, and takes no other limit");
    return STATUS_OK;
}

static exit_status check_files(const encode_settings *settings)
{
    const common_settings *common = &settings->pursuit.common;
    if (!settings->dictionary.path)
        return usage_error("encode needs --dictionary, a file with an atom in each row");
    if (is_standard_stream(settings->dictionary.path) && is_standard_stream(common->data.path))
        return usage_error("the signals and the dictionary cannot both be standard input");
    if (settings->dense && common->json)
        return usage_error("--dense is a form of CSV, so it contradicts --json");
    return STATUS_OK;
}

exit_status encode_parse(encode_settings *settings, int argc, char **argv)
{
    *settings = (encode_settings){0};
    pursuit_settings *pursuit = &settings->pursuit;
    dataset_request *dictionary = &settings->dictionary;
    pursuit_init(pursuit);

    int algorithm = UNCHOSEN, header = UNCHOSEN, atoms_in = UNCHOSEN;
    command_syntax syntax = {.name = "encode", .help_before = HELP, .examples = EXAMPLES};
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {.help = "Files:"},
        {"dictionary", "FILE", "a table with an atom in each row", .string = &dictionary->path},
        ignore_option(&pursuit->common),
        {"dictionary-ignore", "A,B", "the same, for the dictionary alone",
         .list = &dictionary->ignore},
        {"dictionary-header", "detect|yes|no", "whether it has a header", "as by --header",
         .choice = &header}, /* a header_mode */
        {"atoms-in", "rows|columns", "of the dictionary", "as the signals are",
         .choice = &atoms_in},
        {"dense", NULL, "print a row for each signal, a column for each atom",
         .flag = &settings->dense},

        {.help = "Model:"},
        {"algorithm", "omp|lasso|lars|threshold",
         "lars is least-angle regression; threshold shrinks the\n"
         "products with the atoms", "lasso with --alpha, or omp", .choice = &algorithm},
        positive_option(&pursuit->fit.positive));
    add_limit_options(&syntax, pursuit);
    OPTIONS_ADD(&syntax,
        {"alpha", "A", "the penalty in |residual|^2 / 2 + A |code|_1", "none",
         .real = &pursuit->alpha, .given = &pursuit->has_alpha});
    /* clang-format on */
    exit_status status = pursuit_parse(&syntax, pursuit, argc, argv);
    if (status)
        return status;

    if (algorithm == UNCHOSEN)
        algorithm = pursuit->has_alpha ? LASSO : OMP;
    settings->algorithm = ALGORITHMS[algorithm].name;
    pursuit->fit.method = ALGORITHMS[algorithm].method;
    pursuit->fit.penalty = pursuit->alpha;
    dictionary->ignore_if_named = pursuit->common.data.ignore;
    pursuit->common.data.reading.numbers_only = true;
    dictionary->reading = pursuit->common.data.reading;
    dictionary->reading.missing = MISSING_ERROR;
    dictionary->reading.missing_remedy = NULL;
    dictionary->reading.transpose = atoms_in == UNCHOSEN ? dictionary->reading.transpose : atoms_in;
    dictionary->reading.ignore_option = "--dictionary-ignore";
    dictionary->reading.header.options = "--dictionary-header yes or no";
    if (header != UNCHOSEN)
        dictionary->reading.header.mode = (header_mode)header;
    status = check_files(settings);
    return status ? status : check_limits(pursuit, algorithm);
}
