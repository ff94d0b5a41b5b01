/* `pauca deconvolve`: calls the library on a group of signals at a time, and keeps the non-zeros.
 */
#include <inttypes.h>

#include "base/memory.h"
#include "base/output.h"
#include "commands.h"
#include "deconvolve/deconvolve.h"
#include "library.h"

/* The library returns codes with their zeros, and those of a group fill at most this many values,
 * unless one signal alone needs more. */
enum { GROUP_VALUES = 1 << 24 };

static void keep_nonzeros(deconvolve_result *result, const double *x, int64_t length, int64_t first,
                          int64_t count)
{
    int64_t next = result->starts[first], end = next;
    for (int64_t k = 0; k < count * length; k++)
        end += x[k] != 0;
    result->entries = reallocate(result->entries, (size_t)(end + 1) * sizeof *result->entries);
    for (int64_t t = first; t < first + count; t++, x += length) {
        for (int64_t index = 0; index < length; index++)
            if (x[index] != 0)
                result->entries[next++] = (code_entry){index, x[index]};
        result->starts[t + 1] = next;
    }
}

static pauca_status encode_group(pauca_context *ctx, deconvolve_result *result, int64_t first,
                                 int64_t count, double *x)
{
    const deconvolve_inputs *inputs = &result->inputs;
    int64_t points = shape_points(inputs->signals.form), offset = first * points;
    pauca_convolutional_options options = result->settings->fit;
    options.masks = inputs->masks ? inputs->masks + offset : NULL;
    library_set_part(first, inputs->signals.count);
    pauca_status outcome =
        pauca_convolutional_encode(ctx, &inputs->A, inputs->signals.values + offset, count,
                                   result->settings->alpha, &options, x, result->reports + first);
    if (outcome != PAUCA_OK)
        return outcome;
    keep_nonzeros(result, x, points * inputs->filters.count, first, count);
    if (!result->reconstruction)
        return PAUCA_OK;
    return pauca_convolve(ctx, &inputs->A, false, count, x, result->reconstruction + offset);
}

static exit_status encode(deconvolve_result *result)
{
    const deconvolve_inputs *inputs = &result->inputs;
    int64_t count = inputs->signals.count, points = shape_points(inputs->signals.form);
    int64_t group = GROUP_VALUES / points / inputs->filters.count;
    group = group < 1 ? 1 : (group < count ? group : count);
    double *x = allocate(group * points, (size_t)inputs->filters.count * sizeof *x);
    result->starts = allocate(count + 1, sizeof *result->starts);
    result->reports = reports_create(count);
    if (result->settings->reconstruction)
        result->reconstruction = allocate(count * points, sizeof *result->reconstruction);

    pauca_context *ctx = library_begin(&result->settings->common, "coding");
    pauca_status outcome = PAUCA_OK;
    for (int64_t first = 0; first < count && outcome == PAUCA_OK; first += group)
        outcome =
            encode_group(ctx, result, first, count - first < group ? count - first : group, x);
    free(x);
    return library_end(ctx, outcome, &inputs->signals.data);
}

/* CSV has no place for this. It also shows how the files were understood. */
static void note_summary(const deconvolve_result *result)
{
    const array_stack *signals = &result->inputs.signals, *filters = &result->inputs.filters;
    int64_t missing = result->inputs.missing, nonzeros = result->starts[signals->count];
    note("coded %" PRId64 " signal%s of size %s with %" PRId64 " filter%s of size %s, and a %s "
         "boundary",
         signals->count, plural(signals->count), shape_format(signals->form).text, filters->count,
         plural(filters->count), shape_format(filters->form).text, boundary_name(&result->inputs));
    if (missing > 0)
        note("%" PRId64 " value%s missing", missing, missing == 1 ? " is" : "s are");
    double objective = 0, gap = 0;
    for (int64_t t = 0; t < signals->count; t++) {
        objective += result->reports[t].objective;
        gap += result->reports[t].gap;
    }
    note("%" PRId64 " non-zero%s, objective %.6g, gap %.2g%s", nonzeros, plural(nonzeros),
         objective, gap, signals->count > 1 ? ", over all signals" : "");
}

static exit_status present(const deconvolve_result *result)
{
    const deconvolve_settings *settings = result->settings;
    const char *codes = settings->output, *sum = settings->reconstruction;
    bool json = settings->common.json;
    if (!codes && !json && !is_standard_stream(sum))
        codes = "-";
    if ((sum && write_reconstruction(sum, result)) ||
        (codes && output_write(codes, print_codes, result)) ||
        (json && output_write("-", print_deconvolution_json, result)))
        return STATUS_BAD_DATA;
    if (!json)
        note_summary(result);
    return check_convergence(result->reports, result->inputs.signals.count, "signal",
                             settings->fit.max_iter);
}

exit_status deconvolve_command(int argc, char **argv)
{
    deconvolve_settings settings;
    exit_status status = deconvolve_parse(&settings, argc, argv);
    if (!status) {
        deconvolve_result result = {.settings = &settings};
        status = inputs_load(&result.inputs, &settings);
        if (!status)
            status = encode(&result);
        if (!status)
            status = present(&result);
        free(result.reconstruction);
        free(result.reports);
        free(result.starts);
        free(result.entries);
        inputs_destroy(&result.inputs);
    }
    settings_destroy(&settings.common);
    return status;
}
