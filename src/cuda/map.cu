/* The device's loops over the element-wise steps, whose arithmetic it shares with the host. */
#include "cuda/device.cuh"

typedef double vec;

#define splat(x) ((double)(x))
#define lesser fmin
#define greater fmax
#define square_root sqrt
#define choose(condition, a, b) ((condition) ? (a) : (b))
#define load_part(x, lanes) (*(x))
#define store_part(x, v, lanes) (*(x) = (v))

#include "kernel/map_body.h"

/* Enough blocks to fill any device, and few enough for one block to add up. */
enum { MOST_BLOCKS = 2048, THREAD_ELEMENTS = 4 };

INLINE double merge(int sum, double a, double b)
{
    return sum == SUM_LARGEST ? fmax(a, b) : a + b;
}

/* out[k * step] takes the block's total of sum k. The order is fixed, and so is the rounding. */
INLINE void total_block(double *sums, double *out, int64_t step)
{
    __shared__ double by_warp[SUMS][BLOCK / WARP];
    UNROLLED for (int k = 0; k < SUMS; k++)
    {
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            sums[k] = merge(k, sums[k], __shfl_xor_sync(~0U, sums[k], distance));
        if (threadIdx.x % WARP == 0)
            by_warp[k][threadIdx.x / WARP] = sums[k];
    }
    __syncthreads();
    if (threadIdx.x < SUMS) {
        double total = 0;
        for (double part : by_warp[threadIdx.x])
            total = merge(threadIdx.x, total, part);
        out[threadIdx.x * step] = total;
    }
}

template <pc_map_kind kind>
static __global__ void map_kernel(const __grid_constant__ pc_map map, int blocks, double *partial)
{
    place at = place_in(&map, blockIdx.x / blocks);
    vec sums[SUMS] = {};
    at.lanes = 1;
    for (at.i = blockIdx.x % blocks * BLOCK + threadIdx.x; at.i < map.length;
         at.i += blocks * BLOCK)
        map_at(kind, at, sums);
    if (partial)
        total_block(sums, partial + blockIdx.x, gridDim.x);
}

static __global__ void total_kernel(const double *partial, int blocks, double *out)
{
    double sums[SUMS] = {};
    for (int block = threadIdx.x; block < blocks; block += BLOCK)
        UNROLLED for (int k = 0; k < SUMS; k++) sums[k] =
            merge(k, sums[k], partial[((int64_t)k * gridDim.x + blockIdx.x) * blocks + block]);
    total_block(sums, out + blockIdx.x, gridDim.x);
}

void pc_cuda_map(pc_backend *backend, const pc_map *map)
{
    int64_t wanted = (map->length - 1) / (BLOCK * THREAD_ELEMENTS) + 1;
    int blocks = (int)min(wanted, MOST_BLOCKS / map->count + 1);
    double *partial = map->sums;
    if (partial && blocks > 1 && !(partial = pc_cuda_work(backend, SUMS * blocks * map->count)))
        return;
#define RUN(constant)                                                                              \
    if (map->kind == (constant))                                                                   \
        launch(backend, map_kernel<constant>, map->count *blocks *BLOCK, *map, blocks, partial);
    FOR_EACH_MAP_KIND(RUN)
    if (partial != map->sums)
        launch(backend, total_kernel, map->count * BLOCK, partial, blocks, map->sums);
}

/* Where the results are separate, so are the threads. */
static __global__ void spectra_kernel(pc_spectra job, int64_t tasks)
{
    int64_t task = task_index();
    if (task >= tasks)
        return;
    int64_t t = task / job.length;
    if (tasks > job.length) {
        job.a += 2 * t * job.length;
        job.out += 2 * t * job.length;
        job.count = 1;
    }
    pc_multiply_spectra(job, task - t * job.length, task - t * job.length + 1);
}

void pc_cuda_multiply_spectra(pc_backend *backend, const pc_spectra *job)
{
    bool separate = job->kind == SPECTRA_SPREAD || job->kind == SPECTRA_FILTER;
    int64_t tasks = job->length * (separate ? job->count : 1);
    launch(backend, spectra_kernel, tasks, *job, tasks);
}

static __global__ void reframe_kernel(const __grid_constant__ pc_frame frame, int64_t tasks,
                                      const double *in, double *out)
{
    int64_t task = task_index();
    if (task >= tasks)
        return;
    int64_t point = task % pc_volume(frame.to);
    double sum = 0;
    pc_reframe_run(&frame, in + task / pc_volume(frame.to) * pc_volume(frame.from),
                   point / frame.to.along[2], point % frame.to.along[2], 1, &sum);
    out[task] = sum;
}

void pc_cuda_reframe(pc_backend *backend, const pc_frame *frame, int64_t count, const double *in,
                     double *out)
{
    int64_t tasks = count * pc_volume(frame->to);
    launch(backend, reframe_kernel, tasks, *frame, tasks, in, out);
}
