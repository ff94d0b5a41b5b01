/* A public call starts its own helper threads, and posts its loops on a board that they watch.
 *
 * A loop waits only for helpers that have taken one of its tasks, and the call waits for none. An
 * OpenMP region ends in a barrier instead, which costs milliseconds whenever another program, or
 * another library's spinning pool, holds a core. Its pool also hangs forked children, and exits the
 * process if it cannot start a thread. So OpenMP supplies only the limit on threads, which is how
 * OMP_NUM_THREADS, threadpoolctl and joblib reach the library. */
#include "core/threads.h"

#include <sched.h>
#include <time.h>
#include <unistd.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "core/memory.h"
#include "core/numbers.h"

static const double COST_TO_SHARE = 8e3;
static const double COST_PER_THREAD = 2.5e5;
enum { BRIEF_SCRATCH = 64 << 10 };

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

/* Freed by the last thread to leave it. */
struct pc_team {
    int size;
    atomic_int members, seats_taken;
    atomic_bool finished;
    notice jobs;
    notice loops[]; /* one for each thread */
};

/* 0 on a calling thread. */
static _Thread_local int seat;

/* Returns whether it ran a task. */
static bool work_on(loop *l)
{
    if (l->next >= l->count)
        return false;
    void *scratch = NULL;
    if (l->scratch && !(scratch = pc_allocate(l->ctx, 1, l->scratch)))
        return false;
    for (int64_t index = l->next++; index < l->count && pc_alive(l->ctx); index = l->next++)
        l->task(l->arg, index, scratch);
    free(scratch);
    return true;
}

/* Small problems run thousands of these, and can afford no allocation or atomic step. */
static void run_brief(const loop *l)
{
    _Alignas(64) double scratch[BRIEF_SCRATCH / sizeof(double)];
    for (int64_t index = 0; index < l->count; index++)
        l->task(l->arg, index, scratch);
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

static int thread_limit(int wanted)
{
#ifdef _OPENMP
    if (wanted == 0)
        return omp_in_parallel() ? 1 : (int)min_int(omp_get_max_threads(), omp_get_num_procs());
    int cores = omp_get_num_procs();
#else
    int cores = (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return wanted > 0 ? (int)min_int(wanted, cores) : cores + (wanted < 0) + wanted;
}

static void leave(struct pc_team *team)
{
    if (--team->members == 0)
        free(team);
}

static void *stand_by(void *arg)
{
    struct pc_team *team = arg;
    seat = ++team->seats_taken;
    for (int64_t turns = 0; !team->finished; turns++) {
        if (visit(&team->jobs) || help_with_loops(team))
            turns = 0;
        idle(turns);
    }
    leave(team);
    return NULL;
}

/* A helper that cannot be started is merely missed. */
static void start_helpers(struct pc_team *team)
{
    for (int k = 1; k < team->size; k++) {
        pthread_t thread;
        team->members++;
        if (pthread_create(&thread, NULL, stand_by, team) == 0)
            pthread_detach(thread);
        else
            team->members--;
    }
}

bool pc_with_threads(pauca_context *ctx, double cost, bool (*body)(void *), void *arg)
{
    double worthwhile = cost / COST_PER_THREAD;
    int size = worthwhile < 2 ? 1 : (int)min_real(thread_limit(ctx->threads), worthwhile);
    if (size <= 1)
        return body(arg);
    struct pc_team *team = pc_allocate_zeros(ctx, 1, sizeof *team + (size_t)size * sizeof(notice));
    if (!team)
        return false;
    team->size = size;
    team->members = 1;
    start_helpers(team);
    ctx->team = team;
    bool ok = body(arg);
    ctx->team = NULL;
    team->finished = true;
    leave(team);
    return ok;
}

bool pc_parallel_for(pauca_context *ctx, int64_t count, double cost, size_t scratch, pc_task task,
                     void *arg)
{
    loop l = {ctx, task, arg, count, scratch, 0};
    if (cost < COST_TO_SHARE && scratch <= BRIEF_SCRATCH)
        run_brief(&l);
    else if (ctx->team && count > 1 && cost >= COST_TO_SHARE)
        share(&l, &ctx->team->loops[seat], ctx->team);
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
