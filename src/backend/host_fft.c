/* Transforms on the processor, by the context's own function or else by FFTW. */
#include "backend/host.h"

typedef struct {
    pauca_context *ctx;
    const pc_transform *transform;
    int dims;
    const int64_t *shape;
    int64_t share; /* of the arrays, for each task */
    const struct pc_plan *plan;
} fft_job;

#ifdef PAUCA_HAS_FFTW
#include <fftw3.h>

enum { HAS_FFTW = true };

typedef struct pc_plan {
    pc_extent shape;
    bool inverse, aligned;
    fftw_plan fftw;
    struct pc_plan *next;
} pc_plan;

/* FFTW's planner is shared with the rest of the process, and only FFTW's own lock covers both. */
static pthread_once_t planner_locked = PTHREAD_ONCE_INIT;

/* Estimated plans take microseconds to make, leave the arrays alone, and are the same each time. */
static fftw_plan plan_one(const fft_job *job, bool aligned)
{
    const pc_transform *t = job->transform;
    unsigned flags = FFTW_ESTIMATE | (aligned ? 0 : FFTW_UNALIGNED);
    fftw_iodim64 dims[AXES];
    int64_t real_step = 1;
    int64_t complex_step = 1;
    for (int axis = job->dims - 1; axis >= 0; axis--) {
        int64_t n = job->shape[axis];
        dims[axis] = (fftw_iodim64){n, t->inverse ? complex_step : real_step,
                                    t->inverse ? real_step : complex_step};
        real_step *= n;
        complex_step *= axis == job->dims - 1 ? n / 2 + 1 : n;
    }
    pthread_once(&planner_locked, fftw_make_planner_thread_safe);
    return t->inverse ? fftw_plan_guru64_dft_c2r(job->dims, dims, 0, NULL, (fftw_complex *)t->in,
                                                 t->out, flags)
                      : fftw_plan_guru64_dft_r2c(job->dims, dims, 0, NULL, t->in,
                                                 (fftw_complex *)t->out, flags);
}

static bool find_plan(pc_host *host, fft_job *job)
{
    const pc_transform *t = job->transform;
    bool aligned = fftw_alignment_of(t->in) == 0 && fftw_alignment_of(t->out) == 0 &&
                   pc_volume(t->shape) % 2 == 0;
    pc_plan *plan = host->plans;
    while (plan && (plan->inverse != t->inverse || plan->aligned != aligned ||
                    memcmp(&plan->shape, &t->shape, sizeof t->shape) != 0))
        plan = plan->next;
    if (!plan && NEW(job->ctx, plan, 1)) {
        *plan = (pc_plan){t->shape, t->inverse, aligned, plan_one(job, aligned), host->plans};
        host->plans = plan;
    }
    job->plan = plan;
    return plan && (plan->fftw || pc_fail(job->ctx, PAUCA_OPERATOR_FAILED, "FFTW found no plan"));
}

static void execute(const pc_plan *plan, double *in, double *out)
{
    if (plan->inverse)
        fftw_execute_dft_c2r(plan->fftw, (fftw_complex *)in, out);
    else
        fftw_execute_dft_r2c(plan->fftw, in, (fftw_complex *)out);
}

void pc_host_forget_plans(pc_host *host)
{
    while (host->plans) {
        pc_plan *plan = host->plans;
        host->plans = plan->next;
        if (plan->fftw)
            fftw_destroy_plan(plan->fftw);
        free(plan);
    }
}
#else
enum { HAS_FFTW = false };

static bool find_plan(pc_host *host, fft_job *job)
{
    (void)host;
    return pc_fail(job->ctx, PAUCA_INVALID_OPTION,
                   "this needs an FFT: build pauca with FFTW, or call pauca_context_set_fft");
}

#define execute(plan, in, out) ((void)0)

void pc_host_forget_plans(pc_host *host)
{
    (void)host;
}
#endif

static void transform_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const fft_job *job = arg;
    const pc_transform *t = job->transform;
    int64_t in_step = t->inverse ? 2 * pc_frequencies(t->shape) : pc_volume(t->shape);
    int64_t out_step = t->inverse ? pc_volume(t->shape) : 2 * pc_frequencies(t->shape);
    int64_t first = task * job->share;
    int64_t count = min_int(job->share, t->count - first);
    double *in = t->in + first * in_step;
    double *out = t->out + first * out_step;
    if (job->plan) {
        for (int64_t k = 0; k < count; k++)
            execute(job->plan, in + k * in_step, out + k * out_step);
    } else if (!job->ctx->fft(job->ctx->fft_user, t->inverse, job->dims, job->shape, count, in,
                              out)) {
        pc_fail(job->ctx, PAUCA_OPERATOR_FAILED, "the FFT failed");
    }
}

void pc_host_transform(pc_backend *backend, const pc_transform *transform)
{
    enum { TASK_POINTS = 1 << 15 };
    int64_t points = pc_volume(transform->shape);
    fft_job job = {
        backend->ctx, transform, AXES, transform->shape.along, divide_up(TASK_POINTS, points),
        NULL};
    for (; job.dims > 1 && job.shape[0] == 1; job.dims--)
        job.shape++;
    if (backend->ctx->fft || find_plan(backend->state, &job))
        pc_parallel_for(backend->ctx, divide_up(transform->count, job.share),
                        3 * (double)(points * transform->count), 0, transform_task, &job);
}

bool pc_has_fft(const pauca_context *ctx)
{
    return HAS_FFTW || ctx->device != PAUCA_CPU || ctx->fft;
}
