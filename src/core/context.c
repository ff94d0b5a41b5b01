#include "core/context.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double HEARTBEAT_SECONDS = 0.05;

const char *pauca_version(void)
{
    return PAUCA_VERSION;
}

pauca_context *pauca_context_create(void)
{
    return calloc(1, sizeof(pauca_context));
}

void pauca_context_destroy(pauca_context *ctx)
{
    free(ctx);
}

const char *pauca_context_error(const pauca_context *ctx)
{
    return ctx ? ctx->error : "ctx is NULL";
}

void pauca_context_set_threads(pauca_context *ctx, int threads)
{
    if (ctx)
        ctx->threads = threads;
}

void pauca_context_set_progress(pauca_context *ctx, pauca_progress_fn fn, void *user)
{
    if (ctx) {
        ctx->progress = fn;
        ctx->user = user;
    }
}

void pauca_context_set_device(pauca_context *ctx, pauca_device device)
{
    if (ctx)
        ctx->device = device;
}

void pauca_context_set_fft(pauca_context *ctx, pauca_fft_fn fn, void *user)
{
    if (ctx) {
        ctx->fft = fn;
        ctx->fft_user = user;
    }
}

const char *pauca_context_phase(const pauca_context *ctx, int phase, double *seconds)
{
    static const char *const names[PHASE_COUNT] = {"set-up",   "shadow",  "sweep",     "select",
                                                   "gram",     "newton",  "descent",   "certify",
                                                   "held-out", "pursuit", "splitting", "exchange"};
    if (!ctx || phase < 0 || phase >= PHASE_COUNT)
        return NULL;
    if (seconds)
        *seconds = 1e-9 * (double)ctx->nanoseconds[phase];
    return names[phase];
}

const char *pauca_context_tally(const pauca_context *ctx, int tally, double *value)
{
    static const char *const names[TALLY_COUNT] = {"rounds", "reads", "exchanges", "bytes"};
    if (!ctx || tally < 0 || tally >= TALLY_COUNT)
        return NULL;
    if (value)
        *value = ctx->tallies[tally];
    return names[tally];
}

void pc_tally(pauca_context *ctx, pc_tally_kind kind, double amount)
{
    /* An atomic += on a double would need libatomic. */
    double old = ctx->tallies[kind];
    while (amount > 0 && !atomic_compare_exchange_weak(&ctx->tallies[kind], &old, old + amount)) {
    }
}

#ifdef CLOCK_MONOTONIC_COARSE
#define QUICK_CLOCK CLOCK_MONOTONIC_COARSE
#else
#define QUICK_CLOCK CLOCK_MONOTONIC
#endif

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double pc_now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double pc_charge(pauca_context *ctx, pc_phase phase, double since)
{
    double now = pc_now();
    ctx->nanoseconds[phase] += (int64_t)(1e9 * (now - since));
    return now;
}

void pc_begin(pauca_context *ctx)
{
    *ctx = (pauca_context){.threads = ctx->threads,
                           .progress = ctx->progress,
                           .user = ctx->user,
                           .device = ctx->device,
                           .fft = ctx->fft,
                           .fft_user = ctx->fft_user};
    ctx->caller = pthread_self();
    ctx->started = ctx->last_progress = pc_now();
}

bool pc_fail(pauca_context *ctx, pauca_status status, const char *format, ...)
{
    pauca_status none = PAUCA_OK;
    if (atomic_compare_exchange_strong(&ctx->status, &none, status)) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(ctx->error, sizeof ctx->error, format, arguments);
        va_end(arguments);
    }
    return false;
}

bool pc_require_cpu(pauca_context *ctx, const char *what)
{
    return ctx->device == PAUCA_CPU ||
           pc_fail(ctx, PAUCA_INVALID_OPTION, "%s does not support device 'cuda'", what);
}

static bool has_listener(const pauca_context *ctx)
{
    return ctx->progress && ctx->status == PAUCA_OK && pthread_equal(ctx->caller, pthread_self());
}

bool pc_report_gap(pauca_context *ctx, int64_t iteration, double objective, double gap)
{
    if (has_listener(ctx)) {
        ctx->last_progress = pc_now();
        pauca_progress progress = {ctx->done, ctx->total, iteration,
                                   objective, gap,        ctx->last_progress - ctx->started};
        if (!ctx->progress(&progress, ctx->user))
            pc_fail(ctx, PAUCA_CANCELLED, "cancelled by the progress callback");
    }
    return ctx->status == PAUCA_OK;
}

bool pc_alive(pauca_context *ctx)
{
    if (has_listener(ctx) && seconds_on(QUICK_CLOCK) - ctx->last_progress > HEARTBEAT_SECONDS)
        return pc_report_gap(ctx, 0, NAN, NAN);
    return ctx->status == PAUCA_OK;
}

bool pc_read_sized(pauca_context *ctx, const char *name, const void *given, void *known,
                   size_t size)
{
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;
    if (given_size <= sizeof given_size || given_size > size)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "%s has size %zu where this library expects %zu: it was not initialised, "
                       "or comes from a newer pauca.h",
                       name, given_size, size);
    memcpy(known, given, given_size);
    return true;
}
