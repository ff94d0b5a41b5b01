#include "convert/write.h"

#include <inttypes.h>
#include <math.h>
#include <png.h>

#include "base/memory.h"
#include "base/number_text.h"
#include "base/output.h"
#include "read/formats/npy.h"

output_format format_of_path(const char *path)
{
    static const char *const endings[] = {".npy", ".mtx", ".csv", ".png"};
    const char *ending = strrchr(path, '.');
    output_format format = WRITE_NPY;
    while (format < WRITE_UNKNOWN &&
           (!ending || text_compare_caseless(span_of(ending), span_of(endings[format])) != 0))
        format++;
    return format;
}

/* Gives the rows of a matrix, or its columns, one at a time. */
typedef struct {
    array lines; /* has them as its columns */
    double *values;
    int64_t count, length;
} line_reader;

static line_reader lines_of(const pauca_matrix *X, bool by_column)
{
    array lines = {by_column ? *X : matrix_transposed(X)};
    if (!by_column && is_sparse(X))
        lines = array_sparse_transposed(X);
    return (line_reader){lines, allocate(lines.X.rows, sizeof(double)), lines.X.cols, lines.X.rows};
}

static const double *read_line(const line_reader *reader, int64_t line)
{
    matrix_column(&reader->lines.X, line, reader->values);
    return reader->values;
}

static void lines_destroy(line_reader *reader)
{
    array_destroy(&reader->lines);
    free(reader->values);
}

static void print_npy_header(FILE *out, const matrix_output *matrix)
{
    static const char *const types[] = {
        [PAUCA_FLOAT64] = "f8", [PAUCA_FLOAT32] = "f4", [PAUCA_UINT8] = "u1", [PAUCA_INT8] = "i1"};
    enum { HEADER_BYTES = 192, PREFIX_BYTES = 10 }; /* the data start at a multiple of 64 */
    const int64_t plain[] = {matrix->X.rows, matrix->X.cols};
    char header[HEADER_BYTES];
    int used = snprintf(header, sizeof header, "{'descr': '%c%s', 'fortran_order': %s, 'shape': (",
                        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>',
                        types[matrix->X.type], matrix->by_column ? "True" : "False");
    for (int axis = 0; axis < (matrix->dims > 0 ? matrix->dims : 2); axis++)
        used += snprintf(header + used, sizeof header - (size_t)used, "%" PRId64 ", ",
                         (matrix->dims > 0 ? matrix->shape : plain)[axis]);
    snprintf(header + used - 1, sizeof header - (size_t)used, ")}");
    fprintf(out, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES - PREFIX_BYTES, 0,
            HEADER_BYTES - PREFIX_BYTES - 1, header);
}

static void print_npy(FILE *out, const void *content)
{
    const matrix_output *matrix = content;
    const pauca_matrix *X = &matrix->X;
    print_npy_header(out, matrix);
    size_t size = element_size(X->type);
    line_reader reader = lines_of(X, matrix->by_column);
    if (reader.lines.X.layout == PAUCA_COLUMN_MAJOR && X->stride == reader.length) {
        fwrite(X->values, size, (size_t)(X->rows * X->cols), out);
    } else {
        void *elements = allocate(reader.length, size);
        for (int64_t line = 0; line < reader.count && !ferror(out); line++) {
            const double *values = read_line(&reader, line);
            for (int64_t k = 0; k < reader.length; k++)
                set_element(X->type, elements, k, values[k]);
            fwrite(elements, size, (size_t)reader.length, out);
        }
        free(elements);
    }
    lines_destroy(&reader);
}

static void print_number(FILE *out, double value, char after)
{
    char text[LONGEST_FORMATTED + 1];
    char *end = isnan(value) ? stpcpy(text, "NaN") : format_double(text, value + 0.0);
    *end++ = after;
    fwrite(text, 1, (size_t)(end - text), out);
}

static bool print_entry(void *out, int64_t row, int64_t column, double value)
{
    fprintf(out, "%" PRId64 " %" PRId64 " ", row + 1, column + 1);
    print_number(out, value, '\n');
    return !ferror(out);
}

static void print_mtx(FILE *out, const void *content)
{
    const pauca_matrix *X = &((const matrix_output *)content)->X;
    fprintf(out, "%%%%MatrixMarket matrix %s real general\n%" PRId64 " %" PRId64,
            is_sparse(X) ? "coordinate" : "array", X->rows, X->cols);
    if (is_sparse(X)) {
        fprintf(out, " %" PRId64 "\n", X->stored);
        matrix_visit(X, CELLS_STORED, print_entry, out);
        return;
    }
    fputc('\n', out);
    line_reader reader = lines_of(X, true);
    for (int64_t line = 0; line < reader.count && !ferror(out); line++) {
        const double *values = read_line(&reader, line);
        for (int64_t k = 0; k < reader.length; k++)
            print_number(out, values[k], '\n');
    }
    lines_destroy(&reader);
}

static void print_cell(FILE *out, const dataset *named, int64_t j, double value, char after)
{
    column_recipe recipe = named ? dataset_recipe(named, j) : (column_recipe){0};
    if (recipe.level_count == 0 || recipe.level >= 0 || isnan(value)) {
        print_number(out, value, after);
        return;
    }
    span label = recipe.levels[(int64_t)value];
    if (cell_read(label).kind == CELL_MISSING) /* only quotes make it a label */
        fprintf(out, "\"%.*s\"", (int)span_length(label), label.begin);
    else
        csv_print_text(out, label);
    fputc(after, out);
}

static void print_csv(FILE *out, const void *content)
{
    const matrix_output *matrix = content;
    const dataset *named = matrix->named;
    int64_t columns = matrix->X.cols;
    for (int64_t j = 0; named && table_has_header(&named->file) && j < columns; j++) {
        csv_print_text(out, named->names[j]);
        fputc(j + 1 < columns ? ',' : '\n', out);
    }
    line_reader reader = lines_of(&matrix->X, false);
    for (int64_t row = 0; row < reader.count && !ferror(out); row++) {
        const double *values = read_line(&reader, row);
        for (int64_t j = 0; j < columns; j++)
            print_cell(out, named, j, values[j], j + 1 < columns ? ',' : '\n');
    }
    lines_destroy(&reader);
}

/* Rounds to the nearest grey level that there is. */
static void print_png(FILE *out, const void *content)
{
    const matrix_output *matrix = content;
    const pauca_matrix *X = &matrix->X;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)X->cols,
                       .height = (png_uint_32)X->rows,
                       .format = matrix->deep ? PNG_FORMAT_LINEAR_Y : PNG_FORMAT_GRAY};
    void *pixels = allocate(X->rows * X->cols, sizeof(png_uint_16));
    for (int64_t row = 0, k = 0; row < X->rows; row++) {
        for (int64_t column = 0; column < X->cols; column++, k++) {
            double level = fmax(round(element_at(X, dense_index(X, row, column))), 0);
            if (matrix->deep)
                ((png_uint_16 *)pixels)[k] = (png_uint_16)fmin(level, UINT16_MAX);
            else
                ((png_byte *)pixels)[k] = (png_byte)fmin(level, UINT8_MAX);
        }
    }
    if (!png_image_write_to_stdio(&image, out, false, pixels, 0, NULL) && !ferror(out))
        exit(data_error("cannot make the image: %s", image.message));
    free(pixels);
}

exit_status matrix_write(const char *path, output_format format, const matrix_output *matrix)
{
    static void (*const printers[])(FILE *, const void *) = {print_npy, print_mtx, print_csv,
                                                             print_png};
    return output_write(path, printers[format], matrix);
}
