/* The inner loops of the search for sparse eigenvectors. kernel.h says what each computes. */
#include <math.h>

#include "kernel/inversion.h"
#include "kernel/vector.h"

INLINE vec square_root(vec v)
{
#ifdef X86
    return X86(sqrt_pd)(v);
#else
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = sqrt(v[lane]);
    return v;
#endif
}

enum { TILE_ROWS = REGISTERS == 32 ? 8 : 4, TILE_VECTORS = 3 };

INLINE void mix_tile(int rows, int vectors, const pc_mixture *m, int64_t t, int64_t i,
                     double *const *out)
{
    vec sums[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (int r = 0; r < rows; r++)
    {
        UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] = splat(0);
    }
    for (int64_t a = 0; a < m->depth; a++) {
        vec x[TILE_VECTORS];
        UNROLLED for (int64_t v = 0; v < vectors; v++) x[v] =
            load(m->rows + a * m->step + i + v * LANES);
        UNROLLED for (int r = 0; r < rows; r++)
        {
            UNROLLED for (int v = 0; v < vectors; v++) sums[r][v] +=
                m->coef[a * m->coef_step + t + r] * x[v];
        }
    }
    UNROLLED for (int r = 0; r < rows; r++)
    {
        UNROLLED for (int64_t v = 0; v < vectors; v++)
            store(out[t + r] + i + v * LANES, sums[r][v]);
    }
}

INLINE void mix_band(int rows, const pc_mixture *m, int64_t t, double *const *out)
{
    int64_t i = 0;
    for (; i + (TILE_VECTORS - 1) * LANES < m->width; i += TILE_VECTORS * LANES)
        mix_tile(rows, TILE_VECTORS, m, t, i, out);
    for (; i < m->width; i += LANES)
        mix_tile(rows, 1, m, t, i, out);
}

/* Unlike `combine`, it keeps the sums in registers, which a packed operand allows. */
static void mix_rows(const pc_mixture *mixture, int64_t count, double *const *out)
{
    pc_mixture m = *mixture;
    int64_t t = 0;
    for (; t + TILE_ROWS <= count; t += TILE_ROWS)
        mix_band(TILE_ROWS, &m, t, out);
    for (; t + 4 <= count; t += 4)
        mix_band(4, &m, t, out);
    for (; t + 2 <= count; t += 2)
        mix_band(2, &m, t, out);
    if (t < count)
        mix_band(1, &m, t, out);
}

static void symmetric_product(int64_t size, int64_t step, const double *M, const double *x,
                              double *out)
{
    for (int64_t j = 0; j < size; j += LANES) {
        vec sums[4] = {{0}};
        int64_t i = 0;
        for (; i + 4 <= size; i += 4) {
            UNROLLED for (int k = 0; k < 4; k++) sums[k] += x[i + k] * load(M + (i + k) * step + j);
        }
        for (; i < size; i++)
            sums[0] += x[i] * load(M + i * step + j);
        store(out + j, (sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
}

/* v is first made orthogonal to e_i, which leaves an ordinary eigenproblem of two rows. */
INLINE void plane_values_of(bool has_c, int64_t count, pc_planes p, double *restrict out)
{
    double least_norm = 1e-13 * max_real(p.vCv, 1);
    for (int64_t i = 0; i < count; i += LANES) {
        vec a = load(p.diagonal + i);
        vec b = load(p.Ax + i) - p.weight * load(p.A_row + i);
        vec h = has_c ? load(p.Cx + i) - p.weight * load(p.C_row + i) : splat(0);
        vec norm = p.vCv - h * h;
        vec inverse = 1 / greater(norm, splat(least_norm));
        vec coupling = b - h * a;
        vec other = (p.vAv - h * (b + coupling)) * inverse;
        vec half = (a - other) / 2;
        vec value = (a + other) / 2 + square_root(half * half + coupling * coupling * inverse);
        if (p.positive)
            value = choose(b >= value * h, value,
                           greater(a, splat(p.vAv / max_real(p.vCv, least_norm))));
        store(out + i, choose(norm > least_norm, value, a));
    }
}

static void plane_values(int64_t count, const pc_planes *planes, double *out)
{
    if (planes->Cx)
        plane_values_of(true, count, *planes, out);
    else
        plane_values_of(false, count, *planes, out);
}

/* docs/performance-eigen.md gives the formula. */
static void exchange_gains(int64_t count, const pc_exchanges *exchanges, double *added,
                           double *swapped, double *leaving)
{
    pc_exchanges e = *exchanges;
    for (int64_t i = 0; i < count; i += LANES) {
        vec slope = splat(0);
        vec pivot = load(e.M_diagonal + i);
        for (int64_t j = 0; j < e.members; j++) {
            vec m = load(e.M + j * e.step + i);
            slope += e.x[j] * m;
            pivot -= m * load(e.W + j * e.step + i);
        }
        vec safe_pivot = greater(pivot, splat(e.least_pivot));
        vec best = splat(-INFINITY);
        vec member = splat(-1);
        for (int64_t j = 0; j < e.members; j++) {
            vec w = load(e.W + j * e.step + i);
            vec excess =
                slope * (slope * e.P_diagonal[j] - 2 * e.x[j] * w) - e.x[j] * e.x[j] * pivot;
            vec gain = excess / (safe_pivot * e.P_diagonal[j] + w * w + 1e-30) - e.barred[j];
            member = choose(gain > best, splat((double)j), member);
            best = greater(gain, best);
        }
        store(added + i, slope * slope / safe_pivot);
        store(swapped + i, best);
        store(leaving + i, member);
    }
}

static int64_t peaks_reaching(const double *peaks, double level)
{
    vec_bits counts = {0};
    for (int64_t b = 0; b < PEAK_BUCKETS; b += LANES)
        counts -= load(peaks + b) >= level;
    int64_t count = 0;
    for (int lane = 0; lane < LANES; lane++)
        count += counts[lane];
    return count;
}

static double peak_level(int64_t count, const double *x, bool magnitudes, int64_t wanted,
                         double *peaks)
{
    enum { HALVINGS = 12 };
    vec_bits keep = (magnitudes ? INT64_MAX : -1) + (vec_bits){0};
    int64_t whole = count / LANES * LANES;
    for (int64_t b = 0; b < PEAK_BUCKETS; b += LANES) {
        vec peak = splat(-INFINITY);
        for (int64_t i = b; i < whole; i += PEAK_BUCKETS)
            peak = greater((vec)((vec_bits)load(x + i) & keep), peak);
        store(peaks + b, peak);
    }
    for (int64_t i = whole; i < count; i++)
        peaks[i % PEAK_BUCKETS] = max_real(magnitudes ? fabs(x[i]) : x[i], peaks[i % PEAK_BUCKETS]);

    vec lows = splat(INFINITY);
    vec highs = splat(-INFINITY);
    for (int64_t b = 0; b < PEAK_BUCKETS; b += LANES) {
        vec peak = load(peaks + b);
        lows = lesser(lows, choose(peak > -INFINITY, peak, lows));
        highs = greater(highs, peak);
    }
    double low = INFINITY;
    double high = -INFINITY;
    for (int lane = 0; lane < LANES; lane++) {
        low = min_real(low, lows[lane]);
        high = max_real(high, highs[lane]);
    }
    if (peaks_reaching(peaks, low) < wanted)
        return -INFINITY;
    for (int halving = 0; halving < HALVINGS; halving++) {
        double middle = low / 2 + high / 2;
        int64_t reaching = peaks_reaching(peaks, middle);
        *(reaching >= wanted ? &low : &high) = middle;
        if (reaching == wanted)
            break;
    }
    return low;
}

void FOR_ISA(pc_add_pencils)(pc_kernels *table)
{
    table->invert = invert;
    table->mix_rows = mix_rows;
    table->symmetric_product = symmetric_product;
    table->plane_values = plane_values;
    table->exchange_gains = exchange_gains;
    table->peak_level = peak_level;
}
