/* MATLAB's files of version 5, which -v6 and -v7 write too, and of version 7.3. */
#include "read/formats/compressed.h"
#include "read/formats/matlab_library.h"
#include "read/formats/matlab_sizes.h"
#include "read/limits.h"

static bool recognises(span bytes)
{
    if (span_length(bytes) < MATLAB_HEADER_BYTES)
        return false;
    const char *version = bytes.begin + MATLAB_HEADER_BYTES - 4;
    return (memcmp(version + 2, "IM", 2) == 0 && version[0] == 0 && version[1] &&
            version[1] <= 2) ||
           (memcmp(version + 2, "MI", 2) == 0 && version[1] == 0 && version[0] && version[0] <= 2);
}

static bool holds_numbers(const matvar_t *found)
{
    return found->class_type >= MAT_C_SPARSE && found->class_type <= MAT_C_UINT64;
}

static exit_status list_variables(const source *input, variable_list *variables)
{
    matlab_file mat;
    if (matlab_check_sizes(input) || matlab_open(&mat, input))
        return STATUS_BAD_DATA;
    for (matvar_t *found; (found = mat.next_info(mat.file)); mat.free_variable(found))
        if (found->name && *found->name)
            variables_add(variables, span_of(found->name),
                          holds_numbers(found) && found->rank >= 2 && found->dims[0] > 1 &&
                              found->dims[1] > 1);
    matlab_close(&mat);
    if (variables->count > 0)
        return STATUS_OK;
    return matlab_check(input->name, true) ? STATUS_BAD_DATA
                                           : data_error("%s has no variables", input->name);
}

/* A vector of the type that libmatio has read the values as. Its size is 0 for any other type. */
static raw_array values_of(const matvar_t *found, const void *data, int64_t count)
{
    static const struct {
        char kind;
        int size;
    } types[] = {[MAT_T_INT8] = {'i', 1},   [MAT_T_UINT8] = {'u', 1},  [MAT_T_INT16] = {'i', 2},
                 [MAT_T_UINT16] = {'u', 2}, [MAT_T_INT32] = {'i', 4},  [MAT_T_UINT32] = {'u', 4},
                 [MAT_T_SINGLE] = {'f', 4}, [MAT_T_DOUBLE] = {'f', 8}, [MAT_T_INT64] = {'i', 8},
                 [MAT_T_UINT64] = {'u', 8}};
    int type = found->data_type <= MAT_T_UINT64 ? (int)found->data_type : MAT_T_UNKNOWN;
    return (raw_array){types[type].kind, types[type].size, .count = count, .data = data};
}

static raw_array indices_of(const mat_uint32_t *indices, mat_uint32_t count)
{
    return (raw_array){'u', sizeof *indices, .count = indices ? count : 0, .data = (char *)indices};
}

static exit_status read_sparse(const matlab_file *mat, matvar_t *found, const char *name,
                               array *values)
{
    bool read = mat->read_data(mat->file, found) == 0 && found->data && found->rank == 2;
    if (matlab_check(name, read) || !read)
        return STATUS_BAD_DATA;
    const mat_sparse_t *S = found->data;
    stored_sparse stored = {STORED_CSC,
                            (int64_t)found->dims[0],
                            (int64_t)found->dims[1],
                            values_of(found, S->data, S->data ? S->ndata : 0),
                            indices_of(S->ir, S->nir),
                            indices_of(S->jc, S->njc)};
    if (matlab_check(name, stored.data.size > 0 || stored.data.count == 0))
        return STATUS_BAD_DATA;
    return array_from_stored(values, &stored, name);
}

static exit_status read_dense(const matlab_file *mat, matvar_t *found, const array_request *request,
                              array *values)
{
    double count = found->rank > 0;
    for (int axis = 0; axis < found->rank; axis++)
        count *= (double)found->dims[axis];
    if (count > DEFLATE_RATIO * (double)span_length(request->input->bytes))
        return data_error("%s claims %.0f values, more than the file can hold", request->name,
                          count);
    raw_array raw = {.fortran = true, .dims = found->rank, .count = (int64_t)count};
    for (int axis = 0; axis < found->rank && axis < MOST_ARRAY_DIMS; axis++)
        raw.shape[axis] = (int64_t)found->dims[axis];
    double size = found->class_type == MAT_C_INT8 || found->class_type == MAT_C_UINT8 ? 1 : 8;
    if (raw_check_shape(&raw, request) || check_memory(request->name, count * size))
        return STATUS_BAD_DATA;

    bool read = mat->read_data(mat->file, found) == 0 && found->data;
    raw_array vector = values_of(found, found->data, raw.count);
    if (matlab_check(request->name,
                     read && vector.size > 0 && found->nbytes == (size_t)(raw.count * vector.size)))
        return STATUS_BAD_DATA;
    raw.kind = vector.kind;
    raw.size = vector.size;
    raw.data = vector.data;
    void *block = found->data; /* from malloc */
    found->data = NULL;
    return array_from_raw(values, &raw, block, request);
}

static exit_status read_found(const matlab_file *mat, matvar_t *found, const array_request *request,
                              array *values)
{
    if (found->class_type == MAT_C_EMPTY)
        return data_error("%s is empty", request->name);
    if (!holds_numbers(found))
        return data_error("%s is %s, not a matrix of numbers", request->name,
                          found->class_type == MAT_C_CHAR     ? "text"
                          : found->class_type == MAT_C_CELL   ? "a cell array"
                          : found->class_type == MAT_C_STRUCT ? "a structure"
                                                              : "an object");
    if (found->isComplex)
        return data_error("%s holds complex numbers; only real ones can be used", request->name);
    return found->class_type == MAT_C_SPARSE ? read_sparse(mat, found, request->name, values)
                                             : read_dense(mat, found, request, values);
}

static exit_status read_variable(const array_request *request, array *values)
{
    matlab_file mat;
    if (matlab_open(&mat, request->input))
        return STATUS_BAD_DATA;
    matvar_t *found = mat.info(mat.file, request->variable);
    exit_status status =
        found ? read_found(&mat, found, request, values) : matlab_check(request->name, false);
    mat.free_variable(found);
    matlab_close(&mat);
    return status;
}

const array_format MATLAB_FORMAT = {false, recognises, list_variables, read_variable};
