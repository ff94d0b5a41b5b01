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

INLINE vec magnitude(vec x)
{
    return (vec)((vec_bits)x & INT64_MAX);
}

INLINE void challenge(leaders *best, vec score, vec index)
{
    vec_bits better = score > best->score;
    best->score = choose(better, score, best->score);
    best->index = choose(better, index, best->index);
}

INLINE vec lowest_in_every_lane(vec v)
{
    UNROLLED for (int width = LANES; width > 1; width /= 2) v =
        lesser(SHUFFLE(v, v, EVEN_LANES), SHUFFLE(v, v, ODD_LANES));
    return v;
}

INLINE int64_t winner(leaders a, leaders b, double *score)
{
    vec top = -lowest_in_every_lane(-greater(a.score, b.score));
    vec none = splat(INFINITY);
    vec first =
        lesser(choose(a.score == top, a.index, none), choose(b.score == top, b.index, none));
    *score = top[0];
    return (int64_t)lowest_in_every_lane(first)[0];
}

INLINE vec strength(const double *c, const double *barred, int64_t count, bool positive)
{
    vec pull = load_some(c, count, 0);
    return (positive ? pull : magnitude(pull)) - load_some(barred, count, 0);
}

static int64_t strongest(int64_t count, const double *c, const double *barred, bool positive,
                         double *found)
{
    leaders even = {splat(0), splat(-1)};
    leaders odd = even;
    vec index = lane_numbers();
    int64_t j = 0;
    for (; j + 2 * LANES <= count; j += 2 * LANES, index += 2 * LANES) {
        challenge(&even, strength(c + j, barred + j, LANES, positive), index);
        challenge(&odd, strength(c + j + LANES, barred + j + LANES, LANES, positive),
                  index + LANES);
    }
    for (; j < count; j += LANES, index += LANES)
        challenge(&even, strength(c + j, barred + j, count - j, positive), index);
    return winner(even, odd, found);
}

/* The level at which each column meets its bound, or -1 if it ends within it. */
INLINE vec meeting_level(const pc_segment *s, int64_t j, int64_t count)
{
    vec a = load_some(s->a + j, count, 0);
    vec w = load_some(s->weight + j, count, 1);
    vec end = load_some(s->c + j, count, 0) - (s->from - s->to) * a;
    vec_bits sign = s->positive ? (vec_bits){0} : (vec_bits)end & INT64_MIN;
    vec excess = (vec)((vec_bits)end ^ sign) - s->to * w;
    vec closing = greater(w - (vec)((vec_bits)a ^ sign), splat(1e-300));
    vec level = lesser(s->to + excess / closing, splat(s->from));
    return choose(excess > s->floor + load_some(s->barred + j, count, 0), level, splat(-1));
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
    return winner(best, best, level);
}

void FOR_ISA(pc_add_searches)(pc_kernels *table)
{
    table->strongest = strongest;
    table->first_to_enter = first_to_enter;
}
