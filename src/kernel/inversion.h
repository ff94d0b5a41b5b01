/* The `invert` kernel, for pencils.c. */
#ifndef PAUCA_KERNEL_INVERSION_H
#define PAUCA_KERNEL_INVERSION_H

#include "kernel/vector.h"

INLINE vec lane_numbers(void)
{
    static const double numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load(numbers);
}

INLINE vec masked(vec_bits mask, vec v)
{
    return (vec)(mask & (vec_bits)v);
}

static inline bool eliminate_one(int64_t size, int64_t step, double *M, int64_t p)
{
    double *pivot_row = M + p * step;
    if (!(pivot_row[p] > 0))
        return false;
    double inverse = 1 / pivot_row[p];
    int64_t own = p / LANES * LANES; /* column p holds the multipliers, so its vector goes last */
    for (int64_t j = 0; j < size; j += LANES) {
        if (j == own)
            continue;
        vec scaled = load(pivot_row + j) * inverse;
        for (double *row = M; row < M + size * step; row += step)
            store(row + j, load(row + j) - row[p] * scaled);
        store(pivot_row + j, scaled);
    }
    vec_bits others = lane_numbers() != (double)(p - own);
    vec scaled = choose(others, load(pivot_row + own), splat(1)) * inverse;
    for (double *row = M; row < M + size * step; row += step)
        store(row + own, masked(others, load(row + own)) - row[p] * scaled);
    store(pivot_row + own, scaled);
    return true;
}

/* The steps of LANES pivots within their own block. Each row is as it was in its turn as pivot. */
typedef struct {
    vec rows[LANES], done[LANES];
    double inverses[LANES], multipliers[LANES][LANES];
} pivot_block;

INLINE bool eliminate_within(pivot_block *b, const double *corner, int64_t step)
{
    UNROLLED for (int64_t r = 0; r < LANES; r++) b->done[r] = load(corner + r * step);
    UNROLLED for (int r = 0; r < LANES; r++)
    {
        if (!(b->done[r][r] > 0))
            return false;
        vec_bits others = lane_numbers() != (double)r;
        b->inverses[r] = 1 / b->done[r][r];
        b->rows[r] = choose(others, b->done[r], splat(1)) * b->inverses[r];
        UNROLLED for (int a = 0; a < LANES; a++)
        {
            b->multipliers[a][r] = b->done[a][r];
            b->done[a] =
                a == r ? b->rows[r] : masked(others, b->done[a]) - b->done[a][r] * b->rows[r];
        }
    }
    return true;
}

/* Takes the same steps in `width` vectors of columns from j. Each row has its multipliers at p. */
INLINE void eliminate_across(int width, const pivot_block *b, double *M, int64_t size, int64_t step,
                             int64_t p, int64_t j)
{
    vec scaled[LANES][2];
    UNROLLED for (int64_t v = 0; v < width; v++)
    {
        UNROLLED for (int r = 0; r < LANES; r++)
        {
            vec x = load(M + (p + r) * step + j + v * LANES);
            UNROLLED for (int a = 0; a < r; a++) x -= b->multipliers[r][a] * scaled[a][v];
            scaled[r][v] = x * b->inverses[r];
        }
        UNROLLED for (int r = 0; r < LANES; r++)
        {
            vec x = scaled[r][v];
            UNROLLED for (int a = r + 1; a < LANES; a++) x -= b->multipliers[r][a] * scaled[a][v];
            store(M + (p + r) * step + j + v * LANES, x);
        }
    }
    for (int side = 0; side < 2; side++) {
        const double *end = M + (side ? size : p) * step;
        for (double *row = M + side * (p + LANES) * step; row < end; row += step) {
            vec x[2];
            UNROLLED for (int64_t v = 0; v < width; v++) x[v] = load(row + j + v * LANES);
            UNROLLED for (int r = 0; r < LANES; r++)
            {
                UNROLLED for (int v = 0; v < width; v++) x[v] -= row[p + r] * scaled[r][v];
            }
            UNROLLED for (int64_t v = 0; v < width; v++) store(row + j + v * LANES, x[v]);
        }
    }
}

/* The arithmetic of LANES single steps, with one visit to each entry. It changes nothing unless all
 * the pivots are positive. */
static inline bool eliminate_block(int64_t size, int64_t step, double *M, int64_t p)
{
    pivot_block b;
    if (!eliminate_within(&b, M + p * step + p, step))
        return false;
    vec later[LANES];
    vec so_far[LANES];
    UNROLLED for (int r = 0; r < LANES; r++)
    {
        later[r] = masked(lane_numbers() > (double)r, b.rows[r]);
        so_far[r] = masked(lane_numbers() <= (double)r, b.rows[r]);
    }
    for (double *own = M + p; own < M + size * step; own += step) {
        vec x = load(own);
        UNROLLED for (int r = 0; r + 1 < LANES; r++) x -= x[r] * later[r];
        store(own, x);
    }
    for (int64_t j = 0; j < size; j += LANES) {
        if (j != p && j + LANES != p && j + LANES < size) {
            eliminate_across(2, &b, M, size, step, p, j);
            j += LANES;
        } else if (j != p) {
            eliminate_across(1, &b, M, size, step, p, j);
        }
    }
    for (double *own = M + p; own < M + size * step; own += step) {
        vec x = splat(0);
        UNROLLED for (int r = 0; r < LANES; r++) x -= own[r] * so_far[r];
        store(own, x);
    }
    UNROLLED for (int r = 0; r < LANES; r++) store(M + (p + r) * step + p, b.done[r]);
    return true;
}

/* Gauss-Jordan elimination does six times the arithmetic of a Cholesky factor, but in whole vectors
 * and with no chain of dependent steps, which wins below a hundred rows or so. */
static inline int64_t invert(int64_t size, int64_t step, double *M)
{
    enum { LEAST_BLOCKED = 16 };
    int64_t p = 0;
    while (size >= LEAST_BLOCKED && p + LANES <= size && eliminate_block(size, step, M, p))
        p += LANES;
    while (p < size && eliminate_one(size, step, M, p))
        p++;
    return p;
}

#endif
