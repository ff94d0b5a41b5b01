#include <stdlib.h>

#include "base/output.h"
#include "eigen/eigen.h"
#include "results.h"

static const struct {
    const char *name, *help, *examples;
} TASKS[] = {
    [TASK_EIG] = {"eig",
                  "Usage: pauca eig MATRIX -k K [--denominator MATRIX] [OPTIONS]\n"
                  "\n"
                  "Finds the x with at most K non-zeros that maximises x'Ax / x'Cx. MATRIX is the\n"
                  "symmetric A, dense or sparse. A header names the variables. Defaults are in\n"
                  "brackets.\n",
                  "  pauca eig correlations.csv -k 1:13\n"
                  "  pauca eig between.csv --denominator within.csv -k 5 --method exact --json\n"},
    [TASK_PCA] =
        {"pca",
         "Usage: pauca pca DATA -k K [OPTIONS]\n"
         "\n"
         "Finds the combinations of at most K columns that have the most variance. DATA is\n"
         "a table or an array with a sample in each row. Defaults are in brackets.\n",
         "  pauca pca genes.csv -k 20 --components 3 --standardize --scores scores.csv\n"
         "  pauca pca genes.csv -k 4:40:4 --report report.html\n"},
    [TASK_FDA] =
        {"fda",
         "Usage: pauca fda DATA --target COLUMN -k K [OPTIONS]\n"
         "\n"
         "Fisher's discriminants: the combinations of at most K columns whose means differ\n"
         "most between the classes, for their spread within them. DATA is a table or an\n"
         "array with a sample in each row. Defaults are in brackets.\n",
         "  pauca fda tumours.csv --target type -k 10 -o model.json\n"
         "  pauca fda wine.csv --target cultivar -k 3 --json\n"},
    [TASK_CCA] =
        {"cca",
         "Usage: pauca cca X Y -k K [OPTIONS]\n"
         "\n"
         "Canonical correlation: finds a few columns of X and a few of Y, K in all, whose\n"
         "combinations correlate best. X and Y are tables or arrays of the same samples,\n"
         "paired by name if both have row names. Defaults are in brackets.\n",
         "  pauca cca genes.csv lipids.csv -k 8 --components 2\n"
         "  pauca cca genes.csv lipids.csv -k 6 --y-nonzeros 2\n"},
};

/* What the options set only indirectly. */
typedef struct {
    const char *counts;
    bool smallest;
} raw_options;

static void add_file_options(command_syntax *syntax, eigen_settings *settings)
{
    eigen_task task = settings->task;
    /* clang-format off */
    OPTIONS_ADD(syntax, {.help = "Columns and files:"});
    if (task == TASK_FDA)
        OPTIONS_ADD(syntax, {"target", "COLUMN", "the classes: text or numbers",
                             .string = &settings->common.data.target});
    OPTIONS_ADD(syntax, ignore_option(&settings->common));
    if (task == TASK_CCA)
        OPTIONS_ADD(syntax, {"y-ignore", "A,B", "the same, for Y alone",
                             .list = &settings->second.ignore});
    if (task == TASK_EIG)
        OPTIONS_ADD(syntax, {"denominator", "FILE", "C, which is positive semidefinite",
                             "the identity", .string = &settings->second.path});
    else
        OPTIONS_ADD(syntax, {"scores", "FILE", "write each row's scores as CSV; - is standard output",
                             .string = &settings->common.scores_path});
    /* clang-format on */
}

static void add_model_options(command_syntax *syntax, eigen_settings *settings, raw_options *raw)
{
    eigen_task task = settings->task;
    pauca_eig_options *fit = &settings->fit;
    /* clang-format off */
    OPTIONS_ADD(syntax,
        {.help = "Model:"},
        {"nonzeros", "K", "the most non-zeros in a vector; a list such as 4,8,12\n"
         "or a range FIRST:LAST[:STEP] gives the best for each", .letter = 'k',
         .string = &raw->counts});
    if (task == TASK_CCA)
        OPTIONS_ADD(syntax, {"y-nonzeros", "K", "a limit for Y; --nonzeros is then that for X", "none",
                             .integer = &fit->y_nonzeros, .least = 1});
    if (task == TASK_EIG)
        OPTIONS_ADD(syntax, {"smallest", NULL, "minimise instead", .flag = &raw->smallest});
    else
        OPTIONS_ADD(syntax, {"components", "N", "how many to find",
                             task == TASK_FDA ? "one fewer than the classes" : "1",
                             .integer = &fit->components, .least = 1});
    if (task == TASK_PCA)
        OPTIONS_ADD(syntax, {"standardize", NULL, "scale the columns to unit variance",
                             .flag = &fit->standardize});
    if (task == TASK_FDA || task == TASK_CCA)
        OPTIONS_ADD(syntax, {"ridge", "R", "add this share of each column's variance to the\n"
                             "denominator", .real = &fit->ridge, .least = 1e-12, .most = 1e12});
    OPTIONS_ADD(syntax,
        positive_option(&fit->positive),

        {.help = "Search:"},
        {"method", "auto|exact|dec-b|dec-c|cwa|tpm|trf|qmm", "exact goes on until it has a proof",
         "auto", .word = &settings->method},
        {"tight-bound", NULL, "bound the best value closely, even if that is slow",
         .flag = &fit->tight_bounds},
        {"max-work", "N", "a limit, in rough microseconds of one core", "the method's",
         .integer = &fit->max_work, .least = 1},
        {"seed", "S", "of the random choices", .natural = &fit->seed},
        {"random-indices", "N", "in DEC's working set", .integer = &fit->random_indices},
        {"swap-indices", "N", "likewise; an even number", .integer = &fit->swap_indices},
        {"surrogate", "log|lp|exp|l0", "QMM's stand-in for the count", "log",
         .word = &settings->surrogate});
    /* clang-format on */
}

static exit_status read_limits(eigen_settings *settings, const char *counts)
{
    pauca_eig_options *fit = &settings->fit;
    if (!counts)
        return usage_error("%s needs --nonzeros, or -k: the most non-zeros in a vector",
                           TASKS[settings->task].name);
    int64_t count = 0;
    exit_status status = parse_counts(counts, &settings->counts, &count);
    if (status || count == 1) {
        fit->nonzeros = settings->counts[0];
        return status;
    }
    fit->sweep = settings->counts;
    fit->sweep_count = count;
    if (fit->components > 1 || fit->y_nonzeros > 0)
        return usage_error("a list of --nonzeros gives one vector for each, and contradicts %s",
                           fit->components > 1 ? "--components" : "--y-nonzeros");
    return STATUS_OK;
}

static exit_status check_files(const eigen_settings *settings)
{
    const char *inputs[] = {settings->common.data.path, settings->second.path};
    if (is_standard_stream(inputs[0]) && is_standard_stream(inputs[1]))
        return usage_error("the two files cannot both be standard input");
    return results_check(&settings->common, settings->second.path);
}

exit_status eigen_parse(eigen_settings *settings, eigen_task task, int argc, char **argv)
{
    *settings = (eigen_settings){.task = task, .method = {"auto"}, .surrogate = {"log"}};
    common_settings *common = &settings->common;
    common->needs_target = common->data.classify = task == TASK_FDA;
    pauca_eig_options_init(&settings->fit);

    raw_options raw = {0};
    command_syntax syntax = {.name = TASKS[task].name,
                             .help_before = TASKS[task].help,
                             .examples = TASKS[task].examples,
                             .second_operand = task == TASK_CCA ? &settings->second.path : NULL};
    add_file_options(&syntax, settings);
    add_model_options(&syntax, settings, &raw);
    add_result_options(&syntax, common, task != TASK_EIG);
    exit_status status = settings_parse(&syntax, common, argc, argv);
    if (status)
        return status;

    settings->fit.method = settings->method.text;
    settings->fit.surrogate = settings->surrogate.text;
    common->data.keeps_text = common->scores_path != NULL;
    settings->fit.largest = !raw.smallest;
    if (task == TASK_EIG && common->data.reading.missing != MISSING_ERROR)
        return usage_error("--missing applies to samples, but eig reads a matrix");
    if (task == TASK_EIG) {
        common->data.reading.numbers_only = true;
        common->data.reading.missing_remedy = NULL;
    } else {
        common->data.spare = settings->second.spare = SPARE_ZEROS;
    }
    settings->second.ignore_if_named = common->data.ignore;
    settings->second.reading = common->data.reading;
    if (task == TASK_CCA) {
        settings->second.reading.ignore_option = "--y-ignore";
        settings->second.reading.usual_variable = "Y";
    }
    status = read_limits(settings, raw.counts);
    return status ? status : check_files(settings);
}

void eigen_settings_destroy(eigen_settings *settings)
{
    free(settings->counts);
    free(settings->second.ignore.items);
    settings_destroy(&settings->common);
}
