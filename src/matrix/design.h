/* The matrix that solvers see. Its column j is
 *
 *     z_j = scale_j root * (x_j - centre_j),
 *
 * weighted by row, centred if there is an intercept, and of unit norm, or zero if it is constant.
 * It is never formed. Unit norms make every threshold in the solvers independent of units. */
#ifndef PAUCA_MATRIX_DESIGN_H
#define PAUCA_MATRIX_DESIGN_H

#include "core/memory.h"
#include "matrix/source.h"

enum { MOST_PROBES = 8 };

typedef struct pc_design {
    pauca_context *ctx;
    const pc_source *X;
    const struct pc_storage *storage;
    int64_t n, p;
    int64_t step; /* from one vector of n elements to the next; element n belongs to the storage */
    bool centred;
    double *root; /* of weights that sum to n; NULL if they are equal */
    double *centre, *scale;
    double *deviation;  /* about the mean, centred or not */
    double *low, *high; /* the range of a dense column */

    int64_t typical_row; /* the heaviest; -1 if it is on another rank */

    /* Split by rows, n counts this rank's, and vectors hold those alone. */
    bool by_rows;
    int64_t first_row, other_rows;
    /* Split by columns, this rank's columns as a design of their own; otherwise NULL. */
    struct pc_design *part;

    const struct pc_gram_parent *parent; /* NULL, or a cheaper way to the Gram matrix */
    const struct pc_gram *stored_gram;   /* of [A I]: NULL, or the Gram matrix of A's columns */
    struct pc_resident *resident;        /* NULL, or the copy on a device */

    /* Set by pc_design_rows. */
    const int64_t *rows;
    int32_t *position; /* of each row of a sparse X in `rows`, or -1 */
} pc_design;

typedef struct {
    double centre, scale, deviation;
} pc_measure;

static inline int64_t pc_all_rows(const pc_design *design)
{
    return design->n + design->other_rows;
}

/* The design whose columns a pass on this rank covers. They start at X->first_col. */
static inline const pc_design *pc_own_part(const pc_design *design)
{
    return design->part ? design->part : design;
}

typedef struct {
    int64_t first, end;
} pc_range;

static inline pc_range pc_own_columns(const pc_design *design)
{
    const pc_design *part = pc_own_part(design);
    return (pc_range){part->X->first_col, part->X->first_col + part->p};
}

/* How many residuals to work on at once. */
static inline int64_t pc_most_probes(const pc_design *design)
{
    return design->X->budget.tight ? (int64_t)design->X->budget.vectors : MOST_PROBES;
}

/* Each replaces values found on this rank's rows by those of all rows. */
bool pc_sum_over_rows(const pc_design *design, double *values, int64_t count);
double pc_total_over_rows(const pc_design *design, double value);
double pc_max_over_rows(const pc_design *design, double value);

/* r'r, over all rows. */
double pc_squared_norm(const pc_design *design, const double *r);

/* The same for a count over this rank's columns. */
int64_t pc_total_over_columns(const pc_design *design, int64_t count);

/* Sets the weights, which the caller has checked, or NULL. Free the design after a failure too. */
bool pc_design_init(pc_design *design, pauca_context *ctx, const pc_source *X,
                    const double *weights, bool centred);
void pc_design_free(pc_design *design);

/* The set-up pass: measures the columns and rejects bad values. It gives Z'r on the way. */
bool pc_design_measure(pc_design *design, const double *r, double *correlations);

/* The same, and fills a shadow that has been reserved, while each block is still in memory. */
struct pc_shadow;
bool pc_design_measure_into(pc_design *design, const double *r, double *correlations,
                            struct pc_shadow *shadow);

/* Measures n values and turns them, in place, into a unit column. It is safe at any
 * scale. An error names `name`, and the column unless that is negative. */
bool pc_design_normalise(const pc_design *design, double *x, const char *name, int64_t column,
                         pc_measure *measure);

/* root'r on this rank's rows, and r += a root. The intercept's column is root. */
double pc_design_along_root(const pc_design *design, const double *r);
void pc_design_add_root(const pc_design *design, double a, double *r);

/* Takes from r its part along the intercept, if there is one. */
void pc_design_recentre(const pc_design *design, double *r);

/* The given rows of the parent, which rise strictly, with its centres and scales but with roots of
 * their own, or NULL. Only subsets can read it. Free it with pc_design_rows_free. */
bool pc_design_rows(const pc_design *parent, const int64_t *rows, int64_t count, double *root,
                    pc_design *design);
void pc_design_rows_free(pc_design *design);

/* Vectors r_t, prepared for products with every column. */
typedef struct {
    int64_t count, width;
    const double *vectors;
    const double *weighted[MOST_PROBES]; /* root * r_t */
    double sum[MOST_PROBES];             /* of each of those */
    const double *interleaved;           /* the same, `width` to a row, if the storage reads rows */
    pc_buffer weighted_memory, interleaved_memory;
} pc_probe;

bool pc_probe_set(const pc_design *design, pc_probe *probe, const double *R, int64_t count);
void pc_probe_free(pc_probe *probe);

/* How many neighbouring columns to give one task. */
int64_t pc_design_block(const pc_design *design);

/* out[t * out_step + j] = z_(first + j)'r_t, for one block. `out` has room for probe->width
 * rows. A storage that takes all columns at once needs out_step = p. */
void pc_design_correlate(const pc_design *design, int64_t first, int64_t count,
                         const pc_probe *probe, double *out, int64_t out_step);

/* out[t] = Z'R_t, for up to MOST_PROBES vectors. `probe` is working space. */
bool pc_design_correlate_all(const pc_design *design, pc_probe *probe, const double *R,
                             int64_t count, double *const *out);

/* Forms columns first to first + count - 1, one after another. */
bool pc_design_columns(const pc_design *design, int64_t first, int64_t count, double *out);

/* Bounds on the l1 norms of columns first to first + count - 1, as residuals see them: the few
 * entries of a sparse column can meet only so much of a vector. */
void pc_design_spreads(const pc_design *design, int64_t first, int64_t count, double *out);
double pc_typical_spread(const pc_design *design);

/* Notes that so many elements of X itself have been read. */
static inline void pc_tally_reads(const pc_design *design, int64_t rows, int64_t cols)
{
    pc_tally(design->ctx, TALLY_READS, design->X->per_element * (double)rows * (double)cols);
}

/* Of a product with every column. It is the same on every rank. */
double pc_design_cost(const pc_design *design);

#endif
