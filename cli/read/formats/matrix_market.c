/* The Matrix Market exchange format, of Boisvert, Pozo and Remington (NIST, 1996). */
#include <inttypes.h>

#include "base/memory.h"
#include "base/parallel.h"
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

static exit_status refuse_count(const reader *file, int64_t held)
{
    return data_error("%s is cut short: its header claims %" PRId64
                      " entries, but it holds %" PRId64,
                      file->input->name, file->entries, held);
}

static exit_status check_end(reader *file)
{
    span line = next_line(file);
    return line.begin == line.end
               ? STATUS_OK
               : refuse(file, line, "comes after all the entries that the header counts");
}

static exit_status read_dense(reader *file, array *values)
{
    *values = array_dense(file->rows, file->columns, PAUCA_COLUMN_MAJOR, PAUCA_FLOAT64);
    double *cells = values->block, value;
    for (int64_t j = 0, done = 0; j < file->columns; j++) {
        for (int64_t i = file->mirror ? j + (file->mirror < 0) : 0; i < file->rows; i++, done++) {
            span line = next_line(file);
            if (line.begin == line.end)
                return refuse_count(file, done);
            if (!word_number(line, &value))
                return refuse(file, line, "is not one number");
            if (file->mirror)
                cells[i * file->rows + j] = file->mirror * value;
            cells[j * file->rows + i] = value;
        }
    }
    return check_end(file);
}

/* What a part of the file has shown. Threads print nothing, so the message is of the first fault.
 */
typedef struct {
    int64_t entries;
    span triangles[2]; /* the first line above the diagonal, and below it */
    span fault;
    const char *cause; /* NULL if there is no fault */
} part_findings;

typedef struct {
    const reader *file;
    span *parts;
    entry_list *lists;
    part_findings *findings;
} entry_reader;

/* Returns the cause of a fault, or NULL. */
static const char *read_entry(const reader *file, span line, entry_list *list, span triangles[2])
{
    span words = line;
    int64_t i, j;
    double value = 1;
    if (!take_whole_word(&words, &i) || !take_whole_word(&words, &j) ||
        (!file->pattern && !take_number_word(&words, &value)) || words.begin != words.end)
        return file->pattern ? "is not a row and a column" : "is not a row, a column and a number";
    if (i < 1 || i > file->rows || j < 1 || j > file->columns)
        return "lies outside the matrix, whose indices count from 1";
    entries_add(list, i - 1, j - 1, value);
    if (file->mirror && i != j) {
        triangles[i > j] = triangles[i > j].begin ? triangles[i > j] : line;
        entries_add(list, j - 1, i - 1, file->mirror * value);
    }
    return NULL;
}

static void read_part(void *user, int64_t k)
{
    const entry_reader *job = user;
    reader file = *job->file;
    part_findings found = {0};
    entry_list list = {0};
    for (file.rest = job->parts[k]; !found.cause; found.entries++) {
        found.fault = next_line(&file);
        if (span_length(found.fault) == 0)
            break;
        found.cause = read_entry(&file, found.fault, &list, found.triangles);
    }
    job->findings[k] = found;
    job->lists[k] = list;
    source_release(file.input, job->parts[k]);
}

static exit_status check_parts(reader *file, const part_findings *findings, int64_t count)
{
    int64_t entries = 0;
    span first[2] = {0};
    for (const part_findings *found = findings; found < findings + count; found++) {
        entries += found->entries;
        if (entries > file->entries) {
            for (int64_t done = 0; done < file->entries; done++)
                next_line(file);
            return check_end(file);
        }
        for (int side = 0; side < 2; side++)
            first[side] = first[side].begin ? first[side] : found->triangles[side];
        if (first[0].begin && first[1].begin) /* mirroring would count such entries twice */
            return refuse(file, first[first[1].begin > first[0].begin],
                          "lies across the diagonal from an earlier entry, but a symmetric file "
                          "holds one triangle; write general in the banner if it holds both");
        if (found->cause)
            return refuse(file, found->fault, found->cause);
    }
    return entries < file->entries ? refuse_count(file, entries) : STATUS_OK;
}

static exit_status read_sparse(reader *file, array *values)
{
    int64_t count;
    span *parts = split_lines(file->rest, &count);
    entry_reader job = {file, parts, allocate(count, sizeof(entry_list)),
                        allocate(count, sizeof(part_findings))};
    parallel_for(count, read_part, &job);
    exit_status status = check_parts(file, job.findings, count);
    if (!status)
        *values = array_sparse(file->rows, file->columns, job.lists, count);
    entry_lists_destroy(job.lists, count);
    free(job.findings);
    free(parts);
    return status;
}

static exit_status read_matrix(const array_request *request, array *values)
{
    reader file = {request->input, without_byte_order_mark(request->input->bytes)};
    if (read_banner(&file) || read_size(&file))
        return STATUS_BAD_DATA;
    return file.coordinate ? read_sparse(&file, values) : read_dense(&file, values);
}

const array_format MATRIX_MARKET_FORMAT = {
    .is_text = true, .recognises = recognises, .read = read_matrix};
