/* The searches that choose a pursuit's next atom. Ties go to the lowest index. */
#include <math.h>

#include "kernel/vector.h"

/* The highest score seen in each lane, and where. */
typedef struct {
    vec score, index;
} leaders;

INLINE vec lane_numbers(void)
{
    static const double numbers[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    return load(numbers);
}

/* Fewer than LANES elements are padded with `filler`. */
INLINE vec load_some(const double *x, int64_t count, double filler)
{
    if (count >= LANES)
        return load(x);
    double padded[LANES];
    for (int64_t lane = 0; lane < LANES; lane++)
        padded[lane] = lane < count ? x[lane] : filler;
    return load(padded);
}

INLINE void challenge(leaders *best, vec score, vec index)
{
    vec_bits better = score > best->score;
    best->score = greater(score, best->score);
    best->index = choose(better, index, best->index);
}

INLINE vec lowest_in_every_lane(vec v)
{
    UNROLLED for (int width = LANES; width > 1; width /= 2) v =
        lesser(SHUFFLE(v, v, EVEN_LANES), SHUFFLE(v, v, ODD_LANES));
    return v;
}

INLINE int64_t winner(leaders best, double *score)
{
    vec top = -lowest_in_every_lane(-best.score);
    *score = top[0];
    return (int64_t)lowest_in_every_lane(choose(best.score == top, best.index, splat(INFINITY)))[0];
}

INLINE vec strength(const double *c, const double *barred, int64_t count, vec_bits keep)
{
    return (vec)((vec_bits)load_some(c, count, 0) & keep) - load_some(barred, count, 0);
}

static int64_t strongest(int64_t count, const double *c, const double *barred, bool positive,
                         double *found)
{
    enum { BLOCK = 4 * LANES };
    vec_bits keep = (positive ? -1 : INT64_MAX) + (vec_bits){0};
    /* Find the best block first, since keeping an index costs more than a maximum does. */
    leaders blocks = {splat(0), splat(0)};
    int64_t whole = count / BLOCK * BLOCK;
    for (int64_t j = 0; j < whole; j += BLOCK) {
        vec v[4];
        UNROLLED for (int64_t k = 0; k < 4; k++) v[k] =
            strength(c + j + k * LANES, barred + j + k * LANES, LANES, keep);
        challenge(&blocks, greater(greater(v[0], v[1]), greater(v[2], v[3])), splat((double)j));
    }
    leaders best = {splat(0), splat(-1)};
    int64_t first = winner(blocks, found);
    for (int64_t j = first; j < min_int(first + BLOCK, whole); j += LANES)
        challenge(&best, strength(c + j, barred + j, LANES, keep), lane_numbers() + (double)j);
    for (int64_t j = whole; j < count; j += LANES)
        challenge(&best, strength(c + j, barred + j, count - j, keep), lane_numbers() + (double)j);
    return winner(best, found);
}

/* The level at which each column meets its bound, or -1 if it ends within it. */
INLINE vec meeting_level(const pc_segment *s, int64_t j, int64_t count)
{
    vec a = load_some(s->a + j, count, 0);
    vec w = load_some(s->weight + j, count, 1);
    vec end = load_some(s->c + j, count, 0) - (s->from - s->to) * a;
    vec_bits sign = s->positive ? (vec_bits){0} : (vec_bits)end & INT64_MIN;
    vec excess = (vec)((vec_bits)end ^ sign) - s->to * w;
    vec closing = w - (vec)((vec_bits)a ^ sign);
    vec level = lesser(s->to + excess / greater(closing, splat(1e-300)), splat(s->from));
    /* One that rounding has put past its bound, but that is heading back, would leave at once. */
    vec_bits enters = (excess > s->floor + load_some(s->barred + j, count, 0)) & (closing > 0);
    return choose(enters, level, splat(-1));
}

static int64_t first_to_enter(const pc_segment *segment, double *level)
{
    pc_segment s = *segment;
    leaders best = {splat(-1), splat(-1)};
    vec index = lane_numbers();
    int64_t j = 0;
    for (; j + LANES <= s.count; j += LANES, index += LANES)
        challenge(&best, meeting_level(&s, j, LANES), index);
    if (j < s.count)
        challenge(&best, meeting_level(&s, j, s.count - j), index);
    return winner(best, level);
}

enum { SINGLES = 2 * LANES, AT_ONCE = LANES == 8 ? 4 : 8 };
typedef float singles __attribute__((vector_size(4 * SINGLES)));
typedef int32_t words __attribute__((vector_size(4 * SINGLES)));

INLINE singles load_singles(const float *x)
{
    singles v;
    memcpy(&v, x, sizeof v);
    return v;
}

INLINE singles greater_singles(singles a, singles b)
{
#ifdef X86
    return X86(max_ps)(a, b);
#else
    words first = a > b;
    return (singles)((first & (words)a) | (~first & (words)b));
#endif
}

/* A bit for each lane that reaches the level. */
INLINE unsigned lanes_reaching(singles v, float level)
{
#if LANES == 8
    return _mm512_cmp_ps_mask(v, _mm512_set1_ps(level), _CMP_GE_OQ);
#elif LANES == 4
    return (unsigned)_mm256_movemask_ps((singles)(v >= level));
#else
    unsigned bits = 0;
    UNROLLED for (int lane = 0; lane < SINGLES; lane++) bits |= (unsigned)(v[lane] >= level)
                                                                << lane;
    return bits;
#endif
}

/* Stores AT_ONCE vectors of magnitudes from j on, and returns the highest in each lane. */
INLINE singles screen_block(const pc_screening *s, int64_t j)
{
    singles c[AT_ONCE];
    UNROLLED for (int64_t k = 0; k < AT_ONCE; k++)
    {
        words sums;
        memcpy(&sums, s->sums + j + k * SINGLES, sizeof sums);
        c[k] = __builtin_convertvector(sums, singles) * (float)(1 / (WORD_NORM * WORD_NORM));
    }
    for (int64_t i = 0; i < s->members; i++) {
        UNROLLED for (int64_t k = 0; k < AT_ONCE; k++) c[k] -=
            s->x[i] * load_singles(s->rows[i] + j + k * SINGLES);
    }
    UNROLLED for (int64_t k = 0; k < AT_ONCE; k++)
    {
        c[k] = (singles)((words)c[k] & INT32_MAX);
        memcpy(s->room + j + k * SINGLES, &c[k], sizeof c[k]);
    }
    UNROLLED for (int64_t half = AT_ONCE / 2; half > 0; half /= 2)
    {
        UNROLLED for (int64_t k = 0; k < half; k++) c[k] = greater_singles(c[k], c[k + half]);
    }
    return c[0];
}

static int64_t near_strongest(const pc_screening *screening, int64_t most, int64_t *found)
{
    enum { BLOCK = AT_ONCE * SINGLES };
    pc_screening s = *screening;
    float *peaks = s.room + s.count;
    singles top = {0};
    for (int64_t j = 0; j < s.count; j += BLOCK) {
        singles peak = screen_block(&s, j);
        memcpy(peaks + j / AT_ONCE, &peak, sizeof peak);
        top = greater_singles(top, peak);
    }
    UNROLLED for (int width = LANES; width > 1; width /= 2) top =
        greater_singles((singles)SHUFFLE((vec)top, (vec)top, EVEN_LANES),
                        (singles)SHUFFLE((vec)top, (vec)top, ODD_LANES));
    float level = (top[0] > top[1] ? top[0] : top[1]) - s.slack;

    /* Gathering bits first leaves few branches to mispredict. */
    int64_t count = 0;
    for (int64_t first = 0; first < s.count; first += 64 * (int64_t)BLOCK) {
        uint64_t blocks = 0;
        for (int64_t b = 0; b < min_int((s.count - first) / BLOCK, 64); b++)
            blocks |= (uint64_t)(lanes_reaching(load_singles(peaks + first / AT_ONCE + b * SINGLES),
                                                level) != 0)
                      << b;
        for (; blocks; blocks &= blocks - 1) {
            int64_t j = first + (int64_t)__builtin_ctzll(blocks) * BLOCK;
            uint64_t lanes = 0;
            UNROLLED for (int64_t k = 0; k < BLOCK; k += SINGLES) lanes |=
                (uint64_t)lanes_reaching(load_singles(s.room + j + k), level) << k;
            for (; lanes; lanes &= lanes - 1) {
                if (count == most)
                    return most + 1;
                found[count++] = j + __builtin_ctzll(lanes);
            }
        }
    }
    return count;
}

void FOR_ISA(pc_add_searches)(pc_kernels *table)
{
    table->near_strongest = near_strongest;
    table->strongest = strongest;
    table->first_to_enter = first_to_enter;
}
