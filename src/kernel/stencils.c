/* Convolution tap by tap, which beats the FFT for small filters, and gains from zeros in x. */
#include "kernel/vector.h"

/* The filters and vectors whose sums stay in registers. */
enum { FILTERS = 4, VECTORS = REGISTERS == 32 ? 4 : 3, RUN = VECTORS * LANES };

/* How a filter lies on a larger array. */
typedef struct {
    int64_t planes, rows, taps, width; /* of the filter */
    int64_t plane_step, row_step;      /* of the array */
} team;

INLINE team footprint_on(const pc_stencil *stencil, pc_extent array)
{
    const int64_t *taps = stencil->taps.along;
    return (team){taps[0],       taps[1], taps[2], stencil->width, array.along[1] * array.along[2],
                  array.along[2]};
}

/* Keeps at each point the hardest pull so far, and its filter. */
INLINE void keep_strongest(const pc_correlation *job, int filters, int64_t first, int64_t point,
                           int64_t lanes, vec sums[][VECTORS], int64_t v)
{
    vec best = first ? load_part(job->strength + point, lanes) : splat(0);
    vec filter = first ? load_part(job->filter + point, lanes) : splat(0);
    UNROLLED for (int j = 0; j < filters; j++)
    {
        vec pull = job->positive ? sums[j][v] : greater(sums[j][v], -sums[j][v]);
        filter = choose(pull > best, splat((double)(first + j)), filter);
        best = greater(pull, best);
    }
    store_part(job->strength + point, best, lanes);
    store_part(job->filter + point, filter, lanes);
}

/* For up to RUN of the `length` points from `point` on, whose corners start at y. */
INLINE void correlate_run(int filters, team f, const pc_correlation *job, int64_t first,
                          const double *y, int64_t point, int64_t length)
{
    int64_t filter_step = f.planes * f.rows * f.width;
    const double *h = job->stencil->filters + first * filter_step;
    vec sums[FILTERS][VECTORS] = {{{0}}};
    for (int64_t plane = 0; plane < f.planes; plane++) {
        for (int64_t row = 0; row < f.rows; row++, h += f.width) {
            const double *line = y + plane * f.plane_step + row * f.row_step;
            for (int64_t k = 0; k < f.taps; k++) {
                UNROLLED for (int64_t v = 0; v < VECTORS; v++)
                {
                    vec values = load(line + k + v * LANES);
                    UNROLLED for (int j = 0; j < filters; j++) sums[j][v] +=
                        h[j * filter_step + k] * values;
                }
            }
        }
    }
    int64_t points = pc_volume(job->stencil->shape);
    UNROLLED for (int64_t v = 0; v < VECTORS; v++)
    {
        int64_t lanes = min_int(LANES, length - v * LANES);
        if (lanes > 0 && !job->planes)
            keep_strongest(job, filters, first, point + v * LANES, lanes, sums, v);
        UNROLLED for (int j = 0; j < filters; j++)
        {
            if (lanes > 0 && job->planes)
                store_part(job->planes + (first + j) * points + point + v * LANES, sums[j][v],
                           lanes);
        }
    }
}

static void correlate_line(const pc_correlation *given, int64_t point, int64_t length)
{
    const pc_correlation job = *given; /* which the stores cannot alias */
    const pc_stencil *stencil = job.stencil;
    team f = footprint_on(stencil, pc_padded(stencil));
    const double *y = job.padded + pc_offset_in(pc_padded(stencil), stencil->shape, point);
    for (int64_t j = 0, group = 0; j < stencil->filter_count; j += group) {
        group = stencil->filter_count - j >= FILTERS ? FILTERS : 1;
        for (int64_t i = 0; i < length; i += RUN) {
            if (group == FILTERS)
                correlate_run(FILTERS, f, &job, j, y + i, point + i, length - i);
            else
                correlate_run(1, f, &job, j, y + i, point + i, length - i);
        }
    }
}

/* It touches nothing past the taps, which may be another thread's. */
INLINE void stamp(team f, double a, const double *h, double *out)
{
    for (int64_t plane = 0; plane < f.planes; plane++) {
        for (int64_t row = 0; row < f.rows; row++, h += f.width) {
            double *line = out + plane * f.plane_step + row * f.row_step;
            for (int64_t k = 0; k < f.taps; k += LANES) {
                int64_t lanes = min_int(LANES, f.taps - k);
                store_part(line + k, load_part(line + k, lanes) + a * load(h + k), lanes);
            }
        }
    }
}

/* The same for a whole line of coefficients, with each sum formed in a register. */
INLINE void stamp_all(team f, const double *x, int64_t length, const double *h, double *out)
{
    enum { SUMMED = 6, STRETCH = SUMMED * LANES };
    double padded[LINE + 2 * MOST_TAPS + STRETCH];
    int64_t reach = f.taps - 1;
    memset(padded, 0, (size_t)reach * sizeof *x);
    memcpy(padded + reach, x, (size_t)length * sizeof *x);
    memset(padded + reach + length, 0, (size_t)(reach + STRETCH) * sizeof *x);
    for (int64_t row = 0; row < f.planes * f.rows; row++, h += f.width) {
        double *line = out + row / f.rows * f.plane_step + row % f.rows * f.row_step;
        for (int64_t i = 0; i < length + reach; i += STRETCH) {
            vec sums[SUMMED] = {{0}};
            for (int64_t k = 0; k < f.taps; k++)
                UNROLLED for (int64_t v = 0; v < SUMMED; v++) sums[v] +=
                    h[k] * load(padded + reach + i - k + v * LANES);
            UNROLLED for (int64_t v = 0; v < SUMMED; v++)
            {
                int64_t lanes = min_int(LANES, length + reach - i - v * LANES);
                if (lanes > 0)
                    store_part(line + i + v * LANES,
                               load_part(line + i + v * LANES, lanes) + sums[v], lanes);
            }
        }
    }
}

static void scatter_line(const pc_stencil *stencil, int64_t filter, const double *x, int64_t length,
                         double *out)
{
    team f = footprint_on(stencil, pc_padded(stencil));
    const double *h = stencil->filters + filter * pc_filter_step(stencil);
    int64_t nonzeros = 0;
    for (int64_t i = 0; i < length; i += LANES)
        nonzeros += nonzero_lanes(load_part(x + i, min_int(LANES, length - i))) != 0;
    if (2 * nonzeros * LANES > length + 6 * LANES && f.taps <= MOST_TAPS) {
        stamp_all(f, x, length, h, out);
        return;
    }
    for (int64_t i = 0; nonzeros > 0 && i < length; i += LANES) {
        unsigned live = nonzero_lanes(load_part(x + i, min_int(LANES, length - i)));
        for (; live; live &= live - 1)
            stamp(f, x[i + __builtin_ctz(live)], h, out + i + __builtin_ctz(live));
    }
}

/* What tile_body.h asks for. A patch is this thread's own, so whole vectors may be written. */

enum { TEAM_SIZE = 1 };

#define member(crew) 0
#define meet() ((void)0)
#define team_sum(value) (value)

/* With k as the place in h's row, and `offset` that in the patch. */
#define OVER_FOOTPRINT(f, h, offset)                                                               \
    for (int64_t plane = 0; plane < (f).planes; plane++)                                           \
        for (int64_t row = 0; row < (f).rows; row++, (h) += (f).width)                             \
    _Pragma("GCC unroll 4") for (int64_t k = 0,                                                    \
                                 (offset) = plane * (f).plane_step + row * (f).row_step;           \
                                 k < (f).taps; k += LANES, (offset) += LANES)

INLINE void copy_run(team f, double *to, const double *from, int64_t length)
{
    (void)f;
    for (int64_t i = 0; i < length; i += LANES) {
        int64_t lanes = min_int(LANES, length - i);
        store_part(to + i, load_part(from + i, lanes), lanes);
    }
}

INLINE double footprint_dot(team f, const double *h, const double *r)
{
    /* Each step waits for this one, so the sums take turns to shorten its chain of additions. */
    vec first = splat(0);
    vec second = splat(0);
    vec third = splat(0);
    vec fourth = splat(0);
    OVER_FOOTPRINT(f, h, i)
    {
        vec next = first + load(h + k) * load(r + i);
        first = second;
        second = third;
        third = fourth;
        fourth = next;
    }
    vec sum = (first + second) + (third + fourth);
    double halves[2] = {sum[0], sum[1]};
    UNROLLED for (int lane = 2; lane < LANES; lane++) halves[lane % 2] += sum[lane];
    return halves[0] + halves[1];
}

INLINE double footprint_norm(team f, const double *h, const double *seen)
{
    vec sum = splat(0);
    OVER_FOOTPRINT(f, h, i)
    sum += load(h + k) * load(h + k) * load(seen + i);
    return sum_lanes(sum);
}

INLINE void footprint_add(team f, double a, const double *h, const double *seen, double *r)
{
    OVER_FOOTPRINT(f, h, i)
    store(r + i, load(r + i) + a * (seen ? load(h + k) * load(seen + i) : load(h + k)));
}

#include "kernel/tile_body.h"

/* The same filter, as one plane whose rows are known to fit in `taps`. */
INLINE team narrowed(team f, int64_t taps)
{
    return (team){1, f.rows, taps, round_up(taps, 8), 0, f.row_step};
}

static bool descend_tile(const pc_tiling *given, int64_t index, double *room)
{
    const pc_tiling tiling = *given; /* which the stores cannot alias */
    team f = footprint_on(&tiling.stencil, tiling.patch);
    /* The commonest filters get loops of their own. */
    if (f.planes == 1 && f.width == 8)
        return visit_tile(narrowed(f, 8), &tiling, index, room);
    if (f.planes == 1 && f.taps <= 12 && LANES <= 4)
        return visit_tile(narrowed(f, 12), &tiling, index, room);
    if (f.planes == 1 && f.width == 16)
        return visit_tile(narrowed(f, 16), &tiling, index, room);
    return visit_tile(f, &tiling, index, room);
}

void FOR_ISA(pc_add_stencils)(pc_kernels *table)
{
    table->correlate_line = correlate_line;
    table->scatter_line = scatter_line;
    table->descend_tile = descend_tile;
}
