#include "convert/write.h"

#include <inttypes.h>
#include <math.h>
#include <png.h>

#include "base/memory.h"
#include "base/number_text.h"
#include "base/output.h"
#include "base/parallel.h"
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

array lines_of(const pauca_matrix *X, bool by_column)
{
    if (by_column)
        return (array){*X};
    return is_sparse(X) ? array_sparse_transposed(X) : (array){matrix_transposed(X)};
}

static void print_npy(FILE *out, const void *content)
{
    const matrix_output *matrix = content;
    const pauca_matrix *X = &matrix->X;
    print_npy_header(out, matrix);
    size_t size = element_size(X->type);
    array lines = lines_of(X, matrix->by_column);
    int64_t length = lines.X.rows;
    if (lines.X.layout == PAUCA_COLUMN_MAJOR && X->stride == length) {
        fwrite(X->values, size, (size_t)(X->rows * X->cols), out);
    } else {
        double *values = allocate(length, sizeof *values);
        void *elements = allocate(length, size);
        for (int64_t line = 0; line < lines.X.cols && !ferror(out); line++) {
            matrix_column(&lines.X, line, values);
            for (int64_t k = 0; k < length; k++)
                set_element(X->type, elements, k, values[k]);
            fwrite(elements, size, (size_t)length, out);
        }
        free(elements);
        free(values);
    }
    array_destroy(&lines);
}

static void print_mtx_column(FILE *out, const void *content, int64_t column)
{
    const pauca_matrix *X = content;
    const int64_t *starts = X->starts, *rows = X->indices;
    if (!is_sparse(X)) {
        for (int64_t row = 0; row < X->rows; row++)
            csv_print_number(out, element_at(X, dense_index(X, row, column)), '\n');
        return;
    }
    for (int64_t k = starts[column]; k < starts[column + 1]; k++) {
        char line[3 * (LONGEST_FORMATTED + 1)], *end = format_count(line, (uint64_t)rows[k] + 1);
        *end++ = ' ';
        end = format_count(end, (uint64_t)column + 1);
        *end++ = ' ';
        fwrite_unlocked(line, 1, (size_t)(end - line), out);
        csv_print_number(out, element_at(X, k), '\n');
    }
}

static void print_mtx(FILE *out, const void *content)
{
    const pauca_matrix *X = &((const matrix_output *)content)->X;
    fprintf(out, "%%%%MatrixMarket matrix %s real general\n%" PRId64 " %" PRId64,
            is_sparse(X) ? "coordinate" : "array", X->rows, X->cols);
    if (is_sparse(X))
        fprintf(out, " %" PRId64, X->stored);
    fputc('\n', out);
    parallel_print(out, X->cols, is_sparse(X) ? X->stored : X->rows * X->cols, print_mtx_column, X);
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
    static void (*const printers[])(FILE *, const void *) = {print_npy, print_mtx, matrix_print_csv,
                                                             print_png};
    return output_write(path, printers[format], matrix);
}
