#include "base/output.h"
#include "convert/write.h"
#include "deconvolve/deconvolve.h"

static const char HELP[] =
    "Usage: pauca deconvolve SIGNALS --filters FILE --alpha A [OPTIONS]\n"
    "\n"
    "Writes each signal as a sum of filters, each convolved with a sparse code, in\n"
    "one, two or three dimensions. In a table, one row or column is a single signal.\n"
    "Anything else needs --filter-shape: 9 for a signal in each row, or 8x8 for an\n"
    "image. Signals and filters of a given shape may be flattened into a row each, or\n"
    "stand as grids one under another. The codes are printed as CSV, a line for each\n"
    "non-zero, counting from 0. Nothing is centred or scaled. Defaults are in\n"
    "brackets.\n";

static const char EXAMPLES[] =
    "  pauca deconvolve trace.csv --filters pulse.csv --alpha 0.1 --positive\n"
    "  pauca deconvolve image.csv --filters bank.csv --filter-shape 8x8 --missing \\\n"
    "      --alpha 0.05 -o codes.csv --reconstruction filled.csv\n";

static exit_status read_shape(const char *option, const char *text, shape *form)
{
    if (!text || shape_parse(text, 1, form))
        return STATUS_OK;
    return usage_error("%s must be one to three sizes above 0, such as 64x48, not %s", option,
                       text_excerpt(span_of(text)).text);
}

static exit_status read_origin(deconvolve_settings *settings, const char *text)
{
    settings->centred = text_compare_caseless(span_of(text), span_of("center")) == 0 ||
                        text_compare_caseless(span_of(text), span_of("centre")) == 0;
    if (settings->centred || shape_parse(text, 0, &settings->origin))
        return STATUS_OK;
    return usage_error("--origin must be center, or an index from 0 such as 2 or 2,3, not %s",
                       text_excerpt(span_of(text)).text);
}

static exit_status check_dimensions(const deconvolve_settings *settings)
{
    int dims = settings->signal_shape.dims, filter_dims = settings->filter_shape.dims;
    if (dims > 1 && filter_dims == 0)
        return usage_error("--shape %s needs --filter-shape too",
                           shape_format(settings->signal_shape).text);
    if (dims == 0 && filter_dims == PAUCA_MOST_DIMS)
        return usage_error("--filter-shape %s needs --shape too",
                           shape_format(settings->filter_shape).text);
    if (dims > 0 && filter_dims > 0 && dims != filter_dims)
        return usage_error("--shape %s and --filter-shape %s must have as many dimensions",
                           shape_format(settings->signal_shape).text,
                           shape_format(settings->filter_shape).text);
    if (settings->origin.dims > 1 && filter_dims > 0 && settings->origin.dims != filter_dims)
        return usage_error("--origin must have one index, or one for each axis of --filter-shape");
    return STATUS_OK;
}

static exit_status check_files(const deconvolve_settings *settings)
{
    const char *inputs[] = {settings->common.data.path, settings->filters.path,
                            settings->mask.path};
    enum { INPUTS = sizeof inputs / sizeof *inputs };
    const char *codes = settings->output, *sum = settings->reconstruction;
    int piped = 0;
    for (int k = 0; k < INPUTS; k++)
        piped += is_standard_stream(inputs[k]);
    if (piped > 1)
        return usage_error("only one of the files can be standard input");
    if (settings->common.json && (is_standard_stream(codes) || is_standard_stream(sum)))
        return usage_error("--json and an output to - cannot share standard output");
    if (codes && sum && outputs_collide(codes, sum))
        return usage_error("--output and --reconstruction both name %s", sum);
    exit_status status = output_check("--output", codes, inputs, INPUTS);
    bool is_known = sum && format_of_path(sum) != WRITE_UNKNOWN;
    return status ? status
                  : (is_known ? output_check_any : output_check)("--reconstruction", sum, inputs,
                                                                 INPUTS);
}

static void set_reading(deconvolve_settings *settings, bool missing, header_mode filter_header)
{
    dataset_request *signals = &settings->common.data;
    signals->reading.array = signals->reading.one_column = signals->reading.numbers_only = true;
    signals->reading.missing_remedy = NULL;
    settings->filters.reading = settings->mask.reading = signals->reading;
    settings->filters.ignore_if_named = settings->mask.ignore_if_named = signals->ignore;
    settings->filters.reading.header =
        (header_request){.mode = filter_header, .options = "--filters-header yes or no"};
    signals->reading.missing_remedy = "give --missing";
    signals->reading.missing = missing ? MISSING_KEEP : MISSING_ERROR;
    signals->reading.gaps = missing ? GAPS_COUNTED : GAPS_REFUSED;
}

exit_status deconvolve_parse(deconvolve_settings *settings, int argc, char **argv)
{
    *settings = (deconvolve_settings){.solver = {"auto"}};
    common_settings *common = &settings->common;
    pauca_convolutional_options *fit = &settings->fit;
    pauca_convolutional_options_init(fit);

    const char *signal_shape = NULL, *filter_shape = NULL, *origin = "0";
    bool missing = false;
    int filter_header = HEADER_DETECT;
    command_syntax syntax = {.name = "deconvolve", .help_before = HELP, .examples = EXAMPLES};
    /* clang-format off */
    OPTIONS_ADD(&syntax,
        {.help = "Files:"},
        {"filters", "FILE", "one filter, or several", .string = &settings->filters.path},
        {"filter-shape", "SIZES", "of each filter, such as 9, 8x8 or 5x5x5",
         .string = &filter_shape},
        {"shape", "SIZES", "of each signal", "from the file", .string = &signal_shape},
        {"mask", "FILE", "0 where a value is missing, otherwise 1; for all\n"
         "signals, or for each", .string = &settings->mask.path},
        {"missing", NULL, "empty, NaN and NA cells are missing values", .flag = &missing},
        ignore_option(common),
        {"filters-header", "detect|yes|no", "whether the filters' file has a header", "detect",
         .choice = &filter_header},
        output_option(&settings->output, "write the codes here"),
        {"reconstruction", "FILE", "write the sum of the convolutions, laid out as "
         "SIGNALS and with no value missing, as CSV or by the ending .npy, .mtx or .png", .string = &settings->reconstruction},

        {.help = "Model:"},
        {"alpha", "A", "the penalty in |residual|^2 / 2 + A |code|_1", "required",
         .real = &settings->alpha, .exclusive = true},
        {"boundary", "circular|zero", "codes wrap around, or are 0 outside", "circular",
         .choice = &settings->boundary},
        {"origin", "INDEX|center", "the filter's point that a non-zero marks", .string = &origin},
        positive_option(&fit->positive),

        {.help = "Solver:"},
        {"solver", "auto|cd|ista|fista|pl-admm|dl-admm|fft",
         "coordinate descent, or a splitting method", .word = &settings->solver});
    /* clang-format on */
    add_solver_options(&syntax, common, &fit->tol, &fit->max_iter,
                       "the most iterations for each signal");
    exit_status status = settings_parse(&syntax, common, argc, argv);
    if (status)
        return status;
    if (!settings->filters.path)
        return usage_error("deconvolve needs --filters, a file with one filter or several");
    if (settings->alpha == 0)
        return usage_error("deconvolve needs --alpha, the penalty");

    fit->solver = settings->solver.text;
    set_reading(settings, missing, (header_mode)filter_header);
    if (read_shape("--shape", signal_shape, &settings->signal_shape) ||
        read_shape("--filter-shape", filter_shape, &settings->filter_shape) ||
        read_origin(settings, origin) || check_dimensions(settings))
        return STATUS_BAD_USAGE;
    return check_files(settings);
}
