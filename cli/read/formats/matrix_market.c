/* The Matrix Market exchange format, of Boisvert, Pozo and Remington (NIST, 1996). */
#include <inttypes.h>

#include "base/memory.h"
#include "read/formats/formats.h"
#include "read/formats/words.h"
#include "read/limits.h"

typedef struct {
    const source *input;
    span rest;
    bool coordinate, pattern;
    int mirror; /* the factor for an entry's image across the diagonal; 0 if there is none */
    int64_t rows, columns, entries;
} reader;

static bool is_word(span word, const char *name)
{
    return text_compare_caseless(word, span_of(name)) == 0;
}

static bool recognises(span bytes)
{
    span text = without_byte_order_mark(bytes);
    text.end = span_length(text) > 64 ? text.begin + 64 : text.end;
    span banner = take_word(&text);
    return is_word(banner, "%%MatrixMarket") || is_word(banner, "%MatrixMarket");
}

static exit_status refuse(const reader *file, span line, const char *cause)
{
    return data_error("%s, %s: %s %s", file->input->name, source_line(file->input, line.begin).text,
                      text_excerpt(line).text, cause);
}

static exit_status read_banner(reader *file)
{
    span line = take_line(&file->rest, '\n'), words = line;
    take_word(&words);
    span object = take_word(&words), format = take_word(&words);
    span field = take_word(&words), symmetry = take_word(&words);
    if (is_word(field, "complex"))
        return data_error("%s holds complex numbers; only real ones can be used",
                          file->input->name);
    file->coordinate = is_word(format, "coordinate");
    file->pattern = is_word(field, "pattern");
    file->mirror = is_word(symmetry, "symmetric") || is_word(symmetry, "hermitian") ? 1
                   : is_word(symmetry, "skew-symmetric")                            ? -1
                                                                                    : 0;
    bool has_numbers = is_word(field, "real") || is_word(field, "double") ||
                       is_word(field, "integer") || is_word(field, "unsigned-integer");
    if (is_word(object, "matrix") && (file->coordinate || is_word(format, "array")) &&
        (has_numbers || (file->pattern && file->coordinate)) &&
        (file->mirror || is_word(symmetry, "general")))
        return STATUS_OK;
    return refuse(file, line, "is no Matrix Market banner of a real matrix");
}

/* Passes over comments and blank lines. Is empty at the end of the file. */
static span next_line(reader *file)
{
    span line = {file->rest.end, file->rest.end};
    while (line.begin == line.end && file->rest.begin < file->rest.end)
        line = text_trim(take_line(&file->rest, '%'));
    return line;
}

static exit_status read_size(reader *file)
{
    const char *name = file->input->name;
    span line = next_line(file), words = line;
    if (!word_count(take_word(&words), &file->rows) ||
        !word_count(take_word(&words), &file->columns) ||
        (file->coordinate && !word_count(take_word(&words), &file->entries)) ||
        words.begin != words.end)
        return refuse(file, line,
                      file->coordinate ? "is not the numbers of rows, columns and entries"
                                       : "is not the numbers of rows and columns");
    if (file->mirror && file->rows != file->columns)
        return refuse(file, line, "is not square, as the banner's symmetry needs");

    double rows = (double)file->rows, columns = (double)file->columns;
    double entries = file->coordinate ? (double)file->entries
                     : file->mirror   ? rows * (rows + file->mirror) / 2
                                      : rows * columns;
    double shortest_line = file->coordinate ? 4 : 2;
    if (entries * shortest_line > (double)span_length(file->rest) + 1)
        return data_error("%s is cut short: its header claims %.0f entries, more than it can hold",
                          name, entries);
    file->entries = (int64_t)entries;
    if (file->coordinate || file->rows == 0 || file->columns == 0)
        return check_sparse_shape(name, file->rows, file->columns, file->entries);
    return STATUS_OK;
}

static exit_status next_entry(reader *file, int64_t done, span *line)
{
    *line = next_line(file);
    if (line->begin < line->end)
        return STATUS_OK;
    return data_error("%s is cut short: its header claims %" PRId64
                      " entries, but it holds %" PRId64,
                      file->input->name, file->entries, done);
}

static exit_status read_dense(reader *file, array *values)
{
    *values = array_dense(file->rows, file->columns, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64);
    double *cells = values->block, value;
    for (int64_t j = 0, done = 0; j < file->columns; j++) {
        for (int64_t i = file->mirror ? j + (file->mirror < 0) : 0; i < file->rows; i++) {
            span line;
            if (next_entry(file, done++, &line))
                return STATUS_BAD_DATA;
            if (!word_number(line, &value))
                return refuse(file, line, "is not one number");
            if (file->mirror)
                cells[i * file->rows + j] = file->mirror * value;
            cells[j * file->rows + i] = value;
        }
    }
    return STATUS_OK;
}

static exit_status read_entries(reader *file, entry_list *list)
{
    bool used[2] = {false, false}; /* the triangles above and below the diagonal */
    for (int64_t done = 0; done < file->entries; done++) {
        span line;
        if (next_entry(file, done, &line))
            return STATUS_BAD_DATA;
        span words = line;
        int64_t i, j;
        double value = 1;
        if (!word_count(take_word(&words), &i) || !word_count(take_word(&words), &j) ||
            (!file->pattern && !word_number(take_word(&words), &value)) || words.begin != words.end)
            return refuse(file, line,
                          file->pattern ? "is not a row and a column"
                                        : "is not a row, a column and a number");
        if (i < 1 || i > file->rows || j < 1 || j > file->columns)
            return refuse(file, line, "lies outside the matrix, whose indices count from 1");
        entries_add(list, i - 1, j - 1, value);
        if (!file->mirror || i == j)
            continue;
        used[i > j] = true;
        if (used[i < j]) /* mirroring would count such entries twice */
            return refuse(file, line,
                          "lies across the diagonal from an earlier entry, but a symmetric file "
                          "holds one triangle; write general in the banner if it holds both");
        entries_add(list, j - 1, i - 1, file->mirror * value);
    }
    return STATUS_OK;
}

static exit_status read_sparse(reader *file, array *values)
{
    entry_list list = {0};
    exit_status status = read_entries(file, &list);
    if (!status)
        *values = array_sparse(file->rows, file->columns, &list);
    free(list.entries);
    return status;
}

static exit_status read_matrix(const array_request *request, array *values)
{
    reader file = {request->input, without_byte_order_mark(request->input->bytes)};
    if (read_banner(&file) || read_size(&file) ||
        (file.coordinate ? read_sparse(&file, values) : read_dense(&file, values)))
        return STATUS_BAD_DATA;
    span line = next_line(&file);
    return line.begin == line.end
               ? STATUS_OK
               : refuse(&file, line, "comes after all the entries that the header counts");
}

const array_format MATRIX_MARKET_FORMAT = {
    .is_text = true, .recognises = recognises, .read = read_matrix};
