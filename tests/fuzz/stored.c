/* What we parse around libzip and libmatio: the indices of a sparse matrix, and the sizes in a
 * MATLAB file. The first byte chooses. */
#include "base/memory.h"
#include "harness.h"
#include "read/formats/compressed.h"
#include "read/formats/matlab_sizes.h"

static int64_t take_byte(span *rest)
{
    return rest->begin < rest->end ? (unsigned char)*rest->begin++ : 0;
}

/* Its data are a block of their own. */
static raw_array take_array(span *rest)
{
    static const raw_array types[] = {{'i', 1}, {'u', 1}, {'i', 4}, {'i', 8}, {'f', 8}, {'S', 1}};
    int64_t choice = take_byte(rest);
    raw_array raw = types[choice % 6];
    raw.dims = (int)(choice / 6 % 4);
    raw.fortran = choice > 200;
    raw.count = 1;
    for (int axis = 0; axis < raw.dims; axis++)
        raw.count *= raw.shape[axis] = take_byte(rest) % 12;
    char *data = allocate(raw.count, (size_t)raw.size);
    for (int64_t k = 0; k < raw.count * raw.size; k++)
        data[k] = (char)take_byte(rest);
    raw.data = data;
    return raw;
}

static void read_sparse(span rest)
{
    stored_sparse stored = {(sparse_storage)(take_byte(&rest) % (STORED_DIA + 1))};
    stored.rows = take_byte(&rest) - 2;
    stored.columns = take_byte(&rest) - 2;
    stored.data = take_array(&rest);
    stored.indices = take_array(&rest);
    stored.starts = take_array(&rest);
    array values = {0};
    if (!array_from_stored(&values, &stored, "input"))
        array_make_doubles(&values, "input");
    array_destroy(&values);
    free((void *)stored.starts.data);
    free((void *)stored.indices.data);
    free((void *)stored.data.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    span rest = {(const char *)bytes, (const char *)bytes + size};
    if (take_byte(&rest) != 'M')
        read_sparse(rest);
    else if (size >= MATLAB_HEADER_BYTES)
        matlab_check_sizes(&(source){"input", .bytes = {(const char *)bytes, rest.end}});
    return 0;
}
