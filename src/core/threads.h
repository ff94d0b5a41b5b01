/* Parallel loops. Costs, here and in the solvers' cost models, are rough nanoseconds on one core.
 *
 * Callers split work by its size and never by the number of threads, so results do not depend on
 * that number. */
#ifndef PAUCA_CORE_THREADS_H
#define PAUCA_CORE_THREADS_H

#include "core/context.h"

/* Runs body on the calling thread, with other threads standing by for its loops if `cost` is worth
 * waking them. */
bool pc_with_threads(pauca_context *ctx, double cost, bool (*body)(void *), void *arg);

typedef void (*pc_task)(void *arg, int64_t index, void *scratch);

/* Runs task for each index below count, in any order, with `scratch` bytes of its own. `cost` is
 * that of all the tasks. They may not start loops themselves, unless there is only one. Stops early
 * if the call fails. */
bool pc_parallel_for(pauca_context *ctx, int64_t count, double cost, size_t scratch, pc_task task,
                     void *arg);

/* The same for long jobs, such as folds, which may call pc_parallel_for. Threads that run out of
 * jobs help with those loops. */
bool pc_parallel_jobs(pauca_context *ctx, int64_t count, pc_task job, void *arg);

#endif
