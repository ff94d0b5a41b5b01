#include "samples.h"

#include "base/output.h"

sample_list samples_of(const dataset *data)
{
    const table *file = &data->file;
    int64_t column = file->name_column;
    bool named =
        column >= 0 && file->roles[column] >= ROLE_IGNORED && !only_counts_rows(file, column);
    return (sample_list){data, named, file->options.missing == MISSING_DROP, walker_of(file)};
}

span sample_name(sample_list *samples, int64_t row)
{
    const dataset *data = samples->data;
    field cell = walker_cell(&samples->walker, dataset_row(data, row), data->file.name_column);
    bool unescapes = cell.quoted && span_length(cell.text) <= sizeof samples->unescaped;
    return unescapes ? field_unescape(cell, samples->unescaped) : cell.text;
}

void samples_print_heading(FILE *out, const sample_list *samples)
{
    fprintf(out, "%s%s", samples->named ? "name," : "", samples->numbered ? "row," : "");
}

void sample_print(FILE *out, sample_list *samples, int64_t row)
{
    if (samples->named) {
        csv_print_text(out, sample_name(samples, row));
        putc_unlocked(',', out);
    }
    if (samples->numbered)
        csv_print_count(out, dataset_row(samples->data, row), ',');
}
