/* A matrix as CSV, with the names, the labels and the long whole numbers that its file had. */
#include <math.h>

#include "base/memory.h"
#include "base/output.h"
#include "base/parallel.h"
#include "convert/write.h"
#include "samples.h"

typedef struct {
    pauca_matrix rows;    /* as its columns */
    const dataset *text;  /* or NULL */
    sample_list *samples; /* NULL, unless the rows have names */
    cell_walker *digits;  /* NULL, unless a number may have lost some */
    bool has_labels;
} csv_rows;

static bool may_have_lost_digits(double value)
{
    return fabs(value) >= 0x1p53;
}

static bool find_long_number(void *found, int64_t row, int64_t column, double value)
{
    (void)row, (void)column;
    return !(*(bool *)found = may_have_lost_digits(value));
}

/* Returns false if the cell is a number like any other. */
static bool print_as_text(FILE *out, const csv_rows *csv, int64_t row, int64_t j, double value)
{
    column_recipe recipe = dataset_recipe(csv->text, j);
    if (recipe.level_count > 0 && recipe.level < 0 && !isnan(value)) {
        span label = recipe.levels[(int64_t)value];
        if (cell_read(label).kind == CELL_MISSING) /* only quotes make it a label */
            fprintf(out, "\"%.*s\"", (int)span_length(label), label.begin);
        else
            csv_print_text(out, label);
        return true;
    }
    if (!csv->digits || !may_have_lost_digits(value))
        return false;
    span digits =
        walker_cell(csv->digits, dataset_row(csv->text, row), csv->text->plan[j].column).text;
    cell_value cell = cell_read(digits);
    if (cell.kind != CELL_NUMBER || cell.mark != MARK_NONE)
        return false;
    fwrite(digits.begin, 1, span_length(digits), out);
    return true;
}

static void print_row(FILE *out, const void *content, int64_t row)
{
    const csv_rows *csv = content;
    int64_t columns = csv->rows.rows;
    double *values = allocate(columns, sizeof *values);
    matrix_column(&csv->rows, row, values);
    if (csv->samples)
        sample_print(out, csv->samples, row);
    for (int64_t j = 0; j < columns; j++) {
        char after = j + 1 < columns ? ',' : '\n';
        if ((csv->has_labels || csv->digits) && print_as_text(out, csv, row, j, values[j]))
            putc_unlocked(after, out);
        else
            csv_print_number(out, values[j], after);
    }
    free(values);
}

static void print_header(FILE *out, const dataset *data, bool names_rows)
{
    if (names_rows) {
        csv_print_text(out, data->file.names[data->file.name_column]);
        fputc(',', out);
    }
    for (int64_t j = 0; j < data->X.cols; j++) {
        csv_print_text(out, data->names[j]);
        fputc(j + 1 < data->X.cols ? ',' : '\n', out);
    }
}

void matrix_print_csv(FILE *out, const void *content)
{
    const matrix_output *matrix = content;
    const pauca_matrix *X = &matrix->X;
    const dataset *data = matrix->named;
    array lines = lines_of(X, false);
    csv_rows csv = {lines.X, data};
    sample_list samples;
    cell_walker digits;
    if (data) {
        bool has_long_numbers = false;
        samples = samples_of(data);
        samples.numbered = false;
        samples.named &= !data->names_ignored;
        csv.samples = samples.named ? &samples : NULL;
        csv.has_labels = memchr(data->file.roles, ROLE_LEVELS, (size_t)data->file.width) != NULL;
        if (!data->file.format)
            matrix_visit(X, CELLS_STORED, find_long_number, &has_long_numbers);
        digits = walker_of(&data->file);
        csv.digits = has_long_numbers ? &digits : NULL;
        if (table_has_header(&data->file))
            print_header(out, data, samples.named);
    }
    /* The file's text is walked in order, and only standard output knows a terminal. */
    bool in_turn = csv.samples || csv.digits || (csv.has_labels && out == stdout);
    parallel_print(out, X->rows, in_turn ? 0 : X->rows * X->cols, print_row, &csv);
    array_destroy(&lines);
}
