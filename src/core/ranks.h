/* Exchanges among the ranks that share a call. In a call without ranks they do nothing.
 *
 * Every rank must make the same exchanges, on the calling thread. A rank that fails just returns
 * towards pc_ranks_leave: wherever the others then are, their next exchange gives them its error,
 * and no exchange follows. */
#ifndef PAUCA_CORE_RANKS_H
#define PAUCA_CORE_RANKS_H

#include "core/memory.h"

/* For the cost models: of a short exchange, and of each value in a long one. */
#define EXCHANGE_COST 3e3
#define SUM_COST 2.0

static inline bool pc_has_ranks(const pauca_context *ctx)
{
    return ctx->ranks.link.count > 0;
}

/* Call pc_ranks_leave after a failure too. It returns whether the call succeeded, on every rank. */
bool pc_ranks_join(pauca_context *ctx, const pauca_ranks *ranks);
bool pc_ranks_leave(pauca_context *ctx);

bool pc_ranks_sum(pauca_context *ctx, double *values, int64_t count);
bool pc_ranks_sum_count(pauca_context *ctx, int64_t *count);

/* Also gives the first rank that has the largest value, unless `holder` is NULL. */
bool pc_ranks_max(pauca_context *ctx, double *value, int *holder);

/* Rank k has elements starts[k] to starts[k + 1] - 1 of the array, and gets the others. */
bool pc_ranks_gather(pauca_context *ctx, void *array, const int64_t *starts, size_t size);

/* The same where rank k has element k. */
bool pc_ranks_gather_each(pauca_context *ctx, void *array, size_t size);

/* The buffer holds `kept` elements and then *count of this rank's, which become those of every rank
 * in turn. The buffer may move. */
bool pc_ranks_collect(pauca_context *ctx, pc_buffer *buffer, int64_t kept, int64_t *count,
                      size_t size);

/* Gives every rank the values of one. */
bool pc_ranks_spread(pauca_context *ctx, int holder, double *values, int64_t count);

/* Notes data that must be the same on every rank, or else the next exchange fails. NULL is noted as
 * an absence. */
void pc_ranks_note(pauca_context *ctx, const void *array, int64_t count, size_t size);

/* The same, followed by an exchange whose error names the data. */
bool pc_ranks_match(pauca_context *ctx, const char *name, const void *array, int64_t count,
                    size_t size);

#define NOTE(ctx, array, count) pc_ranks_note(ctx, array, count, sizeof *(array))
#define MATCH(ctx, name, array, count) pc_ranks_match(ctx, name, array, count, sizeof *(array))

#endif
