/* The processor's back end: its memory and its element-wise loops. */
#include "backend/host.h"

enum { TASK_ELEMENTS = 8192, TASK_BYTES = 2 << 20 };

static void *allocate(pc_backend *backend, int64_t count, size_t size)
{
    return pc_allocate(backend->ctx, count, size);
}

static void release(pc_backend *backend, void *array)
{
    (void)backend;
    free(array);
}

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} copy_job;

static void copy_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const copy_job *job = arg;
    int64_t first = task * TASK_BYTES;
    size_t bytes = (size_t)min_int(TASK_BYTES, (int64_t)job->bytes - first);
    if (job->from)
        memcpy(job->to + first, job->from + first, bytes);
    else
        memset(job->to + first, 0, bytes);
}

static void copy(pc_backend *backend, void *to, const void *from, size_t bytes)
{
    if (to != from)
        pc_parallel_for(backend->ctx, divide_up((int64_t)bytes, TASK_BYTES), 0.03 * (double)bytes,
                        0, copy_task, &(copy_job){to, from, bytes});
}

static void close_host(pc_backend *backend)
{
    pc_host *host = backend->state;
    pc_host_forget_plans(host);
    free(host->work.data);
    free(host);
}

typedef struct {
    const pc_map *map;
    int64_t blocks; /* of each signal */
    double *sums;   /* of each block */
} map_job;

static void map_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const map_job *job = arg;
    int64_t first = task % job->blocks * TASK_ELEMENTS;
    pc_kernel()->map(job->map, task / job->blocks, first,
                     min_int(first + TASK_ELEMENTS, job->map->length), job->sums + task * SUMS);
}

static void map(pc_backend *backend, const pc_map *given)
{
    pc_host *host = backend->state;
    map_job job = {given, divide_up(given->length, TASK_ELEMENTS), NULL};
    int64_t tasks = job.blocks * given->count;
    job.sums = pc_reserve(backend->ctx, &host->work, tasks * SUMS, sizeof *job.sums);
    if (!job.sums ||
        !pc_parallel_for(backend->ctx, tasks, 0.3 * (double)(given->length * given->count), 0,
                         map_task, &job))
        return;
    for (int64_t t = 0; given->sums && t < given->count; t++) {
        for (int k = 0; k < SUMS; k++) {
            double total = 0;
            for (int64_t task = t * job.blocks; task < (t + 1) * job.blocks; task++) {
                double part = job.sums[task * SUMS + k];
                total = k == SUM_LARGEST ? max_real(total, part) : total + part;
            }
            given->sums[k * given->count + t] = total;
        }
    }
}

enum { TASK_FREQUENCIES = 2048 };

static void spectra_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const pc_spectra *job = arg;
    int64_t first = task * TASK_FREQUENCIES;
    pc_kernel()->multiply_spectra(job, first, min_int(first + TASK_FREQUENCIES, job->length));
}

static void multiply_spectra(pc_backend *backend, const pc_spectra *given)
{
    pc_spectra job = *given;
    pc_parallel_for(backend->ctx, divide_up(job.length, TASK_FREQUENCIES),
                    (double)(job.length * job.count), 0, spectra_task, &job);
}

bool pc_open_host(pc_backend *backend)
{
    static const pc_operations operations = {.allocate = allocate,
                                             .release = release,
                                             .copy = copy,
                                             .close = close_host,
                                             .map = map,
                                             .transform = pc_host_transform,
                                             .multiply_spectra = multiply_spectra,
                                             .reframe = pc_host_reframe,
                                             .correlate = pc_host_correlate,
                                             .scatter = pc_host_scatter,
                                             .renew = pc_host_renew,
                                             .descend = pc_host_descend};
    backend->run = &operations;
    backend->state = pc_allocate_zeros(backend->ctx, 1, sizeof(pc_host));
    return backend->state != NULL;
}
