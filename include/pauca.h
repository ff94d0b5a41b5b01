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
    PAUCA_CANCELLED,       /* by the progress callback */
    PAUCA_OPERATOR_FAILED, /* an operator's function, an FFT or an exchange returned false */
    PAUCA_DEVICE_FAILED /* the device is absent or has failed; if too small, it is out of memory */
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

typedef enum { PAUCA_CPU, PAUCA_CUDA } pauca_device;

/* Where the Lasso, convolutional coding and classification compute; PAUCA_CPU by default. CUDA
 * means the first visible GPU. A call that cannot use it fails, and never falls back. */
PAUCA_API void pauca_context_set_device(pauca_context *ctx, pauca_device device);

/* Transforms `count` real row-major arrays of the given shape into their spectra, or back. A
 * spectrum has shape[dims - 1] / 2 + 1 pairs of a real and an imaginary part along its last axis.
 * Neither direction divides by the size, and an inverse may overwrite `in`. It may run on several
 * of the library's threads at once. Returning false ends the call with PAUCA_OPERATOR_FAILED. */
typedef bool (*pauca_fft_fn)(void *user, bool inverse, int dims, const int64_t *shape,
                             int64_t count, double *in, double *out);

/* Replaces FFTW, or supplies what a library built without it lacks. NULL restores the default. */
PAUCA_API void pauca_context_set_fft(pauca_context *ctx, pauca_fft_fn fn, void *user);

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

/* Likewise the name of tally 0, 1, ... of the last Lasso call, and its value: "rounds" of the
 * engine; "reads" of a dense X, in multiples of its size; "exchanges" with other ranks, and the
 * "bytes" in their buffers. */
PAUCA_API const char *pauca_context_tally(const pauca_context *ctx, int tally, double *value);

/* The vector kernels in use: "portable", "avx2", "avx512" or "neon". They are the best that the
 * processor runs, unless the environment variable PAUCA_KERNELS names others that it runs. */
PAUCA_API const char *pauca_kernels(void);

/* ---- Matrices ------------------------------------------------------------------------------ */

/* Booleans are PAUCA_UINT8. */
typedef enum { PAUCA_FLOAT64, PAUCA_FLOAT32, PAUCA_UINT8, PAUCA_INT8 } pauca_type;
typedef enum { PAUCA_INDEX32, PAUCA_INDEX64 } pauca_index_type;
typedef enum {
    PAUCA_COLUMN_MAJOR,
    PAUCA_ROW_MAJOR,
    PAUCA_CSC,
    PAUCA_CSR,
    PAUCA_OPERATOR,
    PAUCA_CONVOLUTION
} pauca_layout;

/* Applies a matrix to `count` vectors, which lie one after another, as do the results. It runs on
 * the calling thread. Returning false ends the call with PAUCA_OPERATOR_FAILED. */
typedef bool (*pauca_product_fn)(void *user, int64_t count, const double *in, double *out);

/* A matrix known only by its products. They are checked against each other once in each call. */
typedef struct {
    size_t size;
    pauca_product_fn forward; /* X v, from cols values to rows */
    pauca_product_fn adjoint; /* X'v, from rows values to cols */
    void *user;
    /* NULL, or the columns' Euclidean norms. Finding them takes min(rows, cols) products, which are
     * needed all the same if the rows are weighted. */
    const double *column_norms;
    /* NULL, or a quicker way to one column than a product with a unit vector. */
    bool (*column)(void *user, int64_t index, double *out);
} pauca_operator;

static inline void pauca_operator_init(pauca_operator *op)
{
    pauca_operator empty = {sizeof empty, NULL, NULL, NULL, NULL, NULL};
    *op = empty;
}

typedef enum {
    PAUCA_CIRCULAR, /* indices wrap around: circulant, or BCCB in two dimensions */
    PAUCA_ZERO      /* x is zero outside the grid: Toeplitz */
} pauca_boundary;

enum { PAUCA_MOST_DIMS = 3 };

/* A bank of filters h_j on a grid, as the matrix that takes one array x_j for each filter to
 *
 *     (A x)[i] = mask[i] sum_j sum_k h_j[k] x_j[i - k + origin].
 *
 * Arrays are row-major, and the filters, like the x_j, lie one after another. */
typedef struct {
    size_t size;
    int dims; /* 1, 2 or 3 */
    int64_t shape[PAUCA_MOST_DIMS];
    int64_t filter_shape[PAUCA_MOST_DIMS]; /* no larger than shape */
    int64_t origin[PAUCA_MOST_DIMS];       /* 0; an index into a filter, such as filter_shape / 2 */
    int64_t filter_count;
    const double *filters;
    pauca_boundary boundary; /* PAUCA_CIRCULAR */
    const uint8_t *mask;     /* NULL, or one for each point of the grid: 0 where it is missing */
} pauca_convolution;

static inline void pauca_convolution_init(pauca_convolution *convolution)
{
    pauca_convolution empty = {sizeof empty, 0, {0}, {0}, {0}, 0, NULL, PAUCA_CIRCULAR, NULL};
    *convolution = empty;
}

/* The processes, or threads, that share a matrix. pauca_mpi.h makes one from an MPI communicator.
 * Every rank calls these functions in the same order, on the thread that called the library.
 * Returning false ends this rank's call with PAUCA_OPERATOR_FAILED, and tells no other rank. */
typedef struct {
    size_t size;
    int rank, count;
    /* Replaces the values by their sums over the ranks, with the same bits on every rank. */
    bool (*sum)(void *user, double *values, int length);
    /* Rank k has lengths[k] bytes at buffer + offsets[k]. Fills in those of the other ranks. */
    bool (*gather)(void *user, void *buffer, const int *lengths, const int *offsets);
    void *user;
} pauca_ranks;

static inline void pauca_ranks_init(pauca_ranks *ranks)
{
    pauca_ranks alone = {sizeof alone, 0, 1, NULL, NULL, NULL};
    *ranks = alone;
}

/* Every rank calls it, and gets the first failing rank's status, with its message as the context's
 * error. A rank that fails may also call it in place of the call that the others are making on a
 * sharded matrix, which then fails in the same way. */
PAUCA_API pauca_status pauca_agree(pauca_context *ctx, const pauca_ranks *ranks,
                                   pauca_status status, const char *message);

typedef enum { PAUCA_BY_ROWS, PAUCA_BY_COLUMNS } pauca_split;

/* Describes the caller's arrays; rows are samples. Make one with the functions below. */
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
    const pauca_operator *op;
    const pauca_convolution *convolution;
    const pauca_ranks *ranks; /* NULL, unless this is one rank's part */
    pauca_split split;
} pauca_matrix;

static inline pauca_matrix pauca_dense(int64_t rows, int64_t cols, pauca_layout layout,
                                       pauca_type type, const void *values)
{
    pauca_matrix X = {sizeof X, rows, cols, layout, type, values,       0, PAUCA_INDEX32, NULL,
                      NULL,     0,    NULL, NULL,   NULL, PAUCA_BY_ROWS};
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

static inline pauca_matrix pauca_implicit(int64_t rows, int64_t cols, const pauca_operator *op)
{
    pauca_matrix X = pauca_dense(rows, cols, PAUCA_OPERATOR, PAUCA_FLOAT64, NULL);
    X.op = op;
    return X;
}

/* It has a row for each point of the grid, and filter_count times as many columns. */
static inline pauca_matrix pauca_filter_bank(const pauca_convolution *convolution)
{
    uint64_t points = 1; /* unsigned, so that an absurd shape is reported later, not undefined */
    for (int axis = 0; axis < convolution->dims && axis < PAUCA_MOST_DIMS; axis++)
        points *= (uint64_t)convolution->shape[axis];
    pauca_matrix X =
        pauca_dense((int64_t)points, (int64_t)(points * (uint64_t)convolution->filter_count),
                    PAUCA_CONVOLUTION, PAUCA_FLOAT64, NULL);
    X.convolution = convolution;
    return X;
}

/* The matrix whose rows, or columns, are those of each rank's part in turn. The parts are all dense
 * or all sparse, and may be empty. Only the pauca_lasso functions take it. Every rank makes the
 * same call, and gets the whole result or the same error. Split by rows, y, sample_weight and
 * groups cover this rank's rows. Every other argument covers, and counts in, the whole matrix. */
static inline pauca_matrix pauca_sharded(pauca_matrix part, const pauca_ranks *ranks,
                                         pauca_split split)
{
    part.ranks = ranks;
    part.split = split;
    return part;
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
    const char *solver;           /* "auto"; or "cd", "lars", "irls", "ista", "fista", "pl-admm",
                                   * "dl-admm", "fft" or "fft-lifted" */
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

/* ---- Pursuit ------------------------------------------------------------------------------- */

/* These write a signal b, of A->rows values, as A x with few non-zeros in x. The columns of A, its
 * atoms, may have any norm. A penalty here is lambda in |b - A x|^2 / 2 + lambda |x|_1, which is
 * A->rows times the Lasso's alpha. */

typedef enum {
    PAUCA_OMP,        /* orthogonal matching pursuit, by normalised correlation */
    PAUCA_LAR,        /* least-angle regression, in which no atom leaves */
    PAUCA_LASSO_LARS, /* the Lasso, by following its path */
    PAUCA_THRESHOLD   /* A'b, shrunk towards 0 by the penalty; for coding only */
} pauca_method;

/* A pursuit ends at the first of its limits, or where no atom can improve the fit. */
typedef struct {
    size_t size;
    pauca_method method; /* PAUCA_OMP */
    bool positive;       /* false; true keeps x at or above 0, and makes PAUCA_LAR the Lasso */
    bool fit_intercept;  /* false */
    bool standardize;    /* false; true penalises as the Lasso's option does. No effect on OMP */
    int64_t nonzeros;    /* 0, for no limit; at most A->cols */
    double max_residual; /* 0: end once |b - A x| is this small */
    double noise;        /* 0; or a standard deviation, for max_residual = noise sqrt(A->rows) */
    double penalty;      /* 0: end at this penalty; not for OMP */
    int64_t max_steps;   /* 0, for no limit */
} pauca_pursuit_options;

static inline void pauca_pursuit_options_init(pauca_pursuit_options *options)
{
    pauca_pursuit_options defaults = {
        sizeof defaults, PAUCA_OMP, false, false, false, 0, 0.0, 0.0, 0.0, 0};
    *options = defaults;
}

/* Why a pursuit ended. */
typedef enum {
    PAUCA_END_NONZEROS,  /* one more atom would be too many. Atoms that tie enter together, so a
                          * path may then hold fewer than were asked for */
    PAUCA_END_RESIDUAL,  /* within max_residual, or at an exact fit */
    PAUCA_END_PENALTY,   /* at a penalty above 0 */
    PAUCA_END_EXHAUSTED, /* at a least-squares fit, which no atom improves */
    PAUCA_END_STEPS      /* at max_steps, or if there is none, where nearly dependent atoms left no
                            digits */
} pauca_ending;

/* Sparse vectors. The non-zeros of vector t are values[k] at atom indices[k], for
 * starts[t] <= k < starts[t + 1], by rising atom. */
typedef struct {
    int64_t count;
    int64_t *starts, *indices;
    double *values;
    double *intercepts;
    double *residual_norms; /* |b - intercept - A x|; NaN for PAUCA_THRESHOLD */
    double *penalties;      /* NaN for PAUCA_OMP */
    int64_t *steps;         /* taken to reach each */
    uint8_t *endings;       /* a pauca_ending for each; a path's are all that of its end */
    /* Of a path only: the atoms of its last vector, in the order that they entered. */
    int64_t active_count;
    int64_t *active;
} pauca_codes;

PAUCA_API void pauca_codes_destroy(pauca_codes *codes);

/* Codes each row of `signals`, which is dense or sparse and has A->rows columns. Sets *codes, to
 * NULL on failure. Working memory does not grow with the number of signals. */
PAUCA_API pauca_status pauca_encode(pauca_context *ctx, const pauca_matrix *A,
                                    const pauca_matrix *signals,
                                    const pauca_pursuit_options *options, pauca_codes **codes);

/* Every step for one signal, starting with x = 0. For PAUCA_LAR and PAUCA_LASSO_LARS these are the
 * knots: their penalties fall strictly, and x is linear in the penalty between them. */
PAUCA_API pauca_status pauca_pursuit_path(pauca_context *ctx, const pauca_matrix *A,
                                          const double *b, const pauca_pursuit_options *options,
                                          pauca_codes **path);

typedef struct {
    size_t size;
    double intercept;
    double penalty; /* at which the Lasso has the same solution */
    double residual_norm;
    double l1_norm;
    double gap; /* l1_norm is at most this far above its minimum */
    int64_t steps;
    bool converged; /* the gap is within 1e-6 of l1_norm; only nearly dependent atoms prevent it */
} pauca_bpdn_report;

static inline void pauca_bpdn_report_init(pauca_bpdn_report *report)
{
    pauca_bpdn_report empty = {sizeof empty, 0.0, 0.0, 0.0, 0.0, 0.0, 0, false};
    *report = empty;
}

/* Basis pursuit denoising: the x of least l1 norm within the options' max_residual or noise, which
 * may be 0. It ignores their method, and refuses their other limits. x receives A->cols values. A
 * bound that no x meets is PAUCA_INVALID_DATA, and the message gives the least that one does. */
PAUCA_API pauca_status pauca_bpdn(pauca_context *ctx, const pauca_matrix *A, const double *b,
                                  const pauca_pursuit_options *options, double *x,
                                  pauca_bpdn_report *report);

/* Codes one signal at a time, for a real-time loop. It holds its own copy of the dense A and A'A,
 * and serves one call at a time. */
typedef struct pauca_coder pauca_coder;

PAUCA_API pauca_status pauca_coder_create(pauca_context *ctx, const pauca_matrix *A,
                                          const pauca_pursuit_options *options,
                                          pauca_coder **coder);
PAUCA_API void pauca_coder_destroy(pauca_coder *coder);

/* The most non-zeros that a code can have. */
PAUCA_API int64_t pauca_coder_capacity(const pauca_coder *coder);

typedef struct {
    size_t size;
    int64_t count; /* of non-zeros */
    double intercept, residual_norm, penalty;
    int64_t steps;
    pauca_ending ending;
} pauca_code_report;

static inline void pauca_code_report_init(pauca_code_report *report)
{
    pauca_code_report empty = {sizeof empty, 0, 0.0, 0.0, 0.0, 0, PAUCA_END_NONZEROS};
    *report = empty;
}

/* Writes the non-zeros, by rising atom, to arrays of the coder's capacity. It does not allocate,
 * lock or start threads. PAUCA_INVALID_DATA means NaN or infinity, in the signal or its code. */
PAUCA_API pauca_status pauca_coder_encode(pauca_coder *coder, const double *signal,
                                          int64_t *indices, double *values,
                                          pauca_code_report *report);

/* ---- Convolutional coding ------------------------------------------------------------------ */

/* A x, or A'x if `adjoint`, for `count` vectors that lie one after another, as do the results.
 * It runs on the CPU. With a count of 0 it only checks A. */
PAUCA_API pauca_status pauca_convolve(pauca_context *ctx, const pauca_convolution *A, bool adjoint,
                                      int64_t count, const double *in, double *out);

typedef struct {
    size_t size;
    bool positive;        /* false; true keeps x at or above 0 */
    double tol;           /* 1e-4: stop at gap <= tol * objective */
    int64_t max_iter;     /* 0, for a million; counted for each signal */
    const char *solver;   /* "auto"; or "cd", "ista", "fista", "pl-admm", "dl-admm" or "fft" */
    const uint8_t *masks; /* NULL, or a mask for each signal, in place of A->mask */
} pauca_convolutional_options;

static inline void pauca_convolutional_options_init(pauca_convolutional_options *options)
{
    pauca_convolutional_options defaults = {sizeof defaults, false, 1e-4, 0, "auto", NULL};
    *options = defaults;
}

/* Minimises |b - A x|^2 / 2 + alpha |x|_1, with alpha above 0, for each of `count` signals b.
 * Missing points are left out of the sum, and may hold NaN. `signals`, x and `reports` hold one
 * signal after another. Every report must be initialised. */
PAUCA_API pauca_status pauca_convolutional_encode(pauca_context *ctx, const pauca_convolution *A,
                                                  const double *signals, int64_t count,
                                                  double alpha,
                                                  const pauca_convolutional_options *options,
                                                  double *x, pauca_report *reports);

/* ---- Classification by sparse representation ----------------------------------------------- */

/* With the training samples as the unit columns of A, and a sample scaled to the unit vector b,
 * this minimises |b - A x - e|^2 / 2 + alpha (|x|_1 + |e|_1). The class is the one whose own part
 * x_c of x fits b best by the same measure, with an occlusion of its own. Its residual is the root
 * of the least |b - A x_c - e|^2 + 2 alpha |e|_1 over e, or just |b - A x_c| without occlusion. */
typedef struct {
    size_t size;
    double alpha;     /* 0.01; above 0 and below 1 */
    bool occlusion;   /* true; false holds e at 0 */
    double tol;       /* 1e-6: stop at gap <= tol * objective */
    int64_t max_iter; /* 0, for no limit; counted for each sample */
} pauca_classify_options;

static inline void pauca_classify_options_init(pauca_classify_options *options)
{
    pauca_classify_options defaults = {sizeof defaults, 0.01, true, 1e-6, 0};
    *options = defaults;
}

/* The caller's arrays, each with one sample after another. Any may be NULL. */
typedef struct {
    size_t size;
    int64_t *predicted;    /* the class, or -1 if the code uses no training sample */
    double *residuals;     /* for each class */
    double *codes;         /* x, with a value for each training sample */
    double *occlusions;    /* e, with a value for each feature */
    pauca_report *reports; /* every one initialised */
} pauca_classification;

static inline void pauca_classification_init(pauca_classification *results)
{
    pauca_classification empty = {sizeof empty, NULL, NULL, NULL, NULL, NULL};
    *results = empty;
}

/* Rows are samples in both matrices, which are dense or sparse. Each training sample has a label
 * from 0 to classes - 1. Working memory does not grow with the number of samples. */
PAUCA_API pauca_status pauca_classify(pauca_context *ctx, const pauca_matrix *training,
                                      const int64_t *labels, int64_t classes,
                                      const pauca_matrix *samples,
                                      const pauca_classify_options *options,
                                      const pauca_classification *results);

/* ---- Sparse eigenvectors ------------------------------------------------------------------- */

/* These maximise x'Ax / x'Cx over the x with at most a given number of non-zeros.
 * docs/sparse-eigen.md describes the methods. */

typedef struct {
    size_t size;
    int64_t nonzeros;     /* 0, which must be raised unless there is a sweep */
    int64_t y_nonzeros;   /* 0; or in CCA a limit for Y, which makes `nonzeros` that for X */
    const int64_t *sweep; /* NULL, or counts to solve for, in any order, in place of those two */
    int64_t sweep_count;
    int64_t components;     /* 0, for one, or in FDA without a sweep one fewer than the classes */
    const char *method;     /* "auto"; or "dec-b", "dec-c", "exact", "tpm", "trf", "cwa" or "qmm" */
    const char *surrogate;  /* of "qmm": "log"; or "lp", "exp" or "l0" */
    int64_t random_indices; /* 6, in DEC's working set */
    int64_t swap_indices;   /* 6, likewise; even */
    int64_t max_work;       /* 0, for the method's own limit; in rough microseconds of one core */
    uint64_t seed;          /* 0 */
    bool positive;          /* false; true keeps x at or above 0 */
    bool tight_bounds;      /* false; true bounds the optimum closely even where that is costly */
    bool standardize;       /* false; true scales PCA's columns to unit variance */
    double ridge;           /* 1e-6: FDA and CCA add this share of each variance to C's diagonal */
    /* For pauca_eig only. */
    bool largest;        /* true; false minimises */
    bool check_definite; /* true; false trusts that C is positive definite, and saves its factor */
    const double *start; /* NULL, or a vector to start from */
} pauca_eig_options;

static inline void pauca_eig_options_init(pauca_eig_options *options)
{
    pauca_eig_options defaults = {sizeof defaults, 0,    0,    NULL, 0,   0,     "auto",
                                  "log",           6,    6,    0,    0,   false, false,
                                  false,           1e-6, true, true, NULL};
    *options = defaults;
}

/* One vector for each component, or for each count of a sweep. The non-zeros of vector t are
 * values[k] at variable indices[k], for starts[t] <= k < starts[t + 1], by rising variable. */
typedef struct {
    int64_t count, variables;
    int64_t *starts, *indices;
    double *values;
    double *objectives; /* x'Ax / x'Cx, with earlier components deflated from A */
    double *bounds;     /* no allowed x does better; they may be infinite */
    bool *optimal;      /* proved, to within rounding */
    double ridge;       /* the share of its diagonal that was added to C */
    uint64_t checksum;  /* of pauca_eig's A and C */

    /* From data only. */
    double *explained;     /* PCA: the variance that each vector adds to the span of those before
                            * it; FDA: its Fisher ratio; CCA: the correlation of its two scores */
    double *means;         /* of the variables */
    double *scales;        /* that PCA divided them by; otherwise ones */
    double total_variance; /* in PCA */

    /* From FDA without a sweep: the log-probability of class c, but for a constant, is
     * class_intercepts[c] + sum_j class_weights[c * variables + j] x_j. */
    int64_t classes;
    double *class_weights, *class_intercepts;
} pauca_eigenvectors;

PAUCA_API void pauca_eigenvectors_destroy(pauca_eigenvectors *vectors);

/* A is symmetric. C is positive semidefinite, or NULL for the identity. Each is dense or sparse.
 * Vectors have x'Cx = 1. This function and the three after the next set *vectors, to NULL on
 * failure. */
PAUCA_API pauca_status pauca_eig(pauca_context *ctx, const pauca_matrix *A, const pauca_matrix *C,
                                 const pauca_eig_options *options, pauca_eigenvectors **vectors);

/* Gives a result of pauca_eig the bounds that options->tight_bounds would have. It takes the same
 * arguments, and uses only the result's count, objectives, bounds, optimal and checksum. */
PAUCA_API pauca_status pauca_eig_tighten(pauca_context *ctx, const pauca_matrix *A,
                                         const pauca_matrix *C, const pauca_eig_options *options,
                                         pauca_eigenvectors *vectors);

/* Principal components of unit length. */
PAUCA_API pauca_status pauca_pca(pauca_context *ctx, const pauca_matrix *X,
                                 const pauca_eig_options *options, pauca_eigenvectors **vectors);

/* Fisher's discriminants, and a classifier on their scores. Each row has a label from 0 to
 * classes - 1, and each of those is in use. */
PAUCA_API pauca_status pauca_fda(pauca_context *ctx, const pauca_matrix *X, const int64_t *labels,
                                 int64_t classes, const pauca_eig_options *options,
                                 pauca_eigenvectors **vectors);

/* Canonical pairs, whose scores have unit variance. The variables are X's columns, then Y's. */
PAUCA_API pauca_status pauca_cca(pauca_context *ctx, const pauca_matrix *X, const pauca_matrix *Y,
                                 const pauca_eig_options *options, pauca_eigenvectors **vectors);

#ifdef __cplusplus
}
#endif

#endif
