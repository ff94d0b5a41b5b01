/* Columns rounded to 16-bit integers, whose products take a third or a quarter of double's time. */
#include "kernel/vector.h"

#ifdef PAUCA_NEON
#include <arm_neon.h>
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

/* Adds the products of the words of x and y, two to each sum. */
INLINE vec_sums add_products(vec_sums sums, vec_sums x, vec_sums y)
{
#if defined(__AVX512F__)
    return (vec_sums)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)x, (__m512i)y);
#elif defined(__AVX2__)
    return sums + (vec_sums)_mm256_madd_epi16((__m256i)x, (__m256i)y);
#elif defined(PAUCA_NEON)
    int32x4_t low =
        vmlal_s16((int32x4_t)sums, vget_low_s16((int16x8_t)x), vget_low_s16((int16x8_t)y));
    return (vec_sums)vmlal_high_s16(low, (int16x8_t)x, (int16x8_t)y);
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
    four_reals unit;
    four_reals shift;
    four_reals total;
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

void FOR_ISA(pc_add_words)(pc_kernels *table)
{
    table->round_to_words = round_to_words;
    table->cross_words = cross_words;
}
