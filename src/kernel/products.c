/* Matrix products on lists of vectors. Unlike BLAS they take scattered columns of any type and
 * centre them as they go, so nothing is gathered or packed first. */
#include "kernel/vector.h"

/* A tile of sums stays in registers, with room left for its operands. */
enum { TILE_A = REGISTERS == 32 ? 6 : 3, TILE_B = 4, COMBINED = 8 };

typedef struct {
    const void *values[COMBINED];
    double centres[COMBINED];
    int64_t count;
} group;

/* Vectors first to first + size - 1. A short group repeats its last, to keep the loops fixed. */
INLINE group group_at(const pc_vectors *A, int64_t first, int64_t size)
{
    group g;
    g.count = min_int(size, A->count - first);
    UNROLLED for (int64_t a = 0; a < size; a++)
    {
        int64_t k = first + min_int(a, g.count - 1);
        g.values[a] = A->values[k];
        g.centres[a] = A->centres ? A->centres[k] : 0;
    }
    return g;
}

typedef struct {
    int64_t n;
    double sign;
    int64_t a_step, b_step;
} cross_shape;

INLINE void cross_lanes(pauca_type type, bool centred, int width, const group *A,
                        const double *const *B, int64_t i, int64_t lanes, vec sums[][TILE_B])
{
    vec x[TILE_A];
    UNROLLED for (int a = 0; a < TILE_A; a++)
    {
        x[a] = fetch(type, A->values[a], i);
        if (centred)
            x[a] -= A->centres[a];
    }
    UNROLLED for (int b = 0; b < width; b++)
    {
        vec y = lanes == LANES ? load(B[b] + i) : last_lanes(load(B[b] + i), lanes);
        UNROLLED for (int a = 0; a < TILE_A; a++) sums[a][b] += x[a] * y;
    }
}

INLINE void cross_tile(pauca_type type, bool centred, int width, cross_shape shape, const group *A,
                       const double *const *B, double *out)
{
    vec sums[TILE_A][TILE_B];
    UNROLLED for (int a = 0; a < TILE_A; a++)
    {
        UNROLLED for (int b = 0; b < TILE_B; b++) sums[a][b] = splat(0);
    }
    int64_t i = 0;
    for (; i + LANES <= shape.n; i += LANES)
        cross_lanes(type, centred, width, A, B, i, LANES, sums);
    if (i < shape.n)
        cross_lanes(type, centred, width, A, B, shape.n - LANES, shape.n % LANES, sums);
    UNROLLED for (int a = 0; a < TILE_A; a++)
    {
        double totals[TILE_B];
        if (width == 1)
            totals[0] = sum_lanes(sums[a][0]);
        else
            sum_four(sums[a], totals);
        if (a < A->count) {
            UNROLLED for (int b = 0; b < width; b++) out[a * shape.a_step + b * shape.b_step] +=
                shape.sign * totals[b];
        }
    }
}

INLINE void cross_of(pauca_type type, bool centred, cross_shape shape, const pc_vectors *A,
                     const double *const *B, int64_t b_count, double *out)
{
    for (int64_t a = 0; a < A->count; a += TILE_A) {
        group g = group_at(A, a, TILE_A);
        double *row = out + a * shape.a_step;
        int64_t b = 0;
        for (; b + TILE_B <= b_count; b += TILE_B)
            cross_tile(type, centred, TILE_B, shape, &g, B + b, row + b * shape.b_step);
        if (b + 2 <= b_count) {
            cross_tile(type, centred, 2, shape, &g, B + b, row + b * shape.b_step);
            b += 2;
        }
        if (b < b_count)
            cross_tile(type, centred, 1, shape, &g, B + b, row + b * shape.b_step);
    }
}

static void cross_short(cross_shape shape, const pc_vectors *A, const double *const *B,
                        int64_t b_count, double *out)
{
    for (int64_t a = 0; a < A->count && shape.n > 0; a++) {
        double centre = A->centres ? A->centres[a] : 0;
        for (int64_t b = 0; b < b_count; b++) {
            double sum = 0;
            for (int64_t i = 0; i < shape.n; i++)
                sum += (pc_element(A->type, A->values[a], i) - centre) * B[b][i];
            out[a * shape.a_step + b * shape.b_step] += shape.sign * sum;
        }
    }
}

static void cross(int64_t n, const pc_vectors *A, const double *const *B, int64_t b_count,
                  double sign, double *out, int64_t a_step, int64_t b_step)
{
    cross_shape shape = {n, sign, a_step, b_step};
    if (n < LANES)
        cross_short(shape, A, B, b_count, out);
    else if (A->type == PAUCA_FLOAT64 && !A->centres)
        cross_of(PAUCA_FLOAT64, false, shape, A, B, b_count, out);
    else
        FOR_TYPE(A->type, cross_of, true, shape, A, B, b_count, out);
}

/* weights[t] holds the group's coefficients for output t. */
INLINE void combine_group(pauca_type type, int64_t n, const group *A, const group *next,
                          const double *origin, double (*restrict weights)[COMBINED],
                          int64_t t_count, double *restrict out, int64_t out_step)
{
    int64_t i = 0;
    for (; i + LANES <= n; i += LANES) {
        vec x[COMBINED];
        UNROLLED for (int a = 0; a < COMBINED; a++)
        {
            x[a] = fetch(type, A->values[a], i) - A->centres[a];
            if (origin)
                x[a] -= load(origin + i);
            if (next)
                prefetch(type, next->values[a], i);
        }
        for (int64_t t = 0; t < t_count; t++) {
            vec even = load(out + t * out_step + i);
            vec odd = splat(0);
            UNROLLED for (int a = 0; a < COMBINED; a += 2)
            {
                even += weights[t][a] * x[a];
                odd += weights[t][a + 1] * x[a + 1];
            }
            store(out + t * out_step + i, even + odd);
        }
    }
    for (; i < n; i++) {
        for (int64_t t = 0; t < t_count; t++) {
            double sum = 0;
            for (int64_t a = 0; a < A->count; a++)
                sum += weights[t][a] * (pc_element(type, A->values[a], i) - A->centres[a] -
                                        (origin ? origin[i] : 0));
            out[t * out_step + i] += sum;
        }
    }
}

INLINE void combine_of(pauca_type type, int64_t n, const pc_vectors *A, const double *origin,
                       const double *coef, int64_t t_count, double *out, int64_t out_step)
{
    enum { OUTPUTS = 16 };
    for (int64_t first = 0; first < t_count; first += OUTPUTS) {
        int64_t outputs = min_int(OUTPUTS, t_count - first);
        for (int64_t a = 0; a < A->count; a += COMBINED) {
            group g = group_at(A, a, COMBINED);
            bool more = a + COMBINED < A->count;
            group following = more ? group_at(A, a + COMBINED, COMBINED) : g;
            const group *next = more ? &following : NULL;
            double weights[OUTPUTS][COMBINED];
            for (int64_t t = 0; t < outputs; t++)
                for (int64_t k = 0; k < COMBINED; k++)
                    weights[t][k] = k < g.count ? coef[(a + k) * t_count + first + t] : 0;
            if (t_count == 1)
                combine_group(type, n, &g, next, origin, weights, 1, out, 0);
            else
                combine_group(type, n, &g, next, origin, weights, outputs, out + first * out_step,
                              out_step);
        }
    }
}

INLINE void accumulate_lanes(int width, int64_t i, const pc_vectors *A, const double *coef,
                             double *out)
{
    vec sums[COMBINED];
    UNROLLED for (int64_t k = 0; k < width; k++) sums[k] = load(out + i + k * LANES);
    for (int64_t a = 0; a < A->count; a++) {
        const double *x = (const double *)A->values[a] + i;
        UNROLLED for (int64_t k = 0; k < width; k++) sums[k] += coef[a] * load(x + k * LANES);
    }
    UNROLLED for (int64_t k = 0; k < width; k++) store(out + i + k * LANES, sums[k]);
}

/* A few plain vectors into one, as at each step of a pursuit: the sums stay in registers. */
static void accumulate(int64_t n, const pc_vectors *A, const double *coef, double *out)
{
    int64_t i = 0;
    for (; i + COMBINED * LANES <= n; i += COMBINED * LANES)
        accumulate_lanes(COMBINED, i, A, coef, out);
    for (; i + LANES <= n; i += LANES)
        accumulate_lanes(1, i, A, coef, out);
    for (; i < n; i++) {
        double sum = out[i];
        for (int64_t a = 0; a < A->count; a++)
            sum += coef[a] * ((const double *)A->values[a])[i];
        out[i] = sum;
    }
}

static void combine(int64_t n, const pc_vectors *A, const double *origin, const double *coef,
                    int64_t t_count, double *out, int64_t out_step)
{
    if (t_count == 1 && A->count <= FEW_VECTORS && A->type == PAUCA_FLOAT64 && !A->centres &&
        !origin)
        accumulate(n, A, coef, out);
    else
        FOR_TYPE(A->type, combine_of, n, A, origin, coef, t_count, out, out_step);
}

INLINE void sparse_dots_of(int64_t width, const pc_csc *X, const double *restrict V,
                           double *restrict out, int64_t out_step)
{
    pc_csc x = *X;
    for (int64_t j = 0; j < x.cols; j++) {
        vec sums[8 / LANES] = {{0}};
        for (int64_t k = x.starts[j]; k < x.starts[j + 1]; k++) {
            UNROLLED for (int64_t t = 0; t < width; t += LANES) sums[t / LANES] +=
                x.values[k] * load(V + x.indices[k] * width + t);
        }
        UNROLLED for (int64_t t = 0; t < width; t++) out[t * out_step + j] =
            sums[t / LANES][t % LANES];
    }
}

static void sparse_dots(const pc_csc *X, const double *V, int64_t width, double *out,
                        int64_t out_step)
{
    if (width == 8) {
        sparse_dots_of(8, X, V, out, out_step);
    } else if (width == 4) {
        sparse_dots_of(4, X, V, out, out_step);
    } else if (width == 2) {
        sparse_dots_of(2, X, V, out, out_step);
    } else {
        for (int64_t j = 0; j < X->cols; j++)
            out[j] = pc_sparse_dot(X, j, V);
    }
}

void FOR_ISA(pc_add_products)(pc_kernels *table)
{
    table->cross = cross;
    table->combine = combine;
    table->sparse_dots = sparse_dots;
}
