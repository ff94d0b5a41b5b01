/* Convolution tap by tap, and descent on tiles, with a warp as the team. */
#include "cuda/device.cuh"

/* A thread keeps so many sums in registers, which makes it eight products to three loads. */
enum { POINTS = 4, FILTERS = 8 };

static __global__ void __launch_bounds__(BLOCK)
    correlate_kernel(pc_correlation job, pc_stencil stencil)
{
    pc_extent padded = pc_padded(&stencil);
    int64_t points = pc_volume(stencil.shape);
    int64_t first = (task_index() - threadIdx.x % WARP) * POINTS + threadIdx.x % WARP;
    int filter_step = (int)pc_filter_step(&stencil);
    const double *corners[POINTS];
    double strength[POINTS] = {};
    int strongest[POINTS] = {};
    UNROLLED for (int k = 0; k < POINTS; k++) corners[k] =
        job.padded + pc_offset_in(padded, stencil.shape, min(first + k * WARP, points - 1));

    for (int group = 0; group < stencil.filter_count; group += FILTERS) {
        int last = (int)min((int64_t)FILTERS, stencil.filter_count - group) - 1;
        const double *h = stencil.filters + (int64_t)group * filter_step;
        double sums[FILTERS][POINTS] = {};
        for (int z = 0; z < (int)stencil.taps.along[0]; z++) {
            for (int y = 0; y < (int)stencil.taps.along[1]; y++, h += stencil.width) {
                int64_t row = (z * padded.along[1] + y) * padded.along[2];
#pragma unroll 4
                for (int x = 0; x < (int)stencil.width; x++) {
                    double values[POINTS];
                    UNROLLED for (int k = 0; k < POINTS; k++) values[k] =
                        __ldg(corners[k] + row + x);
                    UNROLLED for (int j = 0; j < FILTERS; j++)
                    {
                        double tap = __ldg(h + min(j, last) * filter_step + x);
                        UNROLLED for (int k = 0; k < POINTS; k++) sums[j][k] += tap * values[k];
                    }
                }
            }
        }
        UNROLLED for (int j = 0; j < FILTERS; j++)
        {
            UNROLLED for (int k = 0; k < POINTS; k++)
            {
                double pull = job.positive ? sums[j][k] : fabs(sums[j][k]);
                strongest[k] = pull > strength[k] ? group + j : strongest[k];
                strength[k] = fmax(pull, strength[k]);
                if (job.planes && j <= last && first + k * WARP < points)
                    job.planes[(group + j) * points + first + k * WARP] = sums[j][k];
            }
        }
    }
    UNROLLED for (int k = 0; k < POINTS; k++)
    {
        if (!job.planes && first + k * WARP < points) {
            job.strength[first + k * WARP] = strength[k];
            job.filter[first + k * WARP] = strongest[k];
        }
    }
}

void pc_cuda_correlate(pc_backend *backend, const pc_correlation *job)
{
    int64_t warps = (pc_volume(job->stencil->shape) - 1) / (WARP * POINTS) + 1;
    launch(backend, correlate_kernel, warps * WARP, *job, *job->stencil);
}

/* Where a tap lies in an array whose rows and planes are so far apart. */
INLINE int64_t tap_offset(int tap, int width, int height, int64_t row_step, int64_t plane_step)
{
    int row = tap / width;
    return row / height * plane_step + row % height * row_step + tap % width;
}

enum { SCANNED = 8 };

/* A warp scans coefficients, and all its lanes add the filter of each one that is not zero. */
static __global__ void scatter_kernel(pc_stencil stencil, const double *x, double *out)
{
    pc_extent padded = pc_padded(&stencil);
    int64_t points = pc_volume(stencil.shape);
    int lane = threadIdx.x % WARP;
    int64_t first = (task_index() - lane) * SCANNED;
    int taps = (int)pc_filter_step(&stencil);
    double values[SCANNED];
    UNROLLED for (int k = 0; k < SCANNED; k++)
    {
        int64_t j = first + k * WARP + lane;
        values[k] = j < points * stencil.filter_count ? x[j] : 0;
    }
    UNROLLED for (int k = 0; k < SCANNED; k++)
    {
        for (unsigned live = __ballot_sync(~0U, values[k] != 0); live; live &= live - 1) {
            int owner = __ffs((int)live) - 1;
            double value = __shfl_sync(~0U, values[k], owner);
            int64_t j = first + k * WARP + owner;
            const double *h = stencil.filters + j / points * taps;
            double *corner = out + pc_offset_in(padded, stencil.shape, j % points);
            for (int tap = lane; tap < taps; tap += WARP)
                atomicAdd(corner + tap_offset(tap, (int)stencil.width, (int)stencil.taps.along[1],
                                              padded.along[2], padded.along[1] * padded.along[2]),
                          value * h[tap]);
        }
    }
}

void pc_cuda_scatter(pc_backend *backend, const pc_stencil *stencil, const double *x,
                     double *padded)
{
    int64_t warps = (pc_volume(stencil->shape) * stencil->filter_count - 1) / (WARP * SCANNED) + 1;
    launch(backend, scatter_kernel, warps * WARP, *stencil, x, padded);
}

static __global__ void renew_kernel(const __grid_constant__ pc_tiling tiling,
                                    const __grid_constant__ pc_renewal renewal)
{
    if (task_index() < pc_volume(tiling.tiles))
        pc_renew_tile(&tiling, &renewal, task_index());
}

void pc_cuda_renew(pc_backend *backend, const pc_tiling *tiling, const pc_renewal *renewal)
{
    launch(backend, renew_kernel, pc_volume(tiling->tiles), *tiling, *renewal);
}

/* What tile_body.h asks for. Lane k has taps k, k + 32, ..., whose offsets in a patch are listed.
 */
struct team {
    int taps;
    const uint16_t *offsets;
};

enum { TEAM_SIZE = WARP };

#define member(crew) ((int)threadIdx.x)
#define meet() __syncwarp()
#define team_sum warp_sum
#define OVER_FOOTPRINT(f, tap)                                                                     \
    _Pragma("unroll 2") for (int tap = member(f); tap < (f).taps; tap += WARP)

INLINE void copy_run(team, double *to, const double *from, int64_t length)
{
    for (int i = threadIdx.x; i < length; i += WARP)
        to[i] = from[i];
}

INLINE double footprint_dot(team f, const double *h, const double *r)
{
    double sum = 0;
    OVER_FOOTPRINT(f, tap)
    sum += __ldg(h + tap) * r[f.offsets[tap]];
    return warp_sum(sum);
}

INLINE double footprint_norm(team f, const double *h, const double *seen)
{
    double sum = 0;
    OVER_FOOTPRINT(f, tap)
    sum += h[tap] * h[tap] * seen[f.offsets[tap]];
    return warp_sum(sum);
}

INLINE void footprint_add(team f, double a, const double *h, const double *seen, double *r)
{
    OVER_FOOTPRINT(f, tap)
    r[f.offsets[tap]] += a * __ldg(h + tap) * (seen ? seen[f.offsets[tap]] : 1);
}

#include "kernel/tile_body.h"

/* A block is one warp, and takes one tile. */
static __global__ void __launch_bounds__(WARP)
    descend_kernel(const __grid_constant__ pc_tiling tiling, int colour, pc_extent counts)
{
    extern __shared__ double room[];
    unsigned row = blockIdx.x / (unsigned)counts.along[2];
    int64_t index =
        pc_coloured_tile(&tiling, colour, row / (unsigned)counts.along[1],
                         row % (unsigned)counts.along[1], blockIdx.x % (unsigned)counts.along[2]);
    if (!tiling.due[index] && !tiling.pushing)
        return;
    const int64_t *patch = tiling.patch.along;
    uint16_t *offsets = reinterpret_cast<uint16_t *>(room + 2 * pc_volume(tiling.patch));
    team crew = {(int)pc_filter_step(&tiling.stencil), offsets};
    OVER_FOOTPRINT(crew, tap)
    offsets[tap] =
        (uint16_t)tap_offset(tap, (int)tiling.stencil.width, (int)tiling.stencil.taps.along[1],
                             patch[2], patch[1] * patch[2]);
    meet();
    bool restless = visit_tile(crew, &tiling, index, room);
    if (threadIdx.x == 0) {
        if (!tiling.pushing)
            tiling.due[index] = 0;
        if (restless)
            pc_wake_around(&tiling, index);
    }
}

void pc_cuda_descend(pc_backend *backend, const pc_tiling *tiling, int colour)
{
    enum { DEFAULT_SHARED_BYTES = 48 << 10 };
    pc_extent counts = pc_tiles_of_colour(tiling, colour);
    size_t bytes = 2 * pc_volume(tiling->patch) * sizeof(double) +
                   pc_filter_step(&tiling->stencil) * sizeof(uint16_t);
    if (bytes > DEFAULT_SHARED_BYTES &&
        !pc_cuda_ok(backend,
                    cudaFuncSetAttribute(descend_kernel,
                                         cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10)))
        return;
    descend_kernel<<<(unsigned)pc_volume(counts), WARP, bytes, device_of(backend)->stream>>>(
        *tiling, colour, counts);
    pc_cuda_ok(backend, cudaGetLastError());
}
