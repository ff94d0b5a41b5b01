/* pauca: sparse solutions, exactly. The C interface; docs/c.md is its manual.
 *
 * Inputs are borrowed for the length of a call and never written. Nothing here prints, exits or
 * catches signals. Calls on different contexts may run at the same time. */
#ifndef PAUCA_H
#define PAUCA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAUCA_VERSION "0.1.0"

#define PAUCA_API __attribute__((visibility("default")))

/* The version of the library that is loaded. */
PAUCA_API const char *pauca_version(void);

/* ---- Contexts ------------------------------------------------------------------------------ */

/* Running out of iterations is not an error: see pauca_report.converged. */
typedef enum {
    PAUCA_OK = 0,
    PAUCA_INVALID_OPTION, /* an option, a penalty or a pointer is not acceptable */
    PAUCA_INVALID_DATA,   /* X, y or the weights are not acceptable */
    PAUCA_OUT_OF_MEMORY,
    PAUCA_CANCELLED /* by the progress callback */
} pauca_status;

/* Holds the settings and the last error of one caller. One call at a time may use it. */
typedef struct pauca_context pauca_context;

/* Returns NULL only when memory is exhausted. */
PAUCA_API pauca_context *pauca_context_create(void);
PAUCA_API void pauca_context_destroy(pauca_context *ctx);

/* Why the last call failed, or "". Valid until the next call on ctx. */
PAUCA_API const char *pauca_context_error(const pauca_context *ctx);

/* The most threads that a call may use. 0, the default, follows OpenMP's limit. A negative count
 * leaves cores free: -1 uses all, -2 all but one. Results do not depend on the count. */
PAUCA_API void pauca_context_set_threads(pauca_context *ctx, int threads);

typedef struct {
    int64_t done, total; /* penalties solved and asked for, over all folds and responses */
    int64_t iteration;   /* of the penalty in hand */
    double objective;    /* of that penalty; NaN in a call that only offers to cancel */
    double gap;          /* likewise */
    double seconds;      /* since the call began */
} pauca_progress;

/* Runs on the calling thread, after each check of the gap and about every 50 ms in between.
 * Returning false ends the call with PAUCA_CANCELLED. */
typedef bool (*pauca_progress_fn)(const pauca_progress *progress, void *user);
PAUCA_API void pauca_context_set_progress(pauca_context *ctx, pauca_progress_fn fn, void *user);

/* The name of phase 0, 1, ... of the last call and the seconds spent in it, summed over folds and
 * responses. Returns NULL past the last phase. */
PAUCA_API const char *pauca_context_phase(const pauca_context *ctx, int phase, double *seconds);

/* The vector kernels in use: "portable", "avx2", "avx512" or "neon". They are the best that the
 * processor runs, unless the environment variable PAUCA_KERNELS names others that it runs. */
PAUCA_API const char *pauca_kernels(void);

/* ---- Matrices ------------------------------------------------------------------------------ */

/* Booleans are PAUCA_UINT8. */
typedef enum { PAUCA_FLOAT64, PAUCA_FLOAT32, PAUCA_UINT8, PAUCA_INT8 } pauca_type;
typedef enum { PAUCA_INDEX32, PAUCA_INDEX64 } pauca_index_type;
typedef enum { PAUCA_COLUMN_MAJOR, PAUCA_ROW_MAJOR, PAUCA_CSC, PAUCA_CSR } pauca_layout;

/* Describes the caller's arrays; rows are samples. Make one with pauca_dense or pauca_sparse. */
typedef struct {
    size_t size;
    int64_t rows, cols;
    pauca_layout layout;
    pauca_type type;
    const void *values;
    int64_t stride; /* dense: elements from one column (row-major: row) to the next; 0 if packed */
    pauca_index_type index_type; /* sparse: of starts and indices */
    const void *starts;          /* sparse: cols + 1 (CSR: rows + 1) offsets, from 0 */
    const void *indices;         /* sparse: in any order; duplicates are summed */
    int64_t stored;              /* sparse: the length of values and indices */
} pauca_matrix;

static inline pauca_matrix pauca_dense(int64_t rows, int64_t cols, pauca_layout layout,
                                       pauca_type type, const void *values)
{
    pauca_matrix X = {sizeof X, rows, cols, layout, type, values, 0, PAUCA_INDEX32, NULL, NULL, 0};
    return X;
}

static inline pauca_matrix pauca_sparse(int64_t rows, int64_t cols, pauca_layout layout,
                                        pauca_type type, const void *values, int64_t stored,
                                        pauca_index_type index_type, const void *starts,
                                        const void *indices)
{
    pauca_matrix X = pauca_dense(rows, cols, layout, type, values);
    X.index_type = index_type;
    X.starts = starts;
    X.indices = indices;
    X.stored = stored;
    return X;
}

/* ---- The Lasso and the elastic net --------------------------------------------------------- */

/* With weights v that sum to 1, penalty factors f and scales s (the columns' standard deviations
 * if standardising and not constant, otherwise 1), these functions minimise over w and the
 * intercept c
 *
 *     1/2 sum_i v_i (y_i - c - x_i'w)^2
 *         + alpha sum_j f_j (l1_ratio |s_j w_j| + (1 - l1_ratio) (s_j w_j)^2 / 2).
 *
 * Structs that the caller fills begin with their size, so that they can grow. Start each with its
 * _init function. A NULL pointer to options means the defaults. */

typedef struct {
    size_t size;
    double l1_ratio;              /* 1 */
    bool fit_intercept;           /* true */
    bool standardize;             /* false */
    bool positive;                /* false; true keeps every coefficient at or above 0 */
    double tol;                   /* 1e-8: stop at gap <= tol * objective */
    int64_t max_iter;             /* 0, for no limit; counted for each penalty */
    const char *solver;           /* "auto"; "cd" never forms a Gram matrix */
    const double *sample_weight;  /* NULL, or one for each row */
    const double *penalty_factor; /* NULL, or one for each column: 0 keeps it, INFINITY bars it */
    const double *start;          /* NULL, or coefficients to start from: cols for each response */
} pauca_lasso_options;

static inline void pauca_lasso_options_init(pauca_lasso_options *options)
{
    pauca_lasso_options defaults = {sizeof defaults, 1.0,  true, false, false, 1e-8, 0,
                                    "auto",          NULL, NULL, NULL};
    *options = defaults;
}

typedef struct {
    size_t size;
    double intercept;
    double objective;
    double gap; /* the objective is at most this far above its minimum, converged or not */
    int64_t iterations;
    bool converged;
} pauca_report;

static inline void pauca_report_init(pauca_report *report)
{
    pauca_report empty = {sizeof empty, 0.0, 0.0, 0.0, 0, false};
    *report = empty;
}

/* One penalty. y has X->rows values, and coef receives X->cols. It may be options->start. */
PAUCA_API pauca_status pauca_lasso(pauca_context *ctx, const pauca_matrix *X, const double *y,
                                   double alpha, const pauca_lasso_options *options, double *coef,
                                   pauca_report *report);

/* The same for several responses, each fitted on its own. Y, coef and reports hold one response
 * after another. Every report must be initialised. */
PAUCA_API pauca_status pauca_lasso_multi(pauca_context *ctx, const pauca_matrix *X, const double *Y,
                                         int64_t responses, double alpha,
                                         const pauca_lasso_options *options, double *coef,
                                         pauca_report *reports);

/* The penalties of a path. */
typedef struct {
    size_t size;
    int64_t count;        /* 100 */
    const double *alphas; /* count penalties, in any order; or NULL, the default, to space them
                           * geometrically from the least that keeps the penalised columns out */
    double eps;           /* 1e-3: the last of those over the first */
} pauca_grid;

static inline void pauca_grid_init(pauca_grid *grid)
{
    pauca_grid defaults = {sizeof defaults, 100, NULL, 1e-3};
    *grid = defaults;
}

/* Solutions from the largest penalty down. The non-zeros of solution t are values[k] in column
 * indices[k], for starts[t] <= k < starts[t + 1], by rising column. */
typedef struct {
    int64_t count;
    double *alphas, *intercepts, *objectives, *gaps;
    int64_t *iterations;
    bool *converged;
    int64_t *starts, *indices;
    double *values;
} pauca_path;

/* Sets *path, to NULL on failure. */
PAUCA_API pauca_status pauca_lasso_path(pauca_context *ctx, const pauca_matrix *X, const double *y,
                                        const pauca_grid *grid, const pauca_lasso_options *options,
                                        pauca_path **path);
PAUCA_API void pauca_path_destroy(pauca_path *path);

typedef enum {
    PAUCA_RULE_MIN, /* the least mean error */
    PAUCA_RULE_1SE  /* the largest penalty within one standard error of that */
} pauca_rule;

typedef struct {
    size_t size;
    int64_t folds;         /* 5 */
    pauca_rule rule;       /* PAUCA_RULE_MIN */
    bool shuffle;          /* true; false makes each fold a run of consecutive rows */
    uint64_t seed;         /* 0 */
    const int64_t *groups; /* NULL, or a label for each row: equal labels share a fold */
    /* NULL, or the caller's own folds, in place of the three fields above. Fold k trains on
     * train_rows[train_starts[k] .. train_starts[k + 1]), and is tested likewise. A row that is
     * listed twice counts twice. */
    const int64_t *train_starts, *train_rows, *test_starts, *test_rows;
    const double *l1_ratios; /* NULL, or ratios to choose among, in place of options->l1_ratio */
    int64_t l1_ratio_count;
} pauca_cv_options;

static inline void pauca_cv_options_init(pauca_cv_options *options)
{
    pauca_cv_options defaults = {
        sizeof defaults, 5, PAUCA_RULE_MIN, true, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0};
    *options = defaults;
}

typedef struct {
    int64_t ratios, count, folds;
    double *alphas;         /* [ratios][count], each row from the largest down */
    double *errors;         /* [ratios][count][folds]: weighted mean squared error; NaN in a fold
                             * whose training or test rows have no weight, which is left out */
    double *mean_error;     /* [ratios][count] */
    double *standard_error; /* [ratios][count] */
    int64_t ratio_index, alpha_index; /* of the choice */
    double l1_ratio, alpha;           /* the choice */
    bool at_edge; /* the least error lies at an end of the grid, so a wider grid may do better */
    int64_t unconverged; /* fits within the folds that stopped above tol */
    double worst_gap;    /* the largest gap among those */
} pauca_cv;

/* Chooses the penalty by cross-validation, then fits it to all rows as pauca_lasso does. Means and
 * scales come from each fold's training rows alone. Sets *cv, to NULL on failure. */
PAUCA_API pauca_status pauca_lasso_cv(pauca_context *ctx, const pauca_matrix *X, const double *y,
                                      const pauca_grid *grid, const pauca_cv_options *cv_options,
                                      const pauca_lasso_options *options, double *coef,
                                      pauca_report *report, pauca_cv **cv);
PAUCA_API void pauca_cv_destroy(pauca_cv *cv);

#ifdef __cplusplus
}
#endif

#endif
