/* Shares the work on a grid among the processor's threads. */
#include "backend/host.h"

enum { TASK_POINTS = 2048 };

/* Points of the grid in order, as runs that stay within a row. */
static int64_t run_at(pc_extent shape, int64_t point, int64_t end)
{
    return min_int(min_int(shape.along[2] - point % shape.along[2], end - point), LINE);
}

static double stencil_cost(const pc_stencil *stencil)
{
    return (double)(pc_volume(stencil->shape) * stencil->filter_count) *
           (0.3 + 0.025 * (double)pc_volume(stencil->taps));
}

typedef struct {
    const pc_frame *frame;
    int64_t count;
    const double *in;
    double *out;
} frame_job;

static void reframe_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const frame_job *job = arg;
    pc_extent to = job->frame->to;
    int64_t end = min_int((task + 1) * TASK_POINTS, job->count * pc_volume(to));
    for (int64_t k = task * TASK_POINTS, length = 0; k < end; k += length) {
        int64_t point = k % pc_volume(to);
        length = run_at(to, k, end);
        pc_reframe_run(job->frame, job->in + k / pc_volume(to) * pc_volume(job->frame->from),
                       point / to.along[2], point % to.along[2], length, job->out + k);
    }
}

void pc_host_reframe(pc_backend *backend, const pc_frame *frame, int64_t count, const double *in,
                     double *out)
{
    int64_t points = count * pc_volume(frame->to);
    pc_parallel_for(backend->ctx, divide_up(points, TASK_POINTS), 0.5 * (double)points, 0,
                    reframe_task, &(frame_job){frame, count, in, out});
}

static void correlate_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const pc_correlation *job = arg;
    int64_t end = min_int((task + 1) * TASK_POINTS, pc_volume(job->stencil->shape));
    for (int64_t point = task * TASK_POINTS, length = 0; point < end; point += length) {
        length = run_at(job->stencil->shape, point, end);
        pc_kernel()->correlate_line(job, point, length);
    }
}

void pc_host_correlate(pc_backend *backend, const pc_correlation *given)
{
    pc_correlation job = *given;
    pc_parallel_for(backend->ctx, divide_up(pc_volume(job.stencil->shape), TASK_POINTS),
                    stencil_cost(job.stencil), 0, correlate_task, &job);
}

/* Bands of points, so long that what one writes cannot reach the next but one. */
typedef struct {
    const pc_stencil *stencil;
    const double *x;
    double *padded;
    int64_t band, parity;
} scatter_job;

static void scatter_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const scatter_job *job = arg;
    const pc_stencil *stencil = job->stencil;
    int64_t points = pc_volume(stencil->shape);
    int64_t first = (2 * task + job->parity) * job->band;
    int64_t end = min_int(first + job->band, points);
    for (int64_t j = 0; j < stencil->filter_count; j++) {
        for (int64_t point = first, length = 0; point < end; point += length) {
            length = run_at(stencil->shape, point, end);
            pc_kernel()->scatter_line(stencil, j, job->x + j * points + point, length,
                                      job->padded +
                                          pc_offset_in(pc_padded(stencil), stencil->shape, point));
        }
    }
}

void pc_host_scatter(pc_backend *backend, const pc_stencil *stencil, const double *x,
                     double *padded)
{
    int64_t reach = pc_offset_in(stencil->shape, stencil->taps, pc_volume(stencil->taps) - 1);
    scatter_job job = {stencil, x, padded, max_int(reach + 1, TASK_POINTS), 0};
    int64_t bands = divide_up(pc_volume(stencil->shape), job.band);
    for (; job.parity < 2; job.parity++)
        pc_parallel_for(backend->ctx, (bands + 1 - job.parity) / 2, 0.2 * stencil_cost(stencil), 0,
                        scatter_task, &job);
}

enum { TASK_TILES = 8 };

typedef struct {
    const pc_tiling *tiling;
    const pc_renewal *renewal;
    int64_t count;
    int64_t *due; /* a visit leaves -1 in place of a tile that has come to rest */
} tile_job;

static void renew_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const tile_job *job = arg;
    for (int64_t k = task * TASK_TILES; k < min_int((task + 1) * TASK_TILES, job->count); k++)
        pc_renew_tile(job->tiling, job->renewal, k);
}

void pc_host_renew(pc_backend *backend, const pc_tiling *tiling, const pc_renewal *renewal)
{
    tile_job job = {tiling, renewal, pc_volume(tiling->tiles), NULL};
    pc_parallel_for(backend->ctx, divide_up(job.count, TASK_TILES),
                    3 * (double)pc_volume(tiling->stencil.shape), 0, renew_task, &job);
}

static int64_t tiles_per_task(int64_t count)
{
    return min_int(divide_up(count, 16), TASK_TILES);
}

static void descend_task(void *arg, int64_t task, void *scratch)
{
    const tile_job *job = arg;
    int64_t share = tiles_per_task(job->count);
    CLEAR((double *)scratch, 2 * pc_volume(job->tiling->patch));
    for (int64_t k = task * share; k < min_int((task + 1) * share, job->count); k++)
        if (!pc_kernel()->descend_tile(job->tiling, job->due[k], scratch))
            job->due[k] = -1;
}

void pc_host_descend(pc_backend *backend, const pc_tiling *tiling, int colour)
{
    pc_host *host = backend->state;
    pc_extent counts = pc_tiles_of_colour(tiling, colour);
    tile_job job = {tiling, NULL, 0,
                    pc_reserve(backend->ctx, &host->work, pc_volume(counts), sizeof *job.due)};
    int64_t entries = 0;
    for (int64_t z = 0; job.due && z < counts.along[0]; z++) {
        for (int64_t y = 0; y < counts.along[1]; y++) {
            for (int64_t x = 0; x < counts.along[2]; x++) {
                int64_t index = pc_coloured_tile(tiling, colour, z, y, x);
                if (tiling->due[index] || tiling->pushing) {
                    tiling->due[index] &= tiling->pushing;
                    job.due[job.count++] = index;
                    entries += tiling->starts[index + 1] - tiling->starts[index];
                }
            }
        }
    }
    if (job.count == 0 ||
        !pc_parallel_for(backend->ctx, divide_up(job.count, tiles_per_task(job.count)),
                         (double)entries * pc_step_cost(&tiling->stencil),
                         (size_t)pc_volume(tiling->patch) * 2 * sizeof(double), descend_task, &job))
        return;
    for (int64_t k = 0; k < job.count; k++)
        if (job.due[k] >= 0)
            pc_wake_around(tiling, job.due[k]);
}
