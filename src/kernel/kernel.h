/* The vector kernels. They read any element type, compute in double, and need no alignment. */
#ifndef PAUCA_KERNEL_KERNEL_H
#define PAUCA_KERNEL_KERNEL_H

#include "kernel/csc.h"
#include "kernel/pencils.h"
#include "kernel/tiling.h"

static inline int64_t pc_type_size(pauca_type type)
{
    return type == PAUCA_FLOAT64 ? 8 : (type == PAUCA_FLOAT32 ? 4 : 1);
}

static inline double pc_element(pauca_type type, const void *x, int64_t i)
{
    switch (type) {
    case PAUCA_FLOAT64:
        return ((const double *)x)[i];
    case PAUCA_FLOAT32:
        return ((const float *)x)[i];
    case PAUCA_UINT8:
        return ((const uint8_t *)x)[i];
    default:
        return ((const int8_t *)x)[i];
    }
}

/* The vector with elements root[i] (values[i] - centre). A NULL root stands for ones. */
typedef struct {
    pauca_type type;
    const void *values;
    double centre;
    const double *root;
} pc_column;

/* Vectors that lie anywhere, with centres[k] taken from each element of vector k if not NULL. */
typedef struct {
    pauca_type type;
    int64_t count;
    const void *const *values;
    const double *centres;
} pc_vectors;

/* `combine` is quickest on up to this many, if they are in the cache. */
enum { FEW_VECTORS = 32 };

/* A block of a dense matrix. */
typedef struct {
    pauca_type type;
    bool row_major;
    const void *values;
    int64_t rows, cols, stride;
} pc_block;

/* For each column, with d = x - shift: the sums of w d, w d^2 and v d, and the range of x. */
typedef struct {
    double *sum, *squares, *dot, *low, *high;
} pc_moments;

/* Quantised columns lie in panels. A panel holds, for each four rows in turn, four bytes of each of
 * its columns, so a dot product needs no sum across lanes. */
enum {
    PANEL_COLS = 64,
    PANEL_QUAD_BYTES = 4 * PANEL_COLS,
    QUANTISED_LEVELS = 254, /* even, so that the genotypes 0, 1 and 2 are exact */
    DIGIT_LIMIT = 64,       /* two products of a level and a digit fit in 16 bits */
    DIGIT_BASE = 2 * DIGIT_LIMIT
};

/* The vector with elements unit * values[i] - shift. `total` is their sum, plus half the shift for
 * each element. The values come from round_to_words, which orders and pads them its own way. */
typedef struct {
    const int16_t *values;
    double unit, shift, total;
} pc_words;

enum { WORD_PADDING = 32 };

/* At this norm no element of a vector overflows a word, and no product of two overflows 32 bits. */
#define WORD_NORM 32700.0

/* The sum of the rounded values, and that of their squared errors. */
typedef struct {
    double sum, lost;
} pc_rounding;

/* A panel of words holds, for each two rows in turn, the pair of words of each of its columns, so a
 * product needs no sum across lanes. */
enum { WORD_PANEL_COLS = 32 };

/* Up to WORD_PANEL_COLS columns. Element (i, j) is to be
 * (X_ij - centres[groups[i] * WORD_PANEL_COLS + j]) scale[j] gain[j] root[i]. */
typedef struct {
    pc_block X;
    const double *centres, *scale, *gain; /* each row of them has WORD_PANEL_COLS elements */
    const int64_t *groups;                /* NULL stands for zeros */
    const double *root;                   /* NULL stands for ones */
} pc_panel_source;

/* Vector t has the pair for rows 2 i and 2 i + 1 at words[i * step + t]. */
typedef struct {
    int64_t count, step;
    const uint32_t *words;
} pc_word_pairs;

/* A band holds a few rows of a factor by columns, BAND_ROWS apart. Its height is one of these. */
enum { BAND_ROWS = 32, SHORT_BAND_ROWS = 8 };

/* Reflection c is (a, b, u) at values + c step. It turns a row's entry x in column c into
 * x' = a x + u'w, and the row's `spilled` entries w, a band too, into w - b (x + x') u. */
typedef struct {
    int64_t count;
    const double *values;
    int64_t step, spilled;
    double *spill;
} pc_reflections;

/* As the level falls from `from` to `to`, correlation j is c[j] - (from - level) a[j], and its
 * bound is level * weight[j]. With `positive` there is no lower bound. */
typedef struct {
    int64_t count;
    const double *c, *a, *weight, *barred;
    double from, to, floor;
    bool positive;
} pc_segment;

/* Correlation j is sums[j] / WORD_NORM^2, less x[i] rows[i][j] for each member i. `count` is a
 * multiple of SCREENED_BLOCK, and `room` holds twice as many values. */
typedef struct {
    int64_t count, members;
    const int32_t *sums;
    const float *const *rows;
    const float *x;
    float slack;
    float *room;
} pc_screening;

enum { SCREENED_BLOCK = 64 };

typedef struct pc_kernels {
    const char *name;

    double (*dot)(int64_t n, const pc_column *x, const double *v);
    /* v += a x */
    void (*axpy)(int64_t n, double a, const pc_column *x, double *v);
    /* v = a x */
    void (*scale)(int64_t n, double a, const pc_column *x, double *v);
    /* A NULL w stands for ones. */
    void (*moments)(const pc_block *X, const double *shift, const double *w, const double *v,
                    const pc_moments *out);

    /* out[a * a_step + b * b_step] += sign A_a'B_b */
    void (*cross)(int64_t n, const pc_vectors *A, const double *const *B, int64_t b_count,
                  double sign, double *out, int64_t a_step, int64_t b_step);
    /* out[t * out_step + i] += sum over a of coef[a * t_count + t] (A_a[i] - origin[i]), for each
     * t below t_count. A NULL origin stands for zeros. */
    void (*combine)(int64_t n, const pc_vectors *A, const double *origin, const double *coef,
                    int64_t t_count, double *out, int64_t out_step);

    /* Rounds a x to 16 bits, and pads it with zeros to a multiple of WORD_PADDING. `rounding` may
     * be NULL. */
    void (*round_to_words)(int64_t n, double a, const pc_column *x, int16_t *out,
                           pc_rounding *rounding);
    /* out[a * step + b] += A_a'B_b. The norms of two vectors' values must multiply to under 2^31.
     */
    void (*cross_words)(int64_t n, const pc_words *A, int64_t a_count, const pc_words *B,
                        int64_t b_count, double *out, int64_t step);

    /* Fills a panel, and gives each column's sum of squares. If that is below 2^30, the column's
     * elements and products are in range. */
    void (*round_to_panel)(const pc_panel_source *source, uint32_t *panel, double *squares);
    /* sums[t * step + j] += the product of vector t with the panel's column j */
    void (*cross_panel)(int64_t pairs, const uint32_t *panel, const pc_word_pairs *vectors,
                        int32_t *sums, int64_t step);
    /* out[j] = factor scale[j] sums[j] */
    void (*widen_sums)(int64_t count, const int32_t *sums, double factor, const double *scale,
                       double *out);

    /* Copies `count` columns of the rows, from column `from` on, to a band or back. */
    void (*move_band)(int64_t height, double *const *rows, int64_t from, int64_t count,
                      double *band, bool to_band);
    /* `out` may be `in`, or begin before it. */
    void (*reflect)(int64_t height, const pc_reflections *reflections, const double *in,
                    double *out);

    /* out[t * out_step + j] = sum over i of X[i][j] V[i * width + t]. width is 1, 2, 4 or 8,
     * and V has 8 spare elements at its end. */
    void (*sparse_dots)(const pc_csc *X, const double *V, int64_t width, double *out,
                        int64_t out_step);

    /* The j with the highest |c[j]| - barred[j] above 0, or -1. With `positive` it takes c[j]
     * itself. */
    int64_t (*strongest)(int64_t count, const double *c, const double *barred, bool positive,
                         double *found);
    /* Lists the correlations within the slack of the strongest, rising, and returns their number;
     * or most + 1 if there are more. */
    int64_t (*near_strongest)(const pc_screening *screening, int64_t most, int64_t *found);
    /* Of the correlations that head outwards and end more than floor + barred[j] past their bounds,
     * the first to meet its bound, and the level there. Both are -1 if there is none. */
    int64_t (*first_to_enter)(const pc_segment *segment, double *level);

    /* Rounds (x - low) * inverse_step into panels, and sums each column's squared rounding error.
     */
    void (*quantise)(const pc_block *X, const double *low, const double *inverse_step,
                     uint8_t *panels, double *error);
    /* The products of a panel's columns with DIGIT_BASE * high + low, exactly. */
    void (*panel_dots)(int64_t quads, const uint8_t *panel, const int8_t *high, const int8_t *low,
                       double *out);

    /* Elements first to end - 1 of one signal, with their SUMS totals. */
    void (*map)(const pc_map *job, int64_t signal, int64_t first, int64_t end, double *totals);
    void (*multiply_spectra)(const pc_spectra *job, int64_t first, int64_t end);

    /* For `length` points from `point` on, within one row of the grid. */
    void (*correlate_line)(const pc_correlation *job, int64_t point, int64_t length);
    /* Adds x[i] times a filter to the padded array from out + i. */
    void (*scatter_line)(const pc_stencil *stencil, int64_t filter, const double *x, int64_t length,
                         double *out);
    /* visit_tile of tile_body.h. The stencil's width must be a multiple of 8. */
    bool (*descend_tile)(const pc_tiling *tiling, int64_t index, double *room);

    /* The rest take arrays, and rows `step` apart, that are padded to a multiple of 8. */
    /* Inverts a symmetric M in place, a pivot at a time, and returns how many were positive. If
     * pivot p is not, row p begins with the negated solution of the block before it. */
    int64_t (*invert)(int64_t size, int64_t step, double *M);
    /* out[t][i] = sum over a of coef[a * coef_step + t] rows[a * step + i], for t below count. */
    void (*mix_rows)(const pc_mixture *mixture, int64_t count, double *const *out);
    /* out = M x, for a symmetric M. */
    void (*symmetric_product)(int64_t size, int64_t step, const double *M, const double *x,
                              double *out);
    /* The highest v'Av / v'Cv within each plane. */
    void (*plane_values)(int64_t count, const pc_planes *planes, double *out);
    /* For each candidate, estimates of the gain from adding it and from its best swap, and the
     * member that would leave. The sign of a swap's gain is exact. */
    void (*exchange_gains)(int64_t count, const pc_exchanges *exchanges, double *added,
                           double *swapped, double *leaving);
    /* peaks[b] is the highest x[i], or |x[i]|, with i % PEAK_BUCKETS = b. Returns a level that
     * `wanted` peaks reach, and few more. This one needs no padding. */
    double (*peak_level)(int64_t count, const double *x, bool magnitudes, int64_t wanted,
                         double *peaks);
} pc_kernels;

/* The table in use. */
const pc_kernels *pc_kernel(void);

/* Table 0, 1, ... of those that this processor runs, slowest first; NULL past the last. */
const pc_kernels *pc_supported_kernel(int index);

/* Puts one of those in use, in the whole process. Tables differ only in their rounding. */
void pc_use_kernel(const pc_kernels *table);

static inline double pc_dot(int64_t n, const double *x, const double *y)
{
    return pc_kernel()->dot(n, &(pc_column){PAUCA_FLOAT64, x, 0, NULL}, y);
}

static inline void pc_axpy(int64_t n, double a, const double *x, double *y)
{
    pc_kernel()->axpy(n, a, &(pc_column){PAUCA_FLOAT64, x, 0, NULL}, y);
}

static inline double pc_sum(int64_t n, const double *x)
{
    double sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (int k = 0; k < 4; k++)
            sums[k] += x[i + k];
    for (; i < n; i++)
        sums[0] += x[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static inline double pc_sparse_dot(const pc_csc *X, int64_t j, const double *v)
{
    double even = 0;
    double odd = 0;
    int64_t k = X->starts[j];
    int64_t end = X->starts[j + 1];
    for (; k + 2 <= end; k += 2) {
        even += X->values[k] * v[X->indices[k]];
        odd += X->values[k + 1] * v[X->indices[k + 1]];
    }
    if (k < end)
        even += X->values[k] * v[X->indices[k]];
    return even + odd;
}

#endif
