/* Columns rounded to one byte, and their integer dot products. */
#include "kernel/vector.h"

#ifdef PAUCA_NEON
#include <arm_neon.h>
#endif

enum { WORDS = 2 * LANES };
typedef int32_t vec_words __attribute__((vector_size(4 * WORDS)));
typedef uint64_t vec_unsigned __attribute__((vector_size(8 * LANES)));
typedef uint32_t lane_words __attribute__((vector_size(4 * LANES)));
/* Adding this leaves the nearest integer in the low bits. */
static const double ROUNDER = 0x1p52;

enum { TILE_ROWS = 8 };

typedef struct {
    pc_block X;
    const double *low, *inverse_step;
    uint8_t *panels;
    double *error;
    int64_t quads;
} quantising;

INLINE uint8_t *word_of(const quantising *q, int64_t quad, int64_t j)
{
    return q->panels + (j / PANEL_COLS * q->quads + quad) * PANEL_QUAD_BYTES + j % PANEL_COLS * 4;
}

/* TILE_ROWS rows from i and LANES columns from j. Returns the squared errors. */
INLINE vec quantise_tile(pauca_type type, bool row_major, const quantising *q, int64_t i, int64_t j)
{
    vec rows[TILE_ROWS];
    UNROLLED for (int64_t k = 0; k < TILE_ROWS; k++)
    {
        int64_t at = row_major ? (i + k) * q->X.stride + j
                               : (j + k % LANES) * q->X.stride + i + k / LANES * LANES;
        rows[k] = fetch(type, q->X.values, at);
        prefetch(type, q->X.values, at + (row_major ? TILE_ROWS : LANES) * q->X.stride);
    }
    UNROLLED for (int64_t k = 0; k < TILE_ROWS; k += LANES) if (!row_major) transpose(rows + k);
    vec errors = splat(0);
    UNROLLED for (int64_t quad = 0; quad < TILE_ROWS / 4; quad++)
    {
        vec_unsigned packed = {0};
        UNROLLED for (int64_t k = 0; k < 4; k++)
        {
            vec levels = (rows[4 * quad + k] - load(q->low + j)) * load(q->inverse_step + j);
            vec shifted = levels + ROUNDER;
            vec lost = levels - (shifted - ROUNDER);
            errors += lost * lost;
            packed |= (vec_unsigned)shifted << (8 * k);
        }
        lane_words words = __builtin_convertvector(packed, lane_words);
        memcpy(word_of(q, i / 4 + quad, j), &words, sizeof words);
    }
    return errors;
}

/* Column j from row `first` on, with the zeros that fill its last word. */
INLINE void quantise_rest(pauca_type type, const quantising *q, int64_t first, int64_t j)
{
    const pc_block *X = &q->X;
    for (int64_t i = first; i < 4 * q->quads; i++) {
        double level = 0;
        if (i < X->rows)
            level =
                (pc_element(type, X->values, X->row_major ? i * X->stride + j : j * X->stride + i) -
                 q->low[j]) *
                q->inverse_step[j];
        double rounded = (level + ROUNDER) - ROUNDER;
        q->error[j] += (level - rounded) * (level - rounded);
        word_of(q, i / 4, j)[i % 4] = (uint8_t)rounded;
    }
}

INLINE void quantise_of(pauca_type type, quantising q)
{
    int64_t rows = q.X.rows / TILE_ROWS * TILE_ROWS;
    int64_t cols = q.X.cols / LANES * LANES;
    for (int64_t i = 0; q.X.row_major && i < rows; i += TILE_ROWS)
        for (int64_t j = 0; j < cols; j += LANES)
            store(q.error + j, load(q.error + j) + quantise_tile(type, true, &q, i, j));
    for (int64_t j = 0; !q.X.row_major && j < cols; j += LANES) {
        vec errors = splat(0);
        for (int64_t i = 0; i < rows; i += TILE_ROWS)
            errors += quantise_tile(type, false, &q, i, j);
        store(q.error + j, errors);
    }
    for (int64_t j = 0; j < q.X.cols; j++)
        quantise_rest(type, &q, j < cols ? rows : 0, j);
}

static void quantise(const pc_block *X, const double *low, const double *inverse_step,
                     uint8_t *panels, double *error)
{
    int64_t quads = divide_up(X->rows, 4);
    memset(error, 0, (size_t)X->cols * sizeof *error);
    if (X->cols % PANEL_COLS)
        memset(panels + X->cols / PANEL_COLS * quads * PANEL_QUAD_BYTES, 0,
               (size_t)quads * PANEL_QUAD_BYTES);
    quantising q = {*X, low, inverse_step, panels, error, quads};
    FOR_TYPE(X->type, quantise_of, q);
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
            UNROLLED for (int64_t k = 0; k < AT_ONCE; k++)
            {
                vec_words levels;
                memcpy(&levels, panel + quad * PANEL_QUAD_BYTES + 4 * (first + k * WORDS),
                       sizeof levels);
                highs[k] = add_products(highs[k], levels, high_digits);
                lows[k] = add_products(lows[k], levels, low_digits);
            }
        }
        UNROLLED for (int64_t k = 0; k < AT_ONCE; k++)
        {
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
