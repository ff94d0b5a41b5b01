/* Chosen columns of a design, numbered from 0, for the work that solvers repeat on them. */
#ifndef PAUCA_MATRIX_SUBSET_H
#define PAUCA_MATRIX_SUBSET_H

#include "matrix/column_cache.h"
#include "matrix/design.h"

typedef struct pc_subset {
    const pc_design *design;
    pc_column_cache *cache; /* NULL, or shared with the subsets of the same solver */
    int64_t count;
    const int64_t *columns; /* borrowed */
    double column_cost;     /* of a dot and an axpy with one column */
    double pair_cost;       /* of one entry of the Gram matrix */
    double wait_cost;       /* more for a dot that is not one of a list, if it needs other ranks */
    /* Set by a solver that will make up for it: a dense storage then gives the Gram matrix of the
     * columns rounded to 16 bits, whose entries are off by about 1e-5. */
    bool rough;

    /* The storage's own. */
    bool off_levels;
    pc_csc packed;
    int64_t panel_first, panel_width;
    int64_t unreported_reads; /* of single columns, since an atomic tally would slow them */
    pc_buffer memory[7];
    struct pc_subset *inner; /* NULL, or one that does the work, and has no inner one itself */
} pc_subset;

/* Positions in a subset. NULL stands for 0, 1, 2, ... */
typedef struct {
    int64_t count;
    const int64_t *at;
} pc_positions;

static inline int64_t pc_position(pc_positions list, int64_t k)
{
    return list.at ? list.at[k] : k;
}

/* What each way of storing X supplies. Vectors lie design->step apart. */
typedef struct pc_storage {
    /* For columns first to first + count - 1, as the kernel of that name. `shift` is an output. */
    void (*moments)(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out);
    /* The n values of x_j. */
    void (*read)(const pc_design *design, int64_t j, double *x);
    /* pc_design_correlate, before scaling. */
    void (*correlate_range)(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step);

    /* Of one entry of the Gram matrix, for typical columns. */
    double (*pair_cost)(const pc_design *design);

    /* Prepares the subset's columns. */
    bool (*select)(pc_subset *subset);
    /* z_k'r and r += a z_k. An axpy may leave part of its work pending in element n, which must
     * start at 0. dot and correlate allow for that, and add completes it. If the design is centred,
     * so must r be. */
    double (*dot)(pc_subset *subset, int64_t k, const double *r);
    void (*axpy)(pc_subset *subset, int64_t k, double a, double *r);
    /* out[k * count + t] = z_list[k]'R_t, for t below count. */
    bool (*correlate)(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                      double *out);
    /* R_t += sum over k of coef[k * count + t] z_list[k]. */
    bool (*add)(pc_subset *subset, pc_positions list, const double *coef, int64_t count, double *R);
    /* G[a * step + b] = z_a'z_b, for b >= first and a <= b, where G is zero. It may write the rest
     * of those columns. */
    bool (*gram)(pc_subset *subset, int64_t first, double *G, int64_t step);

    bool takes_all_columns; /* at once, in moments and correlate_range */
} pc_storage;

const pc_storage *pc_dense_storage(void);
const pc_storage *pc_sparse_storage(void);
const pc_storage *pc_operator_storage(void);
const pc_storage *pc_convolution_storage(void);
const pc_storage *pc_augmented_storage(void);
const pc_storage *pc_row_shards_storage(void);
const pc_storage *pc_column_shards_storage(void);

/* That of X, or of this rank's rows of it. */
const pc_storage *pc_plain_storage(const pc_source *X);

/* correlate_range for a storage that takes all columns, given its product with X'. */
void pc_correlate_by_product(const pc_design *design,
                             bool (*adjoint)(const pc_design *, int64_t, const double *, double *),
                             const pc_probe *probe, double *out);

static inline bool pc_subset_select(pc_subset *subset, const int64_t *columns, int64_t count)
{
    subset->columns = columns;
    subset->count = count;
    return subset->design->storage->select(subset);
}

static inline void pc_subset_free(pc_subset *subset)
{
    for (size_t k = 0; k < sizeof subset->memory / sizeof *subset->memory; k++) {
        free(subset->memory[k].data);
        free(subset->inner ? subset->inner->memory[k].data : NULL);
    }
    free(subset->inner);
}

#endif
