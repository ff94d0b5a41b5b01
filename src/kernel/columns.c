/* Kernels that read each element of X once. */
#include <math.h>

#include "kernel/vector.h"

INLINE double dot_of(pauca_type type, int64_t n, pc_column x, const double *v)
{
    if (n < LANES) {
        double sum = 0;
        for (int64_t i = 0; i < n; i++)
            sum += column_element(type, x, i) * v[i];
        return sum;
    }
    vec sums[4] = {{0}};
    int64_t i = 0;
    for (; i + 4 * LANES <= n; i += 4 * LANES) {
        UNROLLED for (int64_t k = 0; k < 4; k++) sums[k] +=
            column_lanes(type, x, i + k * LANES) * load(v + i + k * LANES);
    }
    for (; i + LANES <= n; i += LANES)
        sums[0] += column_lanes(type, x, i) * load(v + i);
    sums[1] += last_lanes(column_lanes(type, x, n - LANES) * load(v + n - LANES), n - i);
    return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double dot(int64_t n, const pc_column *x, const double *v)
{
    return FOR_TYPE(x->type, dot_of, n, *x, v);
}

INLINE void update_of(pauca_type type, bool add, int64_t n, double a, pc_column x, double *v)
{
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        vec term = a * column_lanes(type, x, i);
        store(v + i, add ? load(v + i) + term : term);
    }
    for (; i < n; i++) {
        double term = a * column_element(type, x, i);
        v[i] = add ? v[i] + term : term;
    }
}

static void axpy(int64_t n, double a, const pc_column *x, double *v)
{
    FOR_TYPE(x->type, update_of, true, n, a, *x, v);
}

static void scale(int64_t n, double a, const pc_column *x, double *v)
{
    FOR_TYPE(x->type, update_of, false, n, a, *x, v);
}

typedef struct {
    vec sum, squares, dot, low, high;
} lane_moments;

INLINE void add_lanes(lane_moments *m, vec x, vec shift, vec w, vec v)
{
    vec d = x - shift;
    vec weighted = w * d;
    m->sum += weighted;
    m->squares += weighted * d;
    m->dot += v * d;
    m->low = lesser(m->low, x);
    m->high = greater(m->high, x);
}

INLINE void add_element(const pc_moments *m, int64_t j, double x, double shift, double w, double v)
{
    double d = x - shift;
    m->sum[j] += w * d;
    m->squares[j] += w * d * d;
    m->dot[j] += v * d;
    m->low[j] = min_real(m->low[j], x);
    m->high[j] = max_real(m->high[j], x);
}

INLINE void moments_down(pauca_type type, const pc_block *X, const double *shift, const double *w,
                         const double *v, const pc_moments *out)
{
    int64_t n = X->rows;
    for (int64_t j = 0; j < X->cols; j++) {
        const void *x = advance(type, X->values, j * X->stride);
        lane_moments m[2] = {{.low = splat(INFINITY), .high = splat(-INFINITY)}};
        m[1] = m[0];
        int64_t i = 0;
        for (; i + 2 * LANES <= n; i += 2 * LANES) {
            UNROLLED for (int64_t k = 0; k < 2; k++)
            {
                int64_t at = i + k * LANES;
                add_lanes(&m[k], fetch(type, x, at), splat(shift[j]), w ? load(w + at) : splat(1),
                          load(v + at));
            }
        }
        out->sum[j] = sum_lanes(m[0].sum + m[1].sum);
        out->squares[j] = sum_lanes(m[0].squares + m[1].squares);
        out->dot[j] = sum_lanes(m[0].dot + m[1].dot);
        vec low = lesser(m[0].low, m[1].low);
        vec high = greater(m[0].high, m[1].high);
        for (int width = LANES; width > 1; width /= 2) {
            low = lesser(SHUFFLE(low, low, EVEN_LANES), SHUFFLE(low, low, ODD_LANES));
            high = greater(SHUFFLE(high, high, EVEN_LANES), SHUFFLE(high, high, ODD_LANES));
        }
        out->low[j] = low[0];
        out->high[j] = high[0];
        for (; i < n; i++)
            add_element(out, j, pc_element(type, x, i), shift[j], w ? w[i] : 1, v[i]);
    }
}

INLINE void moments_across(pauca_type type, const pc_block *X, const double *shift, const double *w,
                           const double *v, const pc_moments *out)
{
    enum { ROWS = 8 };
    pc_moments o = *out;
    int64_t cols = X->cols;
    int64_t stride = X->stride;
    for (int64_t j = 0; j < cols; j++) {
        o.sum[j] = o.squares[j] = o.dot[j] = 0;
        o.low[j] = INFINITY;
        o.high[j] = -INFINITY;
    }
    for (int64_t first = 0; first < X->rows; first += ROWS) {
        int64_t end = min_int(first + ROWS, X->rows);
        const void *x = X->values;
        int64_t j = 0;
        for (; j + LANES <= cols; j += LANES) {
            lane_moments m = {.low = load(o.low + j), .high = load(o.high + j)};
            for (int64_t i = first; i < end; i++) {
                prefetch(type, x, (i + ROWS) * stride + j);
                add_lanes(&m, fetch(type, x, i * stride + j), load(shift + j), splat(w ? w[i] : 1),
                          splat(v[i]));
            }
            store(o.sum + j, load(o.sum + j) + m.sum);
            store(o.squares + j, load(o.squares + j) + m.squares);
            store(o.dot + j, load(o.dot + j) + m.dot);
            store(o.low + j, m.low);
            store(o.high + j, m.high);
        }
        for (; j < cols; j++)
            for (int64_t i = first; i < end; i++)
                add_element(&o, j, pc_element(type, x, i * stride + j), shift[j], w ? w[i] : 1,
                            v[i]);
    }
}

static void moments(const pc_block *X, const double *shift, const double *w, const double *v,
                    const pc_moments *out)
{
    if (X->row_major)
        FOR_TYPE(X->type, moments_across, X, shift, w, v, out);
    else
        FOR_TYPE(X->type, moments_down, X, shift, w, v, out);
}

void FOR_ISA(pc_add_columns)(pc_kernels *table)
{
    table->dot = dot;
    table->axpy = axpy;
    table->scale = scale;
    table->moments = moments;
}
