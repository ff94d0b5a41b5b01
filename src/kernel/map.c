/* The processor's loop over the element-wise steps. */
#include <math.h>

#include "kernel/vector.h"

INLINE vec square_root(vec v)
{
    for (int lane = 0; lane < LANES; lane++)
        v[lane] = sqrt(v[lane]);
    return v;
}

#include "kernel/map_body.h"

INLINE void map_of(pc_map_kind kind, const pc_map *given, int64_t signal, int64_t first,
                   int64_t end, double *totals)
{
    const pc_map own = *given; /* which the stores cannot alias */
    place at = place_in(&own, signal);
    vec sums[SUMS] = {{0}};
    for (at.i = first, at.lanes = LANES; at.i + LANES <= end; at.i += LANES)
        map_at(kind, at, sums);
    at.lanes = end - at.i;
    if (at.lanes > 0)
        map_at(kind, at, sums);
    for (int k = 0; k < SUM_LARGEST; k++)
        totals[k] = sum_lanes(sums[k]);
    totals[SUM_LARGEST] = 0;
    for (int lane = 0; lane < LANES; lane++)
        totals[SUM_LARGEST] = max_real(totals[SUM_LARGEST], sums[SUM_LARGEST][lane]);
}

static void map(const pc_map *job, int64_t signal, int64_t first, int64_t end, double *totals)
{
#define RUN(constant)                                                                              \
    if (job->kind == (constant))                                                                   \
        map_of(constant, job, signal, first, end, totals);
    FOR_EACH_MAP_KIND(RUN)
}

static void multiply_spectra(const pc_spectra *job, int64_t first, int64_t end)
{
    pc_multiply_spectra(*job, first, end);
}

void FOR_ISA(pc_add_map)(pc_kernels *table)
{
    table->map = map;
    table->multiply_spectra = multiply_spectra;
}
