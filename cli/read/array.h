/* A matrix of numbers, as a reader leaves it: dense in place, or in compressed columns. */
#ifndef PAUCA_CLI_ARRAY_H
#define PAUCA_CLI_ARRAY_H

#include <pauca.h>

#include "base/messages.h"
#include "labels.h"

enum { MOST_ARRAY_DIMS = PAUCA_MOST_DIMS + 1 };

/* All zeros is no array. */
typedef struct {
    pauca_matrix X; /* if dense, with its stride set; if sparse, of doubles and 64-bit indices */
    void *block;    /* holds the values; NULL if they lie in the file's bytes */
    size_t scratch_bytes; /* 0, unless the block is a mapped temporary file */
    /* Above 2 for a stack of grids, whose axes but the last are folded into X's rows. */
    int dims;
    int64_t shape[MOST_ARRAY_DIMS];
    coded_labels labels; /* of a vector of texts, for whose numbers X stands */
    bool has_16_bits;    /* a PNG file did */
    int first_index;     /* from which a LIBSVM file counted */
} array;

static inline bool is_sparse(const pauca_matrix *X)
{
    return X->layout == PAUCA_CSC;
}

static inline size_t element_size(pauca_type type)
{
    return type == PAUCA_FLOAT64 ? sizeof(double) : type == PAUCA_FLOAT32 ? sizeof(float) : 1;
}

/* Where a cell of a dense matrix lies among its values. */
static inline int64_t dense_index(const pauca_matrix *X, int64_t row, int64_t column)
{
    return X->layout == PAUCA_ROW_MAJOR ? row * X->stride + column : column * X->stride + row;
}

static inline double element_at(const pauca_matrix *X, int64_t index)
{
    switch (X->type) {
    case PAUCA_FLOAT64:
        return ((const double *)X->values)[index];
    case PAUCA_FLOAT32:
        return ((const float *)X->values)[index];
    case PAUCA_UINT8:
        return ((const uint8_t *)X->values)[index];
    default:
        return ((const int8_t *)X->values)[index];
    }
}

/* The type must be able to hold the value. */
static inline void set_element(pauca_type type, void *values, int64_t index, double value)
{
    if (type == PAUCA_FLOAT64)
        ((double *)values)[index] = value;
    else if (type == PAUCA_FLOAT32)
        ((float *)values)[index] = (float)value;
    else if (type == PAUCA_UINT8)
        ((uint8_t *)values)[index] = (uint8_t)value;
    else
        ((int8_t *)values)[index] = (int8_t)value;
}

/* Sets X->rows values. */
void matrix_column(const pauca_matrix *X, int64_t column, double *values);

/* X', without a copy. That of a sparse X is in compressed rows, which only the library reads. */
pauca_matrix matrix_transposed(const pauca_matrix *X);

/* Calls visit for cells in the order of storage, until it returns false. */
typedef enum { CELLS_STORED, CELLS_NOT_FINITE } cell_choice;
typedef bool (*cell_visitor)(void *user, int64_t row, int64_t column, double value);
void matrix_visit(const pauca_matrix *X, cell_choice cells, cell_visitor visit, void *user);

/* Packed, and filled with zeros. One that would crowd memory lies in a temporary file. */
array array_dense(int64_t rows, int64_t columns, pauca_layout layout, pauca_type type);

/* The non-zeros of a sparse matrix, in any order. All zeros to begin with. */
typedef struct {
    struct sparse_entry *entries;
    int64_t count, capacity;
    int64_t first_row; /* is added to the row of each */
} entry_list;
void entries_add(entry_list *list, int64_t row, int64_t column, double value);

/* Frees an allocated array of lists, and their entries. */
void entry_lists_destroy(entry_list *lists, int64_t count);

/* Adds up duplicates, and frees the lists' entries. */
array array_sparse(int64_t rows, int64_t columns, entry_list *lists, int64_t list_count);

/* The transpose of a sparse matrix, in compressed columns. */
array array_sparse_transposed(const pauca_matrix *X);

void array_transpose(array *values);

/* Of a stack from MATLAB, whose last axis counts its grids. One that was saved from NumPy is known
 * by being square only without its first. */
bool stack_counts_along_last(const array *stack);

/* Makes the last axis of a stack its first. */
void stack_rotate(array *stack);

/* It is packed rows of doubles, which start its own block. */
bool array_has_doubles(const array *values);

/* Makes it so. The name is for messages. */
exit_status array_make_doubles(array *values, const char *name);

/* Takes over the matrix of another array, and its block. */
void array_replace(array *values, array other);

void array_destroy(array *values);

#endif
