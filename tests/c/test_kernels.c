/* Every kernel table that this processor runs, against plain loops in long double, at every tail
 * length. Arrays are allocated to their exact size, so a sanitizer sees any overrun. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/numbers.h"
#include "kernel/kernel.h"
#include "support.h"

typedef long double wide;
enum { MOST = 20 };

static const pc_kernels *kernel;
static pauca_type type;
static long passed, failed;

static void check(const char *what, int64_t n, double got, wide expected, wide size)
{
    if (fabsl(got - expected) <= 2e-15L * size) {
        passed++;
    } else if (failed++ < 20) {
        printf("%s %s, type %d, length %ld: %.17g, not %.17Lg\n", kernel->name, what, (int)type,
               (long)n, got, expected);
    }
}

/* The elements start one past the allocation's, so that they are not aligned. */
static void *random_elements(pauca_type of, int64_t count)
{
    char *array = zeros(count + 1, (size_t)pc_type_size(of));
    for (int64_t i = 1; i <= count; i++)
        put_element(of, array, i, 255.9 * random_uniform() - (of == PAUCA_UINT8 ? 0 : 128));
    return array + pc_type_size(of);
}

static void free_elements(pauca_type of, const void *array)
{
    free((char *)array - pc_type_size(of));
}

static double *random_doubles(int64_t count)
{
    return random_elements(PAUCA_FLOAT64, count);
}

static void test_column(int64_t n, bool weighted)
{
    double *root = random_doubles(n);
    double *v = random_doubles(n);
    double *sum = zeros(n, sizeof *sum);
    double *scaled = zeros(n, sizeof *scaled);
    pc_column x = {type, random_elements(type, n), 3.25, weighted ? root : NULL};
    for (int64_t i = 0; i < n; i++)
        sum[i] = scaled[i] = v[i];
    kernel->axpy(n, -0.7, &x, sum);
    kernel->scale(n, -0.7, &x, scaled);
    wide dot = 0;
    wide size = 0;
    for (int64_t i = 0; i < n; i++) {
        wide element = ((wide)pc_element(type, x.values, i) - x.centre) * (weighted ? root[i] : 1);
        dot += element * v[i];
        size += fabsl(element * v[i]);
        check("axpy", n, sum[i], v[i] - 0.7 * element, fabs(v[i]) + fabsl(element));
        check("scale", n, scaled[i], -0.7 * element, fabsl(element));
    }
    check("dot", n, kernel->dot(n, &x, v), dot, size);
    free_elements(type, x.values);
    free_elements(PAUCA_FLOAT64, root);
    free_elements(PAUCA_FLOAT64, v);
    free(sum);
    free(scaled);
}

static void test_products(int64_t n, int64_t a_count, int64_t b_count, bool centred)
{
    const void *a_values[MOST];
    const double *B[MOST];
    for (int64_t k = 0; k < MOST; k++) {
        a_values[k] = random_elements(type, n);
        B[k] = random_doubles(n);
    }
    double *centres = random_doubles(a_count);
    double *coef = random_doubles(a_count * b_count);
    const double *origin = centred ? B[0] : NULL;
    pc_vectors A = {type, a_count, a_values, centred ? centres : NULL};
    double *crossed = zeros(a_count * b_count, sizeof *crossed);
    double *combined = zeros(n * b_count, sizeof *combined);
    for (int repeat = 0; repeat < 2; repeat++) { /* both must add to their output */
        kernel->cross(n, &A, B, b_count, -1, crossed, 1, a_count);
        kernel->combine(n, &A, origin, coef, b_count, combined, n);
    }
    for (int64_t b = 0; b < b_count; b++) {
        wide dots[MOST] = {0};
        for (int64_t i = 0; i < n; i++) {
            wide sum = 0;
            for (int64_t a = 0; a < a_count; a++) {
                wide x = (wide)pc_element(type, a_values[a], i) - (centred ? centres[a] : 0);
                dots[a] += x * B[b][i];
                sum += coef[a * b_count + b] * (x - (origin ? origin[i] : 0));
            }
            check("combine", n, combined[b * n + i], 2 * sum, 4e4L * a_count);
        }
        for (int64_t a = 0; a < a_count; a++)
            check("cross", n, crossed[b * a_count + a], -2 * dots[a], 4e4L * n);
    }
    for (int64_t k = 0; k < MOST; k++) {
        free_elements(type, a_values[k]);
        free_elements(PAUCA_FLOAT64, B[k]);
    }
    free_elements(PAUCA_FLOAT64, centres);
    free_elements(PAUCA_FLOAT64, coef);
    free(crossed);
    free(combined);
}

static pc_block random_block(int64_t rows, int64_t cols, bool row_major)
{
    int64_t stride = (row_major ? cols : rows) + 1;
    void *values = random_elements(type, stride * (row_major ? rows : cols) - 1);
    return (pc_block){type, row_major, values, rows, cols, stride};
}

static double block_element(const pc_block *X, int64_t i, int64_t j)
{
    return pc_element(X->type, X->values, X->row_major ? i * X->stride + j : j * X->stride + i);
}

static void test_moments(const pc_block *X, bool weighted)
{
    int64_t n = X->rows;
    int64_t p = X->cols;
    double *shift = random_doubles(p);
    double *w = random_doubles(n);
    double *v = random_doubles(n);
    double *out = random_doubles(5 * p);
    kernel->moments(X, shift, weighted ? w : NULL, v,
                    &(pc_moments){out, out + p, out + 2 * p, out + 3 * p, out + 4 * p});
    for (int64_t j = 0; j < p; j++) {
        wide expected[5] = {0, 0, 0, INFINITY, -INFINITY};
        for (int64_t i = 0; i < n; i++) {
            wide x = block_element(X, i, j);
            wide d = x - shift[j];
            expected[0] += (weighted ? w[i] : 1) * d;
            expected[1] += (weighted ? w[i] : 1) * d * d;
            expected[2] += v[i] * d;
            expected[3] = fminl(expected[3], x);
            expected[4] = fmaxl(expected[4], x);
        }
        const wide sizes[5] = {2e4L * n, 5e6L * n, 2e4L * n, 0, 0};
        for (int64_t k = 0; k < 5; k++)
            check("moments", n, out[k * p + j], expected[k], sizes[k]);
    }
    free_elements(PAUCA_FLOAT64, shift);
    free_elements(PAUCA_FLOAT64, w);
    free_elements(PAUCA_FLOAT64, v);
    free_elements(PAUCA_FLOAT64, out);
}

static void test_quantised(const pc_block *X)
{
    int64_t quads = (X->rows + 3) / 4;
    int64_t panel_bytes = quads * PANEL_QUAD_BYTES;
    uint8_t *panels = zeros((X->cols + PANEL_COLS - 1) / PANEL_COLS * panel_bytes, 1);
    int8_t *digits = zeros(8 * quads, 1);
    double *low = zeros(3 * X->cols, sizeof *low);
    double *inverse = low + X->cols;
    double *error = inverse + X->cols;
    for (int64_t j = 0; j < X->cols; j++) {
        low[j] = (type == PAUCA_UINT8 ? 0 : -128) - 0.01 * random_uniform();
        inverse[j] = 0.99 - 0.01 * random_uniform();
    }
    /* The extreme digits are the ones that could saturate. */
    for (int64_t i = 0; i < 8 * quads; i++)
        digits[i] = (int8_t)(i < 4 ? -DIGIT_LIMIT : random_below(DIGIT_BASE + 1) - DIGIT_LIMIT);
    kernel->quantise(X, low, inverse, panels, error);
    double dots[PANEL_COLS];
    for (int64_t j = 0; j < X->cols; j++) {
        if (j % PANEL_COLS == 0)
            kernel->panel_dots(quads, panels + j / PANEL_COLS * panel_bytes, digits,
                               digits + 4 * quads, dots);
        wide dot = 0;
        wide squares = 0;
        for (int64_t i = 0; i < X->rows; i++) {
            wide level = ((wide)block_element(X, i, j) - low[j]) * inverse[j];
            dot += roundl(level) * (DIGIT_BASE * digits[i] + digits[4 * quads + i]);
            squares += (level - roundl(level)) * (level - roundl(level));
        }
        check("panel_dots", X->rows, dots[j % PANEL_COLS], dot, 0);
        check("quantise", X->rows, error[j], squares, 100.0L * X->rows);
    }
    free(panels);
    free(digits);
    free(low);
}

static void test_sparse(int64_t width)
{
    enum { ROWS = 30, COLS = 12 };
    int64_t starts[COLS + 1] = {0};
    int32_t indices[COLS * COLS];
    for (int64_t j = 0; j < COLS; j++) {
        starts[j + 1] = starts[j] + j;
        for (int64_t k = starts[j]; k < starts[j + 1]; k++)
            indices[k] = (int32_t)random_below(ROWS);
    }
    double *values = random_doubles(starts[COLS]);
    double *V = random_doubles(ROWS * width + 8);
    double *out = random_doubles(COLS * width);
    kernel->sparse_dots(&(pc_csc){ROWS, COLS, starts, indices, values}, V, width, out, COLS);
    for (int64_t t = 0; t < width; t++) {
        for (int64_t j = 0; j < COLS; j++) {
            wide dot = 0;
            for (int64_t k = starts[j]; k < starts[j + 1]; k++)
                dot += (wide)values[k] * V[indices[k] * width + t];
            check("sparse_dots", j, out[t * COLS + j], dot, 1e4L * j);
        }
    }
    free_elements(PAUCA_FLOAT64, values);
    free_elements(PAUCA_FLOAT64, V);
    free_elements(PAUCA_FLOAT64, out);
}

static void test_reflections(int64_t height, int64_t count, int64_t spilled)
{
    enum { FROM = 3, STEP = MOST + 2 };
    double *rows[BAND_ROWS];
    wide expected[BAND_ROWS][MOST];
    wide left[BAND_ROWS][MOST];
    double *values = random_doubles(count * STEP);
    double *spill = random_doubles(spilled * BAND_ROWS);
    double *band = zeros(count * BAND_ROWS, sizeof *band);
    for (int64_t k = 0; k < count * STEP; k++)
        values[k] /= 512;
    for (int64_t r = 0; r < height; r++) {
        rows[r] = random_doubles(FROM + count);
        for (int64_t j = 0; j < spilled; j++)
            left[r][j] = spill[j * BAND_ROWS + r];
        for (int64_t c = 0; c < count; c++) {
            const double *own = values + c * STEP;
            expected[r][c] = (wide)own[0] * rows[r][FROM + c];
            for (int64_t j = 0; j < spilled; j++)
                expected[r][c] += own[j + 2] * left[r][j];
            for (int64_t j = 0; j < spilled; j++)
                left[r][j] -= own[1] * (rows[r][FROM + c] + expected[r][c]) * own[j + 2];
        }
    }
    kernel->move_band(height, rows, FROM, count, band, true);
    kernel->reflect(height, &(pc_reflections){count, values, STEP, spilled, spill}, band, band);
    kernel->move_band(height, rows, FROM, count, band, false);
    for (int64_t r = 0; r < height; r++) {
        for (int64_t c = 0; c < count; c++)
            check("reflect", count, rows[r][FROM + c], expected[r][c], 500);
        for (int64_t j = 0; j < spilled; j++)
            check("spill", count, spill[j * BAND_ROWS + r], left[r][j], 500);
        free_elements(PAUCA_FLOAT64, rows[r]);
    }
    free_elements(PAUCA_FLOAT64, values);
    free_elements(PAUCA_FLOAT64, spill);
    free(band);
}

static void test_words(int64_t n, int64_t a_count, int64_t b_count, bool weighted)
{
    enum { LONGEST = 150 };
    static wide elements[2 * MOST][LONGEST];
    pc_words words[2 * MOST];
    double *root = random_doubles(n);
    double a = weighted ? 0.0517 : 7.31;
    for (int64_t k = 0; k < a_count + b_count; k++) {
        pc_column x = {type, random_elements(type, n), 3.25, weighted ? root : NULL};
        int16_t *values = zeros(round_up(n, WORD_PADDING), sizeof *values);
        pc_rounding rounding;
        kernel->round_to_words(n, a, &x, values, k % 2 ? &rounding : NULL);
        words[k] = (pc_words){values, 0.5 + random_uniform(), random_normal(), 0};
        wide sum = 0;
        wide lost = 0;
        for (int64_t i = 0; i < n; i++) {
            wide exact =
                a * ((wide)pc_element(type, x.values, i) - x.centre) * (weighted ? root[i] : 1);
            sum += rintl(exact);
            lost += (exact - rintl(exact)) * (exact - rintl(exact));
            elements[k][i] = words[k].unit * rintl(exact) - words[k].shift;
        }
        words[k].total = (double)(words[k].unit * sum - 0.5L * n * words[k].shift);
        if (k % 2) {
            check("rounded sum", n, rounding.sum, sum, 0);
            check("rounding error", n, rounding.lost, lost, 2e3L * n);
        }
        free_elements(type, x.values);
    }
    double *out = zeros(a_count * b_count, sizeof *out);
    for (int repeat = 0; repeat < 2; repeat++)
        kernel->cross_words(n, words, a_count, words + a_count, b_count, out, b_count);
    for (int64_t k = 0; k < a_count * b_count; k++) {
        wide dot = 0;
        for (int64_t i = 0; i < n; i++)
            dot += elements[k / b_count][i] * elements[a_count + k % b_count][i];
        check("cross_words", n, out[k], 2 * dot, 4e6L * n);
    }
    for (int64_t k = 0; k < a_count + b_count; k++)
        free((void *)words[k].values);
    free_elements(PAUCA_FLOAT64, root);
    free(out);
}

/* Small whole numbers make the arithmetic exact, and ties common. */
static void test_searches(int64_t n, bool positive)
{
    double *c = zeros(4 * n, sizeof *c);
    double *a = c + n;
    double *weight = a + n;
    double *barred = weight + n;
    pc_segment segment = {n, c, a, weight, barred, 16, 2, 0.5, positive};
    int64_t strongest = -1;
    int64_t first = -1;
    double strength = 0;
    double level = -1;
    for (int64_t j = 0; j < n; j++) {
        c[j] = (double)random_below(31) - 15;
        a[j] = (double)random_below(5) - 2;
        weight[j] = (double)random_below(2) + 1;
        barred[j] = random_below(4) ? 0 : 1e300;
        for (int sign = 1; barred[j] == 0 && sign >= (positive ? 1 : -1); sign -= 2) {
            double excess = sign * (c[j] - 14 * a[j]) - 2 * weight[j];
            if (sign * c[j] > strength) {
                strength = sign * c[j];
                strongest = j;
            }
            if (excess > 0.5 && 2 + excess / (weight[j] - sign * a[j]) > level) {
                level = 2 + excess / (weight[j] - sign * a[j]);
                first = j;
            }
        }
    }
    double found = 0;
    check("strongest", n, (double)kernel->strongest(n, c, barred, positive, &found), strongest, 0);
    check("strength", n, found, strength, 0);
    check("first_to_enter", n, (double)kernel->first_to_enter(&segment, &found), first, 0);
    check("level", n, found, level, 0);
    free(c);
}

static void test_screening(int64_t count, int64_t members)
{
    int32_t *sums = zeros(count, sizeof *sums);
    float *room = zeros(2 * count, sizeof *room);
    wide *c = zeros(count, sizeof *c);
    const float *rows[MOST];
    float x[MOST];
    for (int64_t i = 0; i < members; i++) {
        rows[i] = random_elements(PAUCA_FLOAT32, count);
        x[i] = (float)(random_normal() / 500);
    }
    wide top = 0;
    for (int64_t j = 0; j < count; j++) {
        sums[j] = (int32_t)(2e9 * (random_uniform() - 0.5));
        c[j] = sums[j] / (WORD_NORM * WORD_NORM);
        for (int64_t i = 0; i < members; i++)
            c[j] -= (wide)x[i] * rows[i][j];
        top = fmaxl(top, fabsl(c[j]));
    }
    int64_t found[MOST];
    pc_screening screening = {count, members, sums, rows, x, 0.125F, room};
    int64_t listed = kernel->near_strongest(&screening, MOST, found);
    int64_t near = 0;
    for (int64_t j = 0; j < count && near <= MOST; j++)
        if (fabsl(c[j]) >= top - 0.125 && near++ < min_int(listed, MOST))
            check("near_strongest", count, (double)found[near - 1], j, 0);
    check("near_strongest's count", count, (double)listed, near, 0);
    for (int64_t i = 0; i < members; i++)
        free_elements(PAUCA_FLOAT32, rows[i]);
    free(sums);
    free(room);
    free(c);
}

int main(void)
{
    for (int index = 0; (kernel = pc_supported_kernel(index)); index++) {
        printf("testing the %s kernels\n", kernel->name);
        for (int64_t width = 1; width <= 8; width *= 2)
            test_sparse(width);
        for (int64_t n = 0; n < 300; n++)
            test_searches(n / 2, n % 2);
        for (int64_t members = 0; members < MOST; members++)
            test_screening(SCREENED_BLOCK * (1 + members * members / 4), members);
        for (int64_t k = 2; k < 2 * MOST; k++)
            test_reflections(k % 2 ? BAND_ROWS : SHORT_BAND_ROWS, k / 2, 1 + random_below(MOST));
        for (type = PAUCA_FLOAT64; type <= PAUCA_INT8; type++) {
            for (int64_t k = 0; k < 100; k++) {
                int64_t n = 1 + k / 2;
                bool odd = k % 2;
                test_column(n, odd);
                test_products(n, 1 + random_below(MOST), 1 + random_below(MOST), odd);
                test_products(3 * n, 1 + random_below(MOST), 1, false);
                test_words(1 + 3 * k / 2, 1 + random_below(MOST), 1 + random_below(MOST), odd);
                pc_block X = random_block(n, 1 + random_below(k % 5 ? 20 : 140), odd);
                test_moments(&X, random_below(2));
                test_quantised(&X);
                free_elements(type, X.values);
            }
        }
    }
    printf("%ld passed, %ld failed\n", passed, failed);
    return failed != 0;
}
