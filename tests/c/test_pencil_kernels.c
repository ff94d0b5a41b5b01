/* The kernels of the eigenvector search, in every table that this processor runs, against plain
 * loops in long double. Arrays have exactly their promised padding, so a sanitizer sees overruns.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/kernel.h"
#include "support.h"

typedef long double wide;

static const pc_kernels *kernel;
static long passed, failed;

static void check(const char *what, int64_t n, wide got, wide expected, wide size)
{
    if (got == expected || fabsl(got - expected) <= 1e-13L * size)
        passed++;
    else if (failed++ < 20)
        printf("%s %s, size %ld: %.17Lg, not %.17Lg\n", kernel->name, what, (long)n, got, expected);
}

static int64_t padded(int64_t count)
{
    return (count + 7) / 8 * 8;
}

static double *random_rows(int64_t rows, int64_t width)
{
    double *M = zeros(rows * padded(width), sizeof *M);
    for (int64_t a = 0; a < rows; a++)
        for (int64_t b = 0; b < width; b++)
            M[a * padded(width) + b] = 2 * random_uniform() - 1;
    return M;
}

static double *random_definite(int64_t n)
{
    int64_t step = padded(n);
    double *M = random_rows(n, n);
    for (int64_t a = 0; a < n; a++) {
        M[a * step + a] = 2 + 2 * sqrt((double)n);
        for (int64_t b = 0; b < a; b++)
            M[a * step + b] = M[b * step + a];
    }
    return M;
}

static wide plain_dot(int64_t n, const double *x, const double *y, int64_t y_step)
{
    wide sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += (wide)x[i] * y[i * y_step];
    return sum;
}

/* Pivot `bad` is negative, unless it is n. */
static void test_inversion(int64_t n, int64_t bad)
{
    int64_t step = padded(n);
    double *M = random_definite(n);
    double *inverse = zeros(n * step, sizeof *inverse);
    if (bad < n)
        M[bad * step + bad] = -1;
    memcpy(inverse, M, (size_t)(n * step) * sizeof *M);
    check("positive pivots", n, kernel->invert(n, step, inverse), bad, 0);
    for (int64_t a = 0; bad == n && a < n; a++)
        for (int64_t b = 0; b < step; b++)
            check("inverse", n, plain_dot(n, M + a * step, inverse + b, step), a == b, 1);
    for (int64_t a = 0; bad < n && a < bad; a++)
        check("witness", n, plain_dot(bad, M + a * step, inverse + bad * step, 1),
              -M[a * step + bad], 1);
    free(M);
    free(inverse);
}

static void test_products(int64_t n, int64_t count)
{
    int64_t step = padded(n);
    double *M = random_definite(n);
    double *coef = random_rows(n, count);
    double *x = random_rows(1, n);
    double *out = random_rows(count, n);
    double **rows = zeros(count, sizeof *rows);
    kernel->symmetric_product(n, step, M, x, out);
    for (int64_t a = 0; a < n; a++)
        check("symmetric_product", n, out[a], plain_dot(n, M + a * step, x, 1), n);
    for (int64_t t = 0; t < count; t++)
        rows[t] = out + t * step;
    kernel->mix_rows(&(pc_mixture){n, step, step, padded(count), M, coef}, count, rows);
    for (int64_t t = 0; t < count; t++)
        for (int64_t i = 0; i < n; i++)
            check("mix_rows", n, rows[t][i], plain_dot(n, M + i * step, coef + t, padded(count)),
                  n);
    free(M);
    free(coef);
    free(x);
    free(out);
    free((void *)rows);
}

/* The higher root of det(A - value C) = 0 in the plane, or the better end of its allowed arc. */
static wide plane_value(wide a, wide b, wide h, const pc_planes *p)
{
    wide square = p->vCv - h * h;
    wide half = (a * p->vCv + p->vAv - 2 * b * h) / 2;
    wide value = (half + sqrtl(half * half - square * (a * p->vAv - b * b))) / square;
    return p->positive && b < value * h ? fmaxl(a, (wide)p->vAv / p->vCv) : value;
}

static void test_planes(int64_t n, bool has_c, bool positive)
{
    int64_t step = padded(n);
    double *v = random_rows(5, n);
    double *out = random_rows(1, n);
    pc_planes p = {v,   v + step, has_c ? v + 2 * step : NULL, v + 3 * step, v + 4 * step, 0.3, 0.7,
                   2.5, positive};
    kernel->plane_values(n, &p, out);
    for (int64_t i = 0; i < n; i++) {
        wide h = has_c ? p.Cx[i] - p.weight * p.C_row[i] : 0;
        check("plane_values", n, out[i],
              plane_value(p.diagonal[i], p.Ax[i] - p.weight * p.A_row[i], h, &p), 10);
    }
    free(v);
    free(out);
}

static void check_exchange(int64_t n, const pc_exchanges *e, int64_t i, const double *out)
{
    wide slope = plain_dot(e->members, e->x, e->M + i, e->step);
    wide pivot = e->M_diagonal[i];
    for (int64_t j = 0; j < e->members; j++)
        pivot -= (wide)e->M[j * e->step + i] * e->W[j * e->step + i];
    wide best = -INFINITY;
    int64_t leaving = -1;
    for (int64_t j = 0; j < e->members; j++) {
        wide w = e->W[j * e->step + i];
        wide P = e->P_diagonal[j];
        /* What the candidate adds once member j has left, less what leaving costs. */
        wide gain =
            powl(slope - e->x[j] * w / P, 2) / (pivot + w * w / P) - (wide)e->x[j] * e->x[j] / P;
        if (e->barred[j] == 0 && gain > best) {
            best = gain;
            leaving = j;
        }
    }
    check("added", n, out[i], slope * slope / pivot, 10);
    check("swapped", n, out[e->step + i], best, 10);
    check("leaving", n, out[2 * e->step + i], leaving, 0);
}

static void test_exchanges(int64_t n, int64_t members)
{
    double *M = random_rows(2 * members + 1, n);
    double *x = random_rows(3, members);
    double *out = random_rows(3, n);
    int64_t step = padded(n);
    double *P = x + padded(members);
    double *barred = P + padded(members);
    double *diagonal = M + 2 * members * step;
    for (int64_t j = 0; j < members; j++) {
        P[j] += 2;
        barred[j] = barred[j] < 0.5 ? 0 : INFINITY;
    }
    for (int64_t i = 0; i < n; i++)
        diagonal[i] += 2 + (double)members;
    pc_exchanges e = {members, step, M, M + members * step, x, P, barred, diagonal, 1e-12};
    kernel->exchange_gains(n, &e, out, out + step, out + 2 * step);
    for (int64_t i = 0; i < n; i++)
        check_exchange(n, &e, i, out);
    free(M);
    free(x);
    free(out);
}

static void test_peaks(int64_t n, bool magnitudes, int64_t wanted)
{
    double *x = zeros(n, sizeof *x);
    double peaks[PEAK_BUCKETS];
    for (int64_t i = 0; i < n; i++)
        x[i] = random_normal();
    double level = kernel->peak_level(n, x, magnitudes, wanted, peaks);
    int64_t reaching = 0;
    for (int64_t b = 0; b < PEAK_BUCKETS; b++) {
        double peak = -INFINITY;
        for (int64_t i = b; i < n; i += PEAK_BUCKETS)
            peak = fmax(peak, magnitudes ? fabs(x[i]) : x[i]);
        check("peak", n, peaks[b], peak, 0);
        reaching += peak >= level;
    }
    check("peak_level", n, n < wanted ? level == -INFINITY : reaching >= wanted, true, 0);
    check("peaks beyond those wanted", n, n < wanted || reaching <= wanted + 3, true, 0);
    free(x);
}

/* Whole numbers in two groups of rows, so that rounding and the products are exact. */
static void test_word_panel(int64_t rows, int64_t cols, bool row_major, int64_t count)
{
    enum { WIDTH = WORD_PANEL_COLS };
    int64_t pairs = (rows + 1) / 2;
    float *values = zeros(rows * cols, sizeof *values);
    int64_t *groups = zeros(rows, sizeof *groups);
    double *root = zeros(rows, sizeof *root);
    double *Z = zeros(WIDTH * rows, sizeof *Z);
    uint32_t *panel = zeros(pairs * WIDTH, sizeof *panel);
    double centres[2 * WIDTH] = {0};
    double scale[WIDTH] = {0};
    double gain[WIDTH] = {0};
    for (int64_t i = 0; i < rows; i++) {
        groups[i] = random_below(2);
        root[i] = (double)random_below(3);
        for (int64_t j = 0; j < cols; j++) {
            centres[j] = (double)j;
            centres[WIDTH + j] = -7;
            scale[j] = 0.5;
            gain[j] = (double)(2 + 2 * (j % 3));
            float x = (float)(random_below(1001) - 500);
            values[row_major ? i * cols + j : j * rows + i] = x;
            Z[j * rows + i] = (x - centres[groups[i] * WIDTH + j]) * scale[j] * gain[j] * root[i];
        }
    }
    pc_block X = {PAUCA_FLOAT32, row_major, values, rows, cols, row_major ? cols : rows};
    double squares[WIDTH];
    int32_t sums[WIDTH * WIDTH] = {0};
    kernel->round_to_panel(&(pc_panel_source){X, centres, scale, gain, groups, root}, panel,
                           squares);
    kernel->cross_panel(pairs, panel, &(pc_word_pairs){count, WIDTH, panel}, sums, WIDTH);
    for (int64_t t = 0; t < count; t++) {
        double out[WIDTH];
        kernel->widen_sums(cols, sums + t * WIDTH, 3, gain, out);
        check("round_to_panel", rows, squares[t], plain_dot(rows, Z + t * rows, Z + t * rows, 1),
              0);
        for (int64_t j = 0; j < cols; j++)
            check("cross_panel", rows, out[j],
                  3 * gain[j] * plain_dot(rows, Z + t * rows, Z + j * rows, 1), 0);
    }
    void *arrays[] = {values, groups, root, Z, panel};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        free(arrays[k]);
}

int main(void)
{
    for (int index = 0; (kernel = pc_supported_kernel(index)); index++) {
        printf("testing the %s kernels\n", kernel->name);
        for (int64_t n = 1; n <= 50; n++) {
            test_inversion(n, n);
            test_inversion(n, random_below(n));
            test_products(n, 1 + random_below(20));
            for (int variant = 0; variant < 4; variant++)
                test_planes(n, variant % 2, variant / 2);
            test_exchanges(n, 1 + random_below(12));
            test_word_panel(n, 1 + random_below(32), n % 3 == 0, 1 + random_below(32));
            test_peaks(n * n / 3 + 1, n % 2, 1 + random_below(40));
        }
    }
    printf("%ld passed, %ld failed\n", passed, failed);
    return failed != 0;
}
