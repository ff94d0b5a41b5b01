/* OpenMP supplies the threads and their limits, in one parallel region for each public call. Loops
 * are posted on a board within it. A region for each loop would end in a barrier, which costs
 * milliseconds whenever another program, or another library's spinning pool, holds a core. Here a
 * loop waits only for threads that have taken one of its tasks. */
#include "core/threads.h"

#include <sched.h>
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/memory.h"

static const double COST_TO_SHARE = 8e3;

typedef struct {
    pauca_context *ctx;
    pc_task task;
    void *arg;
    int64_t count;
    size_t scratch;
    _Atomic int64_t next;
} loop;

/* The loop lives on its owner's stack, so the owner leaves only when the visitors have. */
typedef struct {
    _Alignas(64) _Atomic(loop *) posted;
    atomic_int visitors;
} notice;

struct pc_team {
    notice jobs;
    notice *loops; /* one for each thread */
    int size;
    atomic_bool finished;
};

/* Returns whether it ran a task. */
static bool work_on(loop *l)
{
    void *scratch = NULL;
    if (l->next >= l->count || (l->scratch && !(scratch = pc_allocate(l->ctx, 1, l->scratch))))
        return false;
    for (int64_t index = l->next++; index < l->count && pc_alive(l->ctx); index = l->next++)
        l->task(l->arg, index, scratch);
    free(scratch);
    return true;
}

static bool visit(notice *n)
{
    if (!n->posted)
        return false;
    n->visitors++;
    loop *l = n->posted;
    bool worked = l && work_on(l);
    n->visitors--;
    return worked;
}

static bool help_with_loops(struct pc_team *team)
{
    bool worked = false;
    for (int thread = 0; thread < team->size; thread++)
        worked |= visit(&team->loops[thread]);
    return worked;
}

/* Spins for microseconds, yields for milliseconds, and then naps. */
static void idle(int64_t turns)
{
    if (turns > 10000)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    else if (turns > 2000)
        sched_yield();
}

static void share(loop *l, notice *n, struct pc_team *team)
{
    n->posted = l;
    work_on(l);
    n->posted = NULL;
    for (int64_t turns = 0; n->visitors > 0; turns++) {
        if (n == &team->jobs && help_with_loops(team))
            turns = 0;
        pc_alive(l->ctx);
        idle(turns);
    }
}

#ifdef _OPENMP

static const double COST_TO_WAKE = 1.5e5;

static int thread_number(void)
{
    return omp_get_thread_num();
}

static int thread_limit(int wanted)
{
    if (wanted == 0)
        return omp_get_max_threads();
    int cores = omp_get_num_procs();
    return wanted < 0 ? cores + 1 + wanted : (wanted < cores ? wanted : cores);
}

/* A forked child has none of the pool's threads, and would wait for them for ever. */
static void release_pool(void)
{
    omp_pause_resource_all(omp_pause_soft);
}

static void watch_forks(void)
{
    pthread_atfork(release_pool, NULL, NULL);
}

static void stand_by(struct pc_team *team)
{
    for (int64_t turns = 0; !team->finished; turns++) {
        if (visit(&team->jobs) || help_with_loops(team))
            turns = 0;
        idle(turns);
    }
}

bool pc_with_threads(pauca_context *ctx, double cost, bool (*body)(void *), void *arg)
{
    struct pc_team team = {.size = cost < COST_TO_WAKE ? 1 : thread_limit(ctx->threads)};
    if (team.size <= 1)
        return body(arg);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (!NEW_ZEROS(ctx, team.loops, team.size))
        return false;
    bool ok = false;
    ctx->team = &team;
#pragma omp parallel num_threads(team.size)
    {
        if (thread_number() == 0) {
            ok = body(arg);
            team.finished = true;
        } else {
            stand_by(&team);
        }
    }
    ctx->team = NULL;
    free(team.loops);
    return ok;
}

#else

static int thread_number(void)
{
    return 0;
}

bool pc_with_threads(pauca_context *ctx, double cost, bool (*body)(void *), void *arg)
{
    (void)ctx;
    (void)cost;
    return body(arg);
}

#endif

bool pc_parallel_for(pauca_context *ctx, int64_t count, double cost, size_t scratch, pc_task task,
                     void *arg)
{
    loop l = {ctx, task, arg, count, scratch, 0};
    if (ctx->team && count > 1 && cost >= COST_TO_SHARE)
        share(&l, &ctx->team->loops[thread_number()], ctx->team);
    else
        work_on(&l);
    return ctx->status == PAUCA_OK;
}

bool pc_parallel_jobs(pauca_context *ctx, int64_t count, pc_task job, void *arg)
{
    loop l = {ctx, job, arg, count, 0, 0};
    if (ctx->team && count > 1)
        share(&l, &ctx->team->jobs, ctx->team);
    else
        work_on(&l);
    return ctx->status == PAUCA_OK;
}
