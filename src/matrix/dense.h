/* What the files of the dense storage share, with each other and with operators. */
#ifndef PAUCA_MATRIX_DENSE_H
#define PAUCA_MATRIX_DENSE_H

#include "matrix/subset.h"

/* With fewer, products in 16 bits gain nothing. */
enum { LEAST_WORD_ROWS = 160 };

static inline const void *pc_dense_at(const pc_block *X, int64_t i, int64_t j)
{
    int64_t offset = X->row_major ? i * X->stride + j : j * X->stride + i;
    return (const char *)X->values + offset * pc_type_size(X->type);
}

static inline pc_block pc_dense_columns(const pc_block *X, int64_t first, int64_t count)
{
    return (pc_block){X->type, X->row_major, pc_dense_at(X, 0, first), X->rows, count, X->stride};
}

/* Such an X has too few columns to share among threads, so a pass takes them all as one block, and
 * shares out the rows. */
static inline bool pc_is_narrow_by_rows(const pc_design *design)
{
    const pc_source *X = design->X;
    return !X->is_sparse && X->dense.row_major && design->p < 1024 && design->n > design->p &&
           !X->budget.tight;
}

/* How many columns of a row-major X share a page: a power of 2. */
static inline int64_t pc_page_columns(const pc_block *X)
{
    return 4096 / pc_type_size(X->type);
}

/* Of a column-major X, or of the identity that may follow it. */
static inline const void *pc_stored_column(const pc_source *X, int64_t j)
{
    int64_t past = j - X->dense.cols;
    return past < 0 ? pc_dense_at(&X->dense, 0, j)
                    : (const char *)X->impulse + (X->n - past) * pc_type_size(X->dense.type);
}

/* Rows to copy from columns of X, without changing their type. */
typedef struct {
    int64_t first_row, row_count;
    int64_t count;
    const int64_t *columns;
    void *const *to; /* one for each column */
} pc_gather;

void pc_dense_gather(const pc_design *design, const pc_gather *what);
bool pc_dense_gather_parallel(const pc_design *design, const pc_gather *what);

/* The same for whole columns, from the cache where it has them. It overwrites the two lists. */
bool pc_cache_copy(pc_column_cache *cache, const pc_design *design, int64_t count, int64_t *columns,
                   void **to);

double pc_dense_pair_cost(const pc_design *design);
bool pc_dense_select(pc_subset *subset);
double pc_dense_dot(pc_subset *subset, int64_t k, const double *r);
void pc_dense_axpy(pc_subset *subset, int64_t k, double a, double *r);
bool pc_dense_correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                        double *out);
bool pc_dense_add(pc_subset *subset, pc_positions list, const double *coef, int64_t count,
                  double *R);
bool pc_dense_gram(pc_subset *subset, int64_t first, double *G, int64_t step);

#endif
