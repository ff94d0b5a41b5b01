/* The codes and the reconstruction. There may be millions, so no number goes through printf. */
#include "base/output.h"
#include "convert/write.h"
#include "deconvolve/deconvolve.h"
#include "library.h"

/* Sets place to the filter and then the point along each axis. */
static void locate(shape form, int64_t index, int64_t place[PAUCA_MOST_DIMS + 1])
{
    for (int axis = form.dims - 1; axis >= 0; axis--) {
        place[axis + 1] = index % form.sizes[axis];
        index /= form.sizes[axis];
    }
    place[0] = index;
}

void print_codes(FILE *out, const void *content)
{
    static const char *const axes[] = {"position", "row,column", "plane,row,column"};
    const deconvolve_result *result = content;
    const array_stack *signals = &result->inputs.signals;
    fprintf(out, "signal,filter,%s,value\n", axes[signals->form.dims - 1]);
    for (int64_t t = 0; t < signals->count && !ferror(out); t++) {
        for (int64_t k = result->starts[t]; k < result->starts[t + 1]; k++) {
            int64_t place[PAUCA_MOST_DIMS + 2] = {t};
            locate(signals->form, result->entries[k].index, place + 1);
            for (int part = 0; part < signals->form.dims + 2; part++)
                csv_print_count(out, place[part], ',');
            csv_print_number(out, result->entries[k].value, '\n');
        }
    }
}

exit_status write_reconstruction(const char *path, const deconvolve_result *result)
{
    const array_stack *signals = &result->inputs.signals;
    const array *file = &signals->data.file.values;
    matrix_output sum = {signals->data.X, .dims = file->dims, .shape = file->shape,
                         .deep = file->has_16_bits};
    sum.X.values = result->reconstruction;
    sum.X.layout = signals->in_columns ? PAUCA_COLUMN_MAJOR : PAUCA_ROW_MAJOR;
    sum.X.stride = signals->in_columns ? sum.X.rows : sum.X.cols;
    if (signals->data.file.options.transpose)
        sum.X = matrix_transposed(&sum.X);
    if (sum.dims > 2 && sum.X.cols != sum.shape[sum.dims - 1])
        sum.dims = 0; /* columns were left out */
    output_format format = format_of_path(path);
    return matrix_write(path, format == WRITE_UNKNOWN ? WRITE_CSV : format, &sum);
}

static void write_counts(json_writer *json, const int64_t *counts, int length)
{
    json_open_array(json);
    json_one_line(json);
    for (int k = 0; k < length; k++)
        json_count(json_item(json), (uint64_t)counts[k]);
    json_close_array(json);
}

static void write_entries(json_writer *json, const deconvolve_result *result, int64_t t)
{
    shape form = result->inputs.signals.form;
    json_open_array(json);
    for (int64_t k = result->starts[t]; k < result->starts[t + 1]; k++) {
        int64_t place[PAUCA_MOST_DIMS + 1] = {0};
        locate(form, result->entries[k].index, place);
        json_open_array(json_item(json));
        for (int part = 0; part <= form.dims; part++)
            json_count(json_item(json), (uint64_t)place[part]);
        json_number(json_item(json), result->entries[k].value);
        json_close_array(json);
    }
    json_close_array(json);
}

static void write_code(json_writer *json, const deconvolve_result *result, int64_t t)
{
    json_open(json);
    json_one_line(json);
    report_write(json, &result->reports[t]);
    json_count(json_key(json, "nonzeros"), (uint64_t)(result->starts[t + 1] - result->starts[t]));
    if (!result->settings->output)
        write_entries(json_key(json, "coef"), result, t);
    json_close(json);
}

void print_deconvolution_json(FILE *out, const void *content)
{
    const deconvolve_result *result = content;
    const pauca_convolution *A = &result->inputs.A;
    int64_t count = result->inputs.signals.count;
    json_writer writer = {.out = out}, *json = &writer;
    json_open(json);
    json_count(json_key(json, "signals"), (uint64_t)count);
    write_counts(json_key(json, "shape"), A->shape, A->dims);
    json_count(json_key(json, "filters"), (uint64_t)A->filter_count);
    write_counts(json_key(json, "filter_shape"), A->filter_shape, A->dims);
    write_counts(json_key(json, "origin"), A->origin, A->dims);
    json_text(json_key(json, "boundary"), span_of(boundary_name(&result->inputs)));
    json_count(json_key(json, "missing"), (uint64_t)result->inputs.missing);
    json_number(json_key(json, "alpha"), result->settings->alpha);
    json_bool(json_key(json, "converged"), count_unconverged(result->reports, count) == 0);
    json_open_array(json_key(json, "codes"));
    for (int64_t t = 0; t < count && !ferror(out); t++)
        write_code(json_item(json), result, t);
    json_close_array(json);
    json_close(json);
}
