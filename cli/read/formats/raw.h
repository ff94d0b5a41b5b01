/* A dense array as NumPy or MATLAB stores it, of any element type. */
#ifndef PAUCA_CLI_RAW_H
#define PAUCA_CLI_RAW_H

#include "read/formats/formats.h"

typedef struct {
    char kind;    /* NumPy's letter: f, i, u, b, or S and U for text */
    int64_t size; /* of an element, in bytes */
    bool swapped; /* its bytes are not in this machine's order */
    bool fortran; /* the first axis runs fastest */
    int dims;     /* of which shape holds the first few */
    int64_t shape[MOST_ARRAY_DIMS];
    int64_t count; /* of elements */
    const char *data;
} raw_array;

static inline bool raw_is_text(const raw_array *raw)
{
    return raw->kind == 'S' || raw->kind == 'U';
}

static inline bool raw_is_matrix(const raw_array *raw)
{
    return !raw_is_text(raw) && raw->dims >= 2 && raw->shape[0] > 1 && raw->shape[1] > 1;
}

double raw_number(const raw_array *raw, int64_t index);

/* Writes an element of text as UTF-8, which needs no more than its size. */
span raw_text(const raw_array *raw, int64_t index, char *buffer);

/* Refuses a shape that the request cannot use. */
exit_status raw_check_shape(const raw_array *raw, const array_request *request);

/* Uses the data in place if the library can. It takes over the block that holds them, if any. */
exit_status array_from_raw(array *values, const raw_array *raw, void *block,
                           const array_request *request);

#endif
