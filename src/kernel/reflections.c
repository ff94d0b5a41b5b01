/* Householder reflections on a band of a triangular factor's rows. Those along a row depend on each
 * other, so the band is transposed and the lanes run across its rows. */
#include "kernel/vector.h"

INLINE void move_tile(bool to_band, double *const *rows, int64_t at, double *band)
{
    vec v[LANES];
    UNROLLED for (int64_t k = 0; k < LANES; k++) v[k] =
        load(to_band ? rows[k] + at : band + k * BAND_ROWS);
    transpose(v);
    UNROLLED for (int64_t k = 0; k < LANES; k++)
        store(to_band ? band + k * BAND_ROWS : rows[k] + at, v[k]);
}

INLINE void move_band_of(bool to_band, int64_t height, double *const *rows, int64_t from,
                         int64_t count, double *band)
{
    for (int64_t r = 0; r < height; r += LANES) {
        double *own[LANES];
        memcpy(own, rows + r, sizeof own);
        for (int64_t c = 0; count >= LANES && c < count; c += LANES) {
            int64_t at = min_int(c, count - LANES);
            move_tile(to_band, own, from + at, band + at * BAND_ROWS + r);
        }
        for (int64_t k = 0; count < LANES && k < LANES; k++) {
            for (int64_t c = 0; c < count; c++) {
                double *ends[] = {&own[k][from + c], &band[c * BAND_ROWS + r + k]};
                *ends[to_band] = *ends[!to_band];
            }
        }
    }
}

static void move_band(int64_t height, double *const *rows, int64_t from, int64_t count,
                      double *band, bool to_band)
{
    if (to_band)
        move_band_of(true, height, rows, from, count, band);
    else
        move_band_of(false, height, rows, from, count, band);
}

enum { MOST_VECTORS = 8 };

INLINE void reflect_of(int64_t vectors, int64_t lane, pc_reflections r, const double *in,
                       double *out)
{
    for (int64_t c = 0; c < r.count; c++, r.values += r.step) {
        const double *u = r.values + 2;
        int64_t at = c * BAND_ROWS + lane;
        vec x[MOST_VECTORS];
        UNROLLED for (int64_t k = 0; k < vectors; k++) x[k] =
            r.values[0] * load(in + at + k * LANES);
        for (int64_t j = 0; j < r.spilled; j++) {
            const double *w = r.spill + j * BAND_ROWS + lane;
            UNROLLED for (int64_t k = 0; k < vectors; k++) x[k] += u[j] * load(w + k * LANES);
        }
        double share = r.values[1];
        UNROLLED for (int64_t k = 0; k < vectors; k++)
        {
            vec old = load(in + at + k * LANES);
            store(out + at + k * LANES, x[k]);
            x[k] = share * (x[k] + old);
        }
        for (int64_t j = 0; j < r.spilled; j++) {
            double *w = r.spill + j * BAND_ROWS + lane;
            double weight = u[j];
            UNROLLED for (int64_t k = 0; k < vectors; k++)
                store(w + k * LANES, load(w + k * LANES) - weight * x[k]);
        }
    }
}

static void reflect(int64_t height, const pc_reflections *r, const double *in, double *out)
{
    enum { AT_ONCE = LANES == 2 ? BAND_ROWS / 2 : BAND_ROWS };
    if (height == SHORT_BAND_ROWS)
        reflect_of(SHORT_BAND_ROWS / LANES, 0, *r, in, out);
    for (int64_t lane = 0; height == BAND_ROWS && lane < BAND_ROWS; lane += AT_ONCE)
        reflect_of(AT_ONCE / LANES, lane, *r, in, out);
}

void FOR_ISA(pc_add_reflections)(pc_kernels *table)
{
    table->move_band = move_band;
    table->reflect = reflect;
}
