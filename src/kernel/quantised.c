/* Columns rounded to one byte, and their integer dot products. */
#include "kernel/vector.h"

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(PAUCA_NEON)
#include <arm_neon.h>
#endif

enum { WORDS = 2 * LANES };
typedef int32_t vec_words __attribute__((vector_size(4 * WORDS)));
typedef uint32_t lane_words __attribute__((vector_size(4 * LANES)));
typedef uint8_t lane_bytes __attribute__((vector_size(LANES)));

/* Adding this leaves the nearest integer in the low bits. */
static const double ROUNDER = 0x1p52;

INLINE vec_bits round_lanes(vec levels, vec *error)
{
    vec shifted = levels + ROUNDER;
    vec lost = levels - (shifted - ROUNDER);
    *error += lost * lost;
    return (vec_bits)shifted;
}

INLINE uint8_t round_element(double level, double *error)
{
    double rounded = (level + ROUNDER) - ROUNDER;
    *error += (level - rounded) * (level - rounded);
    return (uint8_t)rounded;
}

INLINE uint8_t *word_of(uint8_t *panels, int64_t quads, int64_t quad, int64_t j)
{
    return panels + (j / PANEL_COLS * quads + quad) * PANEL_QUAD_BYTES + j % PANEL_COLS * 4;
}

INLINE double quantise_column(pauca_type type, int64_t n, const void *x, double low,
                              double inverse_step, uint8_t *bytes)
{
    vec errors[2] = {{0}};
    int64_t i = 0;
    for (; i + 2 * LANES <= n; i += 2 * LANES) {
        UNROLLED for (int64_t k = 0; k < 2; k++) {
            vec levels = (fetch(type, x, i + k * LANES) - low) * inverse_step;
            lane_bytes rounded =
                __builtin_convertvector(round_lanes(levels, &errors[k]), lane_bytes);
            memcpy(bytes + i + k * LANES, &rounded, sizeof rounded);
        }
    }
    double error = sum_lanes(errors[0] + errors[1]);
    for (; i < n; i++)
        bytes[i] = round_element((pc_element(type, x, i) - low) * inverse_step, &error);
    for (; i % 4; i++)
        bytes[i] = 0;
    return error;
}

INLINE void quantise_down(pauca_type type, const pc_block *X, const double *low,
                          const double *inverse_step, uint8_t *panels, double *error,
                          uint8_t *scratch)
{
    enum { LINE_COLS = 16 }; /* their words fill a cache line */
    int64_t quads = divide_up(X->rows, 4);
    for (int64_t first = 0; first < X->cols; first += LINE_COLS) {
        int64_t end = min_int(first + LINE_COLS, X->cols);
        for (int64_t j = first; j < end; j++)
            error[j] = quantise_column(type, X->rows, advance(type, X->values, j * X->stride),
                                       low[j], inverse_step[j], scratch + (j - first) * 4 * quads);
        memset(scratch + (end - first) * 4 * quads, 0,
               (size_t)((first + LINE_COLS - end) * 4 * quads));
        for (int64_t quad = 0; quad < quads; quad++) {
            uint8_t *line = word_of(panels, quads, quad, first);
            UNROLLED for (int64_t k = 0; k < LINE_COLS; k++)
                memcpy(line + 4 * k, scratch + 4 * (k * quads + quad), 4);
        }
    }
}

INLINE void quantise_across(pauca_type type, const pc_block *X, const double *low,
                            const double *inverse_step, uint8_t *panels, double *error)
{
    pc_block x = *X;
    int64_t quads = divide_up(x.rows, 4);
    memset(error, 0, (size_t)x.cols * sizeof *error);
    for (int64_t quad = 0; quad < quads; quad++) {
        int64_t rows = min_int(4, x.rows - 4 * quad);
        int64_t j = 0;
        for (; rows == 4 && j + LANES <= x.cols; j += LANES) {
            vec errors = load(error + j);
            vec_bits packed = {0};
            UNROLLED for (int64_t k = 0; k < 4; k++) {
                vec value = fetch(type, x.values, (4 * quad + k) * x.stride + j);
                vec levels = (value - load(low + j)) * load(inverse_step + j);
                packed |= (round_lanes(levels, &errors) & 0xff) << (8 * k);
            }
            store(error + j, errors);
            lane_words words = __builtin_convertvector(packed, lane_words);
            memcpy(word_of(panels, quads, quad, j), &words, sizeof words);
        }
        for (; j < x.cols; j++) {
            uint8_t *word = word_of(panels, quads, quad, j);
            memset(word, 0, 4);
            for (int64_t k = 0; k < rows; k++) {
                double value = pc_element(type, x.values, (4 * quad + k) * x.stride + j);
                word[k] = round_element((value - low[j]) * inverse_step[j], &error[j]);
            }
        }
    }
}

static void quantise(const pc_block *X, const double *low, const double *inverse_step,
                     uint8_t *panels, double *error, uint8_t *scratch)
{
    int64_t quads = divide_up(X->rows, 4);
    if (X->cols % PANEL_COLS)
        memset(panels + X->cols / PANEL_COLS * quads * PANEL_QUAD_BYTES, 0,
               (size_t)quads * PANEL_QUAD_BYTES);
    if (X->row_major)
        FOR_TYPE(X->type, quantise_across, X, low, inverse_step, panels, error);
    else
        FOR_TYPE(X->type, quantise_down, X, low, inverse_step, panels, error, scratch);
}

/* Adds to each word of `sums` the four products of unsigned bytes of `levels` with signed bytes of
 * `digits`. */
INLINE vec_words add_products(vec_words sums, vec_words levels, vec_words digits)
{
#if defined(__AVX512F__)
    return (vec_words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)levels, (__m512i)digits);
#elif defined(__AVX2__)
    __m256i pairs = _mm256_maddubs_epi16((__m256i)levels, (__m256i)digits);
    return sums + (vec_words)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
#else
    typedef int16_t halves __attribute__((vector_size(4 * WORDS)));
    typedef uint16_t unsigned_halves __attribute__((vector_size(4 * WORDS)));
    unsigned_halves q = (unsigned_halves)levels;
    halves even_digits = (halves)((unsigned_halves)digits << 8) >> 8;
    halves pairs = (halves)(q & 0xff) * even_digits + (halves)(q >> 8) * ((halves)digits >> 8);
#ifdef PAUCA_NEON
    return (vec_words)vpadalq_s16((int32x4_t)sums, (int16x8_t)pairs);
#else
    typedef uint32_t unsigned_words __attribute__((vector_size(4 * WORDS)));
    return sums + ((vec_words)((unsigned_words)pairs << 16) >> 16) + ((vec_words)pairs >> 16);
#endif
#endif
}

INLINE vec_words splat_digits(const int8_t *digits)
{
    int32_t word = 0;
    memcpy(&word, digits, sizeof word);
    return word + (vec_words){0};
}

static void panel_dots(int64_t quads, const uint8_t *panel, const int8_t *high, const int8_t *low,
                       double *out)
{
    enum { AT_ONCE = 4 };
    for (int64_t first = 0; first < PANEL_COLS; first += (int64_t)AT_ONCE * WORDS) {
        vec_words highs[AT_ONCE] = {{0}};
        vec_words lows[AT_ONCE] = {{0}};
        for (int64_t quad = 0; quad < quads; quad++) {
            vec_words high_digits = splat_digits(high + 4 * quad);
            vec_words low_digits = splat_digits(low + 4 * quad);
            UNROLLED for (int64_t k = 0; k < AT_ONCE; k++) {
                vec_words levels;
                memcpy(&levels, panel + quad * PANEL_QUAD_BYTES + 4 * (first + k * WORDS),
                       sizeof levels);
                highs[k] = add_products(highs[k], levels, high_digits);
                lows[k] = add_products(lows[k], levels, low_digits);
            }
        }
        UNROLLED for (int64_t k = 0; k < AT_ONCE; k++) {
            int32_t high_sums[WORDS];
            int32_t low_sums[WORDS];
            memcpy(high_sums, &(vec_words[]){highs[k]}, sizeof high_sums);
            memcpy(low_sums, &(vec_words[]){lows[k]}, sizeof low_sums);
            for (int64_t w = 0; w < WORDS; w++)
                out[first + k * WORDS + w] = (double)DIGIT_BASE * high_sums[w] + low_sums[w];
        }
    }
}

void FOR_ISA(pc_add_quantised)(pc_kernels *table)
{
    table->quantise = quantise;
    table->panel_dots = panel_dots;
}
