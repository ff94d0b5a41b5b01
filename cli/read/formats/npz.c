/* NumPy's zip archive of .npy files, and the sparse matrix that SciPy saves as one. */
#include <zip.h>

#include "base/memory.h"
#include "read/formats/compressed.h"
#include "read/formats/npy.h"
#include "read/limits.h"

enum { USUAL_HEADER_BYTES = 4096 };

static bool recognises(span bytes)
{
    return span_starts_with(bytes, "PK\3\4") || span_starts_with(bytes, "PK\5\6");
}

/* Returns NULL after an error. */
static zip_t *open_archive(const source *input)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *bytes =
        zip_source_buffer_create(input->bytes.begin, span_length(input->bytes), 0, &error);
    zip_t *archive = bytes ? zip_open_from_source(bytes, ZIP_RDONLY, &error) : NULL;
    if (!archive) {
        zip_source_free(bytes);
        message("error", "%s is a zip archive that is damaged or cut short: %s", input->name,
                zip_error_strerror(&error));
    }
    zip_error_fini(&error);
    return archive;
}

static zip_int64_t find_member(zip_t *archive, const char *array_name)
{
    char *name = allocate((int64_t)(strlen(array_name) + sizeof ".npy"), 1);
    stpcpy(stpcpy(name, array_name), ".npy");
    zip_int64_t index = zip_name_locate(archive, name, 0);
    free(name);
    return index;
}

static bool is_sparse_matrix(zip_t *archive)
{
    return find_member(archive, "format") >= 0 && find_member(archive, "shape") >= 0 &&
           find_member(archive, "data") >= 0;
}

static bool holds_matrix(zip_t *archive, zip_uint64_t index)
{
    char start[USUAL_HEADER_BYTES];
    zip_file_t *member = zip_fopen_index(archive, index, 0);
    if (!member)
        return false;
    zip_int64_t length = zip_fread(member, start, sizeof start);
    zip_fclose(member);
    raw_array raw;
    return length > 0 && !npy_parse_header((span){start, start + length}, &raw) &&
           raw_is_matrix(&raw);
}

static exit_status list_variables(const source *input, variable_list *variables)
{
    zip_t *archive = open_archive(input);
    if (!archive)
        return STATUS_BAD_DATA;
    bool sparse = is_sparse_matrix(archive);
    for (zip_int64_t k = 0; !sparse && k < zip_get_num_entries(archive, 0); k++) {
        const char *name = zip_get_name(archive, (zip_uint64_t)k, 0);
        const char *ending = name ? strrchr(name, '.') : NULL;
        if (ending && strcmp(ending, ".npy") == 0)
            variables_add(variables, (span){name, ending}, holds_matrix(archive, (zip_uint64_t)k));
    }
    zip_discard(archive);
    if (sparse || variables->count > 0)
        return STATUS_OK;
    return data_error("%s is a zip archive with no NumPy arrays; unpack it, or if it is a "
                      "spreadsheet, save it as CSV",
                      input->name);
}

/* Reads one byte more than is due, so that libzip reaches the end and checks the sum. */
static exit_status unpack(zip_t *archive, const zip_stat_t *entry, const char *name, char *bytes)
{
    zip_file_t *member = zip_fopen_index(archive, entry->index, 0);
    if (!member)
        return data_error("%s cannot be unpacked: %s", name, zip_strerror(archive));
    exit_status status = STATUS_OK;
    if (zip_fread(member, bytes, entry->size + 1) != (zip_int64_t)entry->size ||
        zip_fread(member, bytes + entry->size, 1) != 0)
        status = data_error("%s is damaged: %s", name,
                            zip_error_code_zip(zip_file_get_error(member)) == ZIP_ER_OK
                                ? "it is not of the size that the archive claims"
                                : zip_file_strerror(member));
    zip_fclose(member);
    return status;
}

/* The caller frees *block, whatever this returns. */
static exit_status read_member(zip_t *archive, const array_request *request, const char *member,
                               raw_array *raw, char **block)
{
    zip_stat_t entry;
    zip_int64_t index = find_member(archive, member);
    if (index < 0 || zip_stat_index(archive, (zip_uint64_t)index, 0, &entry) != 0)
        return data_error("%s is damaged: it lacks %s.npy", request->name, member);
    if (entry.comp_size > span_length(request->input->bytes) ||
        entry.size > DEFLATE_RATIO * entry.comp_size)
        return data_error("%s is damaged: it claims more data than it can hold", request->name);
    if (check_memory(request->name, (double)entry.size))
        return STATUS_BAD_DATA;
    *block = allocate((int64_t)entry.size + 1, 1);
    if (unpack(archive, &entry, request->name, *block))
        return STATUS_BAD_DATA;
    source_release(request->input, request->input->bytes);
    return npy_parse((span){*block, *block + entry.size}, request->name, raw);
}

static const struct {
    const char *name, *indices, *starts;
} STORAGES[] = {[STORED_CSC] = {"csc", "indices", "indptr"},
                [STORED_CSR] = {"csr", "indices", "indptr"},
                [STORED_BSR] = {"bsr", "indices", "indptr"},
                [STORED_COO] = {"coo", "col", "row"},
                [STORED_DIA] = {"dia", "offsets", "offsets"}};

static bool describe_sparse(const raw_array *format, const raw_array *shape, stored_sparse *stored)
{
    char buffer[16];
    if (!raw_is_text(format) || format->count != 1 || format->size > (int64_t)sizeof buffer ||
        shape->kind != 'i' || shape->count != 2)
        return false;
    const double largest = 0x1p62; /* so that the conversion is defined */
    double rows = raw_number(shape, 0), columns = raw_number(shape, 1);
    stored->rows = (int64_t)(rows < largest ? rows : largest);
    stored->columns = (int64_t)(columns < largest ? columns : largest);
    span name = raw_text(format, 0, buffer);
    for (stored->storage = STORED_CSC; stored->storage <= STORED_DIA; stored->storage++)
        if (same_bytes(name, span_of(STORAGES[stored->storage].name)))
            return true;
    return false;
}

enum { SPARSE_MEMBERS = 5 };

static exit_status read_sparse(zip_t *archive, const array_request *request, array *values,
                               char *blocks[SPARSE_MEMBERS])
{
    raw_array format, shape;
    stored_sparse S;
    if (read_member(archive, request, "format", &format, &blocks[0]) ||
        read_member(archive, request, "shape", &shape, &blocks[1]))
        return STATUS_BAD_DATA;
    if (!describe_sparse(&format, &shape, &S))
        return data_error("%s is no sparse matrix of two dimensions in a format of SciPy's",
                          request->name);
    if (read_member(archive, request, "data", &S.data, &blocks[2]) ||
        read_member(archive, request, STORAGES[S.storage].indices, &S.indices, &blocks[3]) ||
        read_member(archive, request, STORAGES[S.storage].starts, &S.starts, &blocks[4]))
        return STATUS_BAD_DATA;
    return array_from_stored(values, &S, request->name);
}

static exit_status read_variable(const array_request *request, array *values)
{
    zip_t *archive = open_archive(request->input);
    if (!archive)
        return STATUS_BAD_DATA;
    char *blocks[SPARSE_MEMBERS] = {0};
    raw_array raw;
    exit_status status = request->variable
                             ? read_member(archive, request, request->variable, &raw, blocks)
                             : read_sparse(archive, request, values, blocks);
    zip_discard(archive);
    if (!status && request->variable)
        return array_from_raw(values, &raw, blocks[0], request);
    for (int k = 0; k < SPARSE_MEMBERS; k++)
        free(blocks[k]);
    return status;
}

const array_format NPZ_FORMAT = {false, recognises, list_variables, read_variable};
