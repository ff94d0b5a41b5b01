#include "read/formats/matlab_sizes.h"

#include <matio.h>
#define ZLIB_CONST
#include <zlib.h>

#include "read/limits.h"

enum { TAG_BYTES = 8, HEAD_BYTES = 512 /* enough for a matrix's shape and name */ };

typedef struct {
    uint32_t type, bytes;
    span data; /* what there is of them */
} element;

static uint32_t word_at(const char *at, bool swapped)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return swapped ? __builtin_bswap32(word) : word;
}

static bool take_element(span *rest, bool swapped, element *taken)
{
    if (span_length(*rest) < TAG_BYTES)
        return false;
    uint32_t first = word_at(rest->begin, swapped);
    bool small = first >> 16; /* its data share the tag's eight bytes */
    taken->type = first & 0xFFFF;
    taken->bytes = small ? first >> 16 : word_at(rest->begin + 4, swapped);
    rest->begin += small ? 4 : TAG_BYTES;
    size_t left = span_length(*rest), length = taken->bytes;
    taken->data = (span){rest->begin, rest->begin + (length < left ? length : left)};
    if (taken->type != MAT_T_COMPRESSED)
        length = small ? 4 : (length + 7) / 8 * 8;
    rest->begin += length < left ? length : left;
    return true;
}

/* As far as they are in view. */
static bool holds_its_parts(element matrix, span parts, bool swapped)
{
    for (element part; take_element(&parts, swapped, &part);)
        if (part.bytes + (size_t)(part.data.begin - matrix.data.begin) > matrix.bytes)
            return false;
    return true;
}

/* A dense matrix has as many values as its shape says. Classes that are never read pass. */
static bool is_whole_matrix(element matrix, bool swapped)
{
    static const int sizes[] = {
        [MAT_T_INT8] = 1,  [MAT_T_UINT8] = 1,  [MAT_T_INT16] = 2,  [MAT_T_UINT16] = 2,
        [MAT_T_INT32] = 4, [MAT_T_UINT32] = 4, [MAT_T_SINGLE] = 4, [MAT_T_DOUBLE] = 8,
        [MAT_T_INT64] = 8, [MAT_T_UINT64] = 8};
    element flags, shape, name, real;
    span rest = matrix.data;
    if (!take_element(&rest, swapped, &flags) || span_length(flags.data) < 4)
        return matrix.bytes == 0;
    uint32_t class = word_at(flags.data.begin, swapped) & 0xFF;
    if (class == MAT_C_SPARSE)
        return holds_its_parts(matrix, rest, swapped);
    if (class < MAT_C_DOUBLE || class > MAT_C_UINT64)
        return true;
    if (!take_element(&rest, swapped, &shape) || !take_element(&rest, swapped, &name) ||
        !take_element(&rest, swapped, &real) || real.type > MAT_T_UINT64 || !sizes[real.type])
        return false;
    double bytes = sizes[real.type];
    for (const char *at = shape.data.begin; shape.data.end - at >= 4; at += 4)
        bytes *= word_at(at, swapped);
    return bytes == real.bytes &&
           bytes + (double)(real.data.begin - matrix.data.begin) <= matrix.bytes;
}

static bool is_whole_compressed(element packed, bool swapped)
{
    char head[HEAD_BYTES];
    z_stream stream = {.next_in = (const Bytef *)packed.data.begin,
                       .avail_in = packed.bytes,
                       .next_out = (Bytef *)head,
                       .avail_out = sizeof head};
    if (inflateInit(&stream) == Z_OK)
        inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    span rest = {head, (const char *)stream.next_out};
    element matrix;
    return take_element(&rest, swapped, &matrix) &&
           matrix.bytes <= DEFLATE_RATIO * (double)packed.bytes && is_whole_matrix(matrix, swapped);
}

exit_status matlab_check_sizes(const source *input)
{
    uint16_t ending[2]; /* the version, and two letters that show the byte order */
    memcpy(ending, input->bytes.begin + MATLAB_HEADER_BYTES - sizeof ending, sizeof ending);
    bool swapped = ending[1] != ('M' << 8 | 'I');
    if ((swapped ? __builtin_bswap16(ending[0]) : ending[0]) != MAT_FT_MAT5)
        return STATUS_OK;
    span rest = {input->bytes.begin + MATLAB_HEADER_BYTES, input->bytes.end};
    for (element next; take_element(&rest, swapped, &next);)
        if (span_length(next.data) < next.bytes ||
            !(next.type == MAT_T_COMPRESSED ? is_whole_compressed(next, swapped)
                                            : is_whole_matrix(next, swapped)))
            return data_error("%s is a MATLAB file that is damaged or cut short: a variable does "
                              "not hold the data that it claims",
                              input->name);
    return STATUS_OK;
}
