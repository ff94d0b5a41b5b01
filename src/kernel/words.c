/* Columns rounded to 16-bit integers, whose products take a third or a quarter of double's time. */
#include "kernel/vector.h"

#ifdef PAUCA_NEON
#include <arm_neon.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

typedef int32_t vec_sums __attribute__((vector_size(8 * LANES)));
typedef uint64_t vec_pairs __attribute__((vector_size(8 * LANES)));
typedef int32_t four_sums __attribute__((vector_size(16)));
typedef double four_reals __attribute__((vector_size(32)));

enum { TILE_A = REGISTERS == 32 ? 6 : 2, TILE_B = 4, VECTOR_WORDS = 4 * LANES };

/* Adding this leaves the nearest integer in the low bits, whatever its sign. */
static const double ROUNDER = 0x1.8p52;

typedef struct {
    vec sum, lost;
} lane_rounding;

/* Four vectors make one of words. Their order within it is the same for every column. */
INLINE void round_lanes(pauca_type type, bool measured, double a, pc_column x, int64_t i,
                        int16_t *out, lane_rounding *totals)
{
    vec_pairs packed = {0};
    UNROLLED for (int64_t k = 0; k < 4; k++)
    {
        vec exact = a * column_lanes(type, x, i + k * LANES);
        vec shifted = exact + ROUNDER;
        packed |= ((vec_pairs)shifted & 0xffff) << (16 * k);
        if (measured) {
            vec whole = shifted - ROUNDER;
            totals[k % 2].sum += whole;
            totals[k % 2].lost += (exact - whole) * (exact - whole);
        }
    }
    memcpy(out, &packed, sizeof packed);
}

INLINE void round_of(pauca_type type, bool measured, int64_t n, double a, pc_column x, int16_t *out,
                     pc_rounding *rounding)
{
    lane_rounding totals[2] = {{{0}}};
    int64_t i = 0;
    for (; i + VECTOR_WORDS <= n; i += VECTOR_WORDS)
        round_lanes(type, measured, a, x, i, out + i, totals);
    for (; i < round_up(n, WORD_PADDING); i += VECTOR_WORDS) {
        double rest[VECTOR_WORDS] = {0};
        for (int64_t k = i; k < n; k++)
            rest[k - i] = column_element(type, x, k);
        round_lanes(PAUCA_FLOAT64, measured, a, (pc_column){PAUCA_FLOAT64, rest, 0, NULL}, 0,
                    out + i, totals);
    }
    if (measured)
        *rounding = (pc_rounding){sum_lanes(totals[0].sum + totals[1].sum),
                                  sum_lanes(totals[0].lost + totals[1].lost)};
}

static void round_to_words(int64_t n, double a, const pc_column *x, int16_t *out,
                           pc_rounding *rounding)
{
    if (rounding)
        FOR_TYPE(x->type, round_of, true, n, a, *x, out, rounding);
    else
        FOR_TYPE(x->type, round_of, false, n, a, *x, out, NULL);
}

/* Adds the products of the words of x and y, each pair to its own sum. */
INLINE vec_sums add_products(vec_sums sums, vec_sums x, vec_sums y)
{
#if defined(__AVX512F__)
    return (vec_sums)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)x, (__m512i)y);
#elif defined(__AVX2__)
    return sums + (vec_sums)_mm256_madd_epi16((__m256i)x, (__m256i)y);
#elif defined(PAUCA_NEON)
    int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)x), vget_low_s16((int16x8_t)y));
    return sums + (vec_sums)vpaddq_s32(low, vmull_high_s16((int16x8_t)x, (int16x8_t)y));
#else
    typedef uint32_t bits __attribute__((vector_size(8 * LANES)));
    return sums + (x >> 16) * (y >> 16) +
           ((vec_sums)((bits)x << 16) >> 16) * ((vec_sums)((bits)y << 16) >> 16);
#endif
}

INLINE vec_sums load_words(const int16_t *x)
{
    vec_sums v;
    memcpy(&v, x, sizeof v);
#ifdef X86
    __asm__("" : "+v"(v)); /* or GCC loads it again for each product */
#endif
    return v;
}

/* Each pair of lanes gets the sum of a's pair, and then that of b's. */
INLINE vec_sums pair_up(vec_sums a, vec_sums b)
{
    vec_pairs x = (vec_pairs)a;
    vec_pairs y = (vec_pairs)b;
    return (vec_sums)((x & UINT32_MAX) | y << 32) + (vec_sums)(x >> 32 | (y >> 32) << 32);
}

INLINE vec_sums fold_pairs(vec_sums a, vec_sums b)
{
    return (vec_sums)SHUFFLE((vec_bits)a, (vec_bits)b, EVEN_LANES) +
           (vec_sums)SHUFFLE((vec_bits)a, (vec_bits)b, ODD_LANES);
}

INLINE four_sums sum_four_words(const vec_sums v[TILE_B])
{
    vec_sums all = fold_pairs(pair_up(v[0], v[1]), pair_up(v[2], v[3]));
    UNROLLED for (int width = LANES; width > 2; width /= 2) all = fold_pairs(all, all);
    four_sums sums;
    memcpy(&sums, &all, sizeof sums);
    return sums;
}

/* A tile that passes the end of a list repeats its last vector, to keep the loops fixed. */
INLINE void cross_tile(int64_t n, const pc_words *A, int64_t height, const pc_words *B,
                       int64_t width, double *out, int64_t step)
{
    const int16_t *x[TILE_A];
    const int16_t *y[TILE_B];
    four_reals unit = {0};
    four_reals shift = {0};
    four_reals total = {0};
    vec_sums sums[TILE_A][TILE_B];
    UNROLLED for (int a = 0; a < TILE_A; a++) x[a] = A[min_int(a, height - 1)].values;
    UNROLLED for (int b = 0; b < TILE_B; b++)
    {
        y[b] = B[min_int(b, width - 1)].values;
        UNROLLED for (int a = 0; a < TILE_A; a++) sums[a][b] = (vec_sums){0};
    }
    for (int64_t i = 0; i < n; i += VECTOR_WORDS) {
        vec_sums left[TILE_A];
        UNROLLED for (int a = 0; a < TILE_A; a++) left[a] = load_words(x[a] + i);
        UNROLLED for (int b = 0; b < TILE_B; b++)
        {
            vec_sums right = load_words(y[b] + i);
            UNROLLED for (int a = 0; a < TILE_A; a++) sums[a][b] =
                add_products(sums[a][b], left[a], right);
        }
    }
    UNROLLED for (int b = 0; b < TILE_B; b++)
    {
        const pc_words *right = &B[min_int(b, width - 1)];
        unit[b] = right->unit;
        shift[b] = right->shift;
        total[b] = right->total;
    }
    UNROLLED for (int a = 0; a < TILE_A; a++)
    {
        if (a >= height)
            break;
        four_reals products = __builtin_convertvector(sum_four_words(sums[a]), four_reals);
        products = A[a].unit * unit * products - A[a].shift * total - A[a].total * shift;
        for (int64_t b = 0; b < width; b++)
            out[a * step + b] += products[b];
    }
}

static void cross_words(int64_t n, const pc_words *A, int64_t a_count, const pc_words *B,
                        int64_t b_count, double *out, int64_t step)
{
    for (int64_t b = 0; b < b_count; b += TILE_B) {
        for (int64_t a = 0; a < a_count; a += TILE_A) {
            double *tile = out + a * step + b;
            if (a + TILE_A <= a_count && b + TILE_B <= b_count)
                cross_tile(n, A + a, TILE_A, B + b, TILE_B, tile, step);
            else
                cross_tile(n, A + a, min_int(TILE_A, a_count - a), B + b,
                           min_int(TILE_B, b_count - b), tile, step);
        }
    }
}

/* ---- Panels, for short columns and for few vectors against many ---------------------------- */

enum { VECTOR_PAIRS = 2 * LANES, ROUNDED_ROWS = 8, ROWS_AHEAD = 24 };
typedef uint32_t lane_pairs __attribute__((vector_size(4 * LANES)));

/* ROUNDED_ROWS rows from i and LANES columns from j, with zeros beyond the edges. */
INLINE void fetch_tile(pauca_type type, const pc_block *X, int64_t i, int64_t j, vec *rows)
{
    if (i + ROUNDED_ROWS > X->rows || j + LANES > X->cols) {
        double tile[ROUNDED_ROWS][LANES] = {{0}};
        for (int64_t a = i; a < min_int(i + ROUNDED_ROWS, X->rows); a++)
            for (int64_t b = j; b < min_int(j + LANES, X->cols); b++)
                tile[a - i][b - j] = pc_element(
                    type, X->values, X->row_major ? a * X->stride + b : b * X->stride + a);
        memcpy(rows, tile, sizeof tile);
    } else if (X->row_major) {
        UNROLLED for (int64_t k = 0; k < ROUNDED_ROWS; k++)
        {
            rows[k] = fetch(type, X->values, (i + k) * X->stride + j);
            prefetch(type, X->values, (i + k + ROWS_AHEAD) * X->stride + j);
        }
    } else {
        UNROLLED for (int64_t k = 0; k < ROUNDED_ROWS; k++)
        {
            int64_t at = (j + k % LANES) * X->stride + i + k / LANES * LANES;
            rows[k] = fetch(type, X->values, at);
            prefetch(type, X->values, at + ROWS_AHEAD);
        }
        UNROLLED for (int64_t k = 0; k < ROUNDED_ROWS; k += LANES) transpose(rows + k);
    }
}

INLINE void round_panel_of(pauca_type type, pc_panel_source r, uint32_t *panel, double *squares)
{
    memset(squares, 0, WORD_PANEL_COLS * sizeof *squares);
    for (int64_t i = 0; i < r.X.rows; i += ROUNDED_ROWS) {
        const double *centres[ROUNDED_ROWS];
        double roots[ROUNDED_ROWS];
        for (int64_t k = 0; k < ROUNDED_ROWS; k++) {
            bool exists = i + k < r.X.rows;
            centres[k] = r.centres + (exists && r.groups ? r.groups[i + k] * WORD_PANEL_COLS : 0);
            roots[k] = exists && r.root ? r.root[i + k] : exists;
        }
        for (int64_t j = 0; j < WORD_PANEL_COLS; j += LANES) {
            vec rows[ROUNDED_ROWS];
            fetch_tile(type, &r.X, i, j, rows);
            vec sum = splat(0);
            UNROLLED for (int64_t k = 0; k < ROUNDED_ROWS; k++)
            {
                vec unit = (rows[k] - load(centres[k] + j)) * load(r.scale + j);
                rows[k] = unit * (load(r.gain + j) * roots[k]) + ROUNDER;
                sum += (rows[k] - ROUNDER) * (rows[k] - ROUNDER);
            }
            store(squares + j, load(squares + j) + sum);
            UNROLLED for (int64_t k = 0; k < ROUNDED_ROWS; k += 2)
            {
                vec_pairs both = ((vec_pairs)rows[k] & 0xffff) | (vec_pairs)rows[k + 1] << 16;
                lane_pairs words = __builtin_convertvector(both, lane_pairs);
                if (i + k < r.X.rows)
                    memcpy(panel + (i + k) / 2 * WORD_PANEL_COLS + j, &words, sizeof words);
            }
        }
    }
}

static void round_to_panel(const pc_panel_source *source, uint32_t *panel, double *squares)
{
    FOR_TYPE(source->X.type, round_panel_of, *source, panel, squares);
}

enum { MOST_TILE_VECTORS = LANES == 8 ? 2 : 4, TALLEST_TILE = REGISTERS == 32 ? 8 : 4 };

/* The next piece of the panels is fetched evenly, over all the work on this one. */
typedef struct {
    int64_t offset, stride;
} lookahead;

INLINE void dot_band(int height, int width, int64_t pairs, const uint32_t *panel,
                     const uint32_t *words, int64_t word_step, int32_t *sums, int64_t step,
                     lookahead *ahead)
{
    for (int64_t j = 0; j < WORD_PANEL_COLS; j += (int64_t)width * VECTOR_PAIRS) {
        vec_sums tile[TALLEST_TILE][MOST_TILE_VECTORS];
        UNROLLED for (int t = 0; t < height; t++)
        {
            UNROLLED for (int64_t v = 0; v < width; v++)
                memcpy(&tile[t][v], sums + t * step + j + v * VECTOR_PAIRS, sizeof(vec_sums));
        }
        for (int64_t i = 0; i < pairs; i++) {
            prefetch(PAUCA_UINT8, panel, ahead->offset);
            if (height <= 2 && width * VECTOR_PAIRS == WORD_PANEL_COLS)
                prefetch(PAUCA_UINT8, panel, ahead->offset + 64);
            ahead->offset += ahead->stride;
            vec_sums x[MOST_TILE_VECTORS];
            UNROLLED for (int64_t v = 0; v < width; v++)
                memcpy(&x[v], panel + i * WORD_PANEL_COLS + j + v * VECTOR_PAIRS, sizeof(vec_sums));
            UNROLLED for (int t = 0; t < height; t++)
            {
                vec_sums word = (int32_t)words[i * word_step + t] + (vec_sums){0};
                UNROLLED for (int v = 0; v < width; v++) tile[t][v] =
                    add_products(tile[t][v], x[v], word);
            }
        }
        UNROLLED for (int t = 0; t < height; t++)
        {
            UNROLLED for (int64_t v = 0; v < width; v++)
                memcpy(sums + t * step + j + v * VECTOR_PAIRS, &tile[t][v], sizeof(vec_sums));
        }
    }
}

static void cross_panel(int64_t pairs, const uint32_t *panel, const pc_word_pairs *vectors,
                        int32_t *sums, int64_t step)
{
    pc_word_pairs v = *vectors;
    int64_t rest = v.count % TALLEST_TILE;
    int64_t tiles = v.count / TALLEST_TILE * (WORD_PANEL_COLS / (2 * VECTOR_PAIRS)) +
                    divide_up(rest, 2) * (WORD_PANEL_COLS / (MOST_TILE_VECTORS * VECTOR_PAIRS));
    int64_t pair_bytes = WORD_PANEL_COLS * sizeof *panel;
    lookahead ahead = {pairs * pair_bytes, divide_up(pair_bytes, tiles)};
    int64_t t = 0;
    for (; t + TALLEST_TILE <= v.count; t += TALLEST_TILE)
        dot_band(TALLEST_TILE, 2, pairs, panel, v.words + t, v.step, sums + t * step, step, &ahead);
    for (; t + 2 <= v.count; t += 2)
        dot_band(2, MOST_TILE_VECTORS, pairs, panel, v.words + t, v.step, sums + t * step, step,
                 &ahead);
    if (t < v.count)
        dot_band(1, MOST_TILE_VECTORS, pairs, panel, v.words + t, v.step, sums + t * step, step,
                 &ahead);
}

static void widen_sums(int64_t count, const int32_t *restrict sums, double factor,
                       const double *restrict scale, double *restrict out)
{
    for (int64_t j = 0; j < count; j++)
        out[j] = factor * scale[j] * sums[j];
}

void FOR_ISA(pc_add_words)(pc_kernels *table)
{
    table->round_to_words = round_to_words;
    table->cross_words = cross_words;
    table->round_to_panel = round_to_panel;
    table->cross_panel = cross_panel;
    table->widen_sums = widen_sums;
}
