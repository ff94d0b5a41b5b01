/* `pauca convert`: reads any file as the other commands do, and writes its matrix. */
#include <inttypes.h>
#include <unistd.h>

#include "base/output.h"
#include "commands.h"
#include "convert/write.h"
#include "read/limits.h"
#include "settings.h"

static const char HELP[] =
    "Usage: pauca convert FILE[:VARIABLE] OUTPUT [OPTIONS]\n"
    "\n"
    "Writes the matrix in FILE as .npy, .mtx or .csv, by the ending of OUTPUT, which\n"
    "may be - for standard output. Missing values become NaN. CSV keeps a header, row\n"
    "names and columns of text; the others leave out the names, and number a column's\n"
    "labels from 1, as they appear. A sparse matrix stays so in .mtx. Defaults are in\n"
    "brackets.\n";

static const char EXAMPLES[] = "  pauca convert genotypes.csv.gz genotypes.npy --order columns\n"
                               "  pauca convert study.mat:X study.csv\n";

enum { UNCHOSEN = -1, BY_ROWS, BY_COLUMNS };

typedef struct {
    common_settings common;
    const char *output;
    int format, order;
} convert_settings;

static exit_status check_output(convert_settings *settings)
{
    const char *output = settings->output;
    if (settings->format == UNCHOSEN)
        settings->format = (int)(is_standard_stream(output) ? WRITE_CSV : format_of_path(output));
    if (settings->format > WRITE_CSV)
        return usage_error("cannot tell which format %s is to have; end it in .npy, .mtx or .csv, "
                           "or give --to",
                           output);
    if (settings->order != UNCHOSEN && settings->format != WRITE_NPY)
        return usage_error("--order applies only to .npy");
    if (settings->format == WRITE_NPY && is_standard_stream(output) && isatty(STDOUT_FILENO))
        return usage_error(".npy is not text, so it cannot be written to a terminal");
    settings->common.data.keeps_text = settings->format == WRITE_CSV;
    return output_check_any("OUTPUT", output, &settings->common.data.path, 1);
}

static exit_status parse(convert_settings *settings, int argc, char **argv)
{
    *settings =
        (convert_settings){.common.has_no_json = true, .format = UNCHOSEN, .order = UNCHOSEN};
    dataset_request *data = &settings->common.data;
    bool indicators = false;
    int missing = 0;
    command_syntax syntax = {.name = "convert",
                             .help_before = HELP,
                             .examples = EXAMPLES,
                             .second_operand = &settings->output,
                             .operands = "a file to read and one to write"};
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {.help = "Columns and files:"},
        ignore_option(&settings->common),
        {"indicators", NULL, "make indicator columns of text, as a fit does", .flag = &indicators},
        {"missing", "keep|drop|mean", "write NaN, drop their rows, or fill in their column's mean",
         "keep", .choice = &missing},
        {"to", "npy|mtx|csv", "the format", "by OUTPUT's ending; csv for -",
         .choice = &settings->format},
        {"order", "rows|columns", "how .npy is stored; a fit reads columns faster",
         "as FILE has it", .choice = &settings->order});
    /* clang-format on */
    exit_status status = settings_parse(&syntax, &settings->common, argc, argv);
    if (status)
        return status;
    data->keeps_codes = !indicators;
    data->reading.missing = missing > 0 ? (missing_policy)missing : MISSING_KEEP;
    data->reading.one_column = true;
    if (!indicators && data->reading.missing == MISSING_MEAN)
        data->keeps_codes = false; /* the mean of labels' numbers would mean nothing */
    return check_output(settings);
}

static void number_labels(dataset *data)
{
    for (int64_t j = 0; j < data->X.cols; j++) {
        column_recipe recipe = dataset_recipe(data, j);
        if (recipe.level_count == 0 || recipe.level >= 0)
            continue;
        double *cells = (double *)data->X.values; /* labels are never in the file's own bytes */
        for (int64_t row = 0; row < data->X.rows; row++)
            cells[dense_index(&data->X, row, j)]++;
        name_list labels = {0};
        for (int64_t level = 0; level < recipe.level_count; level++)
            name_list_add(&labels, recipe.levels[level]);
        note("the column %s holds class labels, written as 1 to %" PRId64 ": %s",
             text_excerpt(recipe.source).text, recipe.level_count, labels.text);
    }
}

static void mention_other_variables(const table *file)
{
    if (file->variables.count > 1 && !file->input.variable)
        note("took %s of the variables %s; FILE:VARIABLE picks another",
             text_excerpt(span_of(file->variable)).text, variables_named(&file->variables).text);
}

static exit_status convert(void *arguments, dataset *data)
{
    const convert_settings *settings = arguments;
    const pauca_matrix *X = &data->X;
    if (is_sparse(X) && settings->format != WRITE_MTX &&
        (double)X->rows * (double)X->cols * sizeof(double) > memory_size())
        return data_error("%s is too large to write with its zeros, at %" PRId64 " x %" PRId64
                          "; write .mtx, which keeps it sparse",
                          data->file.input.name, X->rows, X->cols);
    mention_other_variables(&data->file);
    if (settings->format != WRITE_CSV)
        number_labels(data);
    bool by_column =
        settings->order == UNCHOSEN ? X->layout != PAUCA_ROW_MAJOR : settings->order == BY_COLUMNS;
    return matrix_write(settings->output, (output_format)settings->format,
                        &(matrix_output){*X, data, by_column});
}

exit_status convert_command(int argc, char **argv)
{
    convert_settings settings;
    return settings_run(&settings.common, parse(&settings, argc, argv), convert, &settings);
}
