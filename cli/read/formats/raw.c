#include "read/formats/raw.h"

#include <inttypes.h>
#include <math.h>
#include <wchar.h>

#include "base/memory.h"

static uint64_t load_bits(const char *at, int64_t size, bool swapped)
{
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    switch (size) {
    case 1:
        return (unsigned char)*at;
    case 2:
        memcpy(&two, at, sizeof two);
        return swapped ? __builtin_bswap16(two) : two;
    case 4:
        memcpy(&four, at, sizeof four);
        return swapped ? __builtin_bswap32(four) : four;
    default:
        memcpy(&eight, at, sizeof eight);
        return swapped ? __builtin_bswap64(eight) : eight;
    }
}

static double half_precision(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

double raw_number(const raw_array *raw, int64_t index)
{
    uint64_t bits = load_bits(raw->data + index * raw->size, raw->size, raw->swapped);
    if (raw->kind == 'i') {
        uint64_t sign = (uint64_t)1 << (8 * raw->size - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (raw->kind != 'f')
        return (double)bits;
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return raw->size == 2 ? half_precision(bits) : raw->size == 4 ? narrow.value : wide.value;
}

span raw_text(const raw_array *raw, int64_t index, char *buffer)
{
    const int64_t step = raw->kind == 'U' ? 4 : 1;
    const char *element = raw->data + index * raw->size;
    char *next = buffer;
    for (int64_t k = 0; k < raw->size; k += step) {
        uint64_t unit = load_bits(element + k, step, raw->swapped);
        mbstate_t state = {0};
        if (unit == 0)
            break;
        if (step == 1)
            *next++ = (char)unit;
        else if (unit > 0x10FFFF || (unit >= 0xD800 && unit < 0xE000))
            *next++ = '\xFF'; /* as invalid as what it stands for */
        else
            next += wcrtomb(next, (wchar_t)unit, &state);
    }
    return (span){buffer, next};
}

exit_status raw_check_shape(const raw_array *raw, const array_request *request)
{
    if (raw->count == 0)
        return data_error("%s is empty", request->name);
    if (raw->dims > (request->stacks ? MOST_ARRAY_DIMS : 2))
        return data_error("%s has %d dimensions, but a matrix has two; reshape it to a row for "
                          "each sample",
                          request->name, raw->dims);
    if (raw_is_text(raw) && raw->dims > 1 && raw->count != raw->shape[0])
        return data_error("%s is a table of text, not of numbers; save it as CSV", request->name);
    return STATUS_OK;
}

static exit_status code_texts(array *values, const raw_array *raw, const char *name)
{
    *values = array_dense(raw->count, 1, PAUCA_ROW_MAJOR, PAUCA_FLOAT64);
    double *codes = values->block;
    char *buffer = allocate(raw->size, 1);
    exit_status status = STATUS_OK;
    for (int64_t k = 0; k < raw->count && !status; k++) {
        span text = text_trim(raw_text(raw, k, buffer));
        codes[k] = span_length(text) > 0 ? (double)labels_add(&values->labels, text) : NAN;
        if (!text_is_utf8(text))
            status = data_error("%s, row %" PRId64 ": %s is not UTF-8 text", name, k + 1,
                                text_excerpt(text).text);
    }
    free(buffer);
    return status;
}

/* The smallest of the library's types that holds every value of the raw one. */
static pauca_type type_for(const raw_array *raw)
{
    if (raw->size == 1)
        return raw->kind == 'i' ? PAUCA_INT8 : PAUCA_UINT8;
    return raw->size == 2 || (raw->size == 4 && raw->kind == 'f') ? PAUCA_FLOAT32 : PAUCA_FLOAT64;
}

static bool is_usable_in_place(const raw_array *raw)
{
    return raw->size == 1 || (raw->kind == 'f' && raw->size >= 4 && !raw->swapped &&
                              (uintptr_t)raw->data % (uintptr_t)raw->size == 0);
}

/* Where the element that is k-th in C's order lies. */
static int64_t place_in_fortran_order(const raw_array *raw, int64_t k)
{
    int64_t place = 0;
    for (int axis = raw->dims - 1; axis >= 0; k /= raw->shape[axis--])
        place = place * raw->shape[axis] + k % raw->shape[axis];
    return place;
}

static void take_numbers(array *values, const raw_array *raw)
{
    int64_t columns = raw->dims < 2 ? 1 : raw->shape[raw->dims - 1], rows = raw->count / columns;
    bool reorders = raw->fortran && raw->dims > 2;
    pauca_layout layout = raw->fortran && !reorders ? PAUCA_COLUMN_MAJOR : PAUCA_ROW_MAJOR;
    pauca_type type = type_for(raw);
    if (!reorders && is_usable_in_place(raw)) {
        *values = (array){pauca_dense(rows, columns, layout, type, raw->data)};
        values->X.stride = raw->fortran ? rows : columns;
        return;
    }
    *values = array_dense(rows, columns, layout, type);
    for (int64_t k = 0; k < raw->count; k++)
        set_element(type, values->block, k,
                    raw_number(raw, reorders ? place_in_fortran_order(raw, k) : k));
}

exit_status array_from_raw(array *values, const raw_array *raw, void *block,
                           const array_request *request)
{
    exit_status status = raw_check_shape(raw, request);
    if (!status && raw_is_text(raw))
        status = code_texts(values, raw, request->name);
    else if (!status)
        take_numbers(values, raw);
    if (values->block)
        free(block);
    else
        values->block = block;
    values->dims = raw->dims;
    memcpy(values->shape, raw->shape, sizeof values->shape);
    return status;
}
