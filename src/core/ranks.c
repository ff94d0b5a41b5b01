/* Every exchange opens with a sum of one fixed length, so that any two exchanges can meet. It tells
 * whether a rank has failed, and whether all are at the same step with the same noted data. */
#include "core/ranks.h"

#include <stdio.h>

#include "core/numbers.h"
#include "core/random.h"

/* The opening: a count of failures, pieces of the digest and their squares, and a short sum. */
enum { PIECES = 3, PIECE_BITS = 16, RIDERS_AT = 1 + 2 * PIECES, RIDERS = 9 };
/* These keep the sums of squares exact, and lengths and offsets within an int. */
enum { MOST_RANKS = 1 << 20, MOST_BYTES = 1 << 30 };
enum { SUM, GATHER, MEETING };

static bool accept(pauca_context *ctx, bool succeeded, size_t bytes)
{
    pc_tally(ctx, TALLY_EXCHANGES, 1);
    pc_tally(ctx, TALLY_BYTES, (double)bytes);
    ctx->ranks.parted |= !succeeded;
    return succeeded || pc_fail(ctx, PAUCA_OPERATOR_FAILED, "an exchange between the ranks failed");
}

static bool send_sum(pauca_context *ctx, double *values, int64_t count)
{
    const pauca_ranks *link = &ctx->ranks.link;
    return accept(ctx, link->sum(link->user, values, (int)count), (size_t)count * sizeof *values);
}

/* Gives every rank the first failing rank's error. It uses only sums, which need no memory. */
static bool part(pauca_context *ctx, bool name_rank)
{
    enum { LENGTH = sizeof ctx->error };
    int rank = ctx->ranks.link.rank;
    int first = 0;
    ctx->ranks.parted = true;
    for (int end = ctx->ranks.link.count; end - first > 1;) {
        int middle = first + (end - first) / 2;
        double failures = ctx->status != PAUCA_OK && rank < middle;
        if (!send_sum(ctx, &failures, 1))
            return false;
        *(failures > 0 ? &end : &first) = middle;
    }
    double letters[LENGTH + 1] = {0};
    for (int k = 0; rank == first && k <= LENGTH; k++)
        letters[k] = k < LENGTH ? (unsigned char)ctx->error[k] : ctx->status;
    if (!send_sum(ctx, letters, LENGTH + 1))
        return false;
    unsigned char message[LENGTH];
    for (int k = 0; k < LENGTH; k++)
        message[k] = (unsigned char)letters[k];
    char origin[32] = "";
    if (name_rank)
        (void)snprintf(origin, sizeof origin, "on rank %d: ", first);
    ctx->status = PAUCA_OK;
    return pc_fail(ctx, (pauca_status)letters[LENGTH], "%s%s", origin, (char *)message);
}

/* `riders` is NULL, or holds `size` values to sum on the way. */
static bool open_exchange(pauca_context *ctx, int kind, int64_t size, double *riders,
                          const char *name)
{
    pc_ranks *ranks = &ctx->ranks;
    if (ranks->parted)
        return false;
    int64_t step[] = {kind, size};
    NOTE(ctx, step, 2);
    double opening[RIDERS_AT + RIDERS] = {ctx->status != PAUCA_OK};
    double pieces[PIECES];
    for (int k = 0; k < PIECES; k++) {
        pieces[k] = (uint16_t)(ranks->digest >> (PIECE_BITS * k));
        opening[1 + k] = pieces[k];
        opening[1 + PIECES + k] = pieces[k] * pieces[k];
    }
    if (riders)
        COPY(opening + RIDERS_AT, riders, size);
    if (!send_sum(ctx, opening, RIDERS_AT + RIDERS))
        return false;
    double count = ranks->link.count;
    if (opening[0] > 0)
        return part(ctx, opening[0] < count);
    /* A rank that finds its own value and square to be the means knows that nothing varies. */
    bool same = true;
    for (int k = 0; k < PIECES; k++)
        same &= opening[1 + k] == count * pieces[k] &&
                opening[1 + PIECES + k] == count * pieces[k] * pieces[k];
    if (same && riders)
        COPY(riders, opening + RIDERS_AT, size);
    if (same)
        return true;
    if (name)
        pc_fail(ctx, PAUCA_INVALID_OPTION, "%s must be the same on every rank, but differs", name);
    pc_fail(ctx, PAUCA_INVALID_OPTION,
            "the ranks are out of step: each must make the same calls, with the same build of "
            "pauca, on the same family of processor");
    return part(ctx, false);
}

void pc_ranks_note(pauca_context *ctx, const void *array, int64_t count, size_t size)
{
    if (!pc_has_ranks(ctx))
        return;
    size_t bytes = array ? (size_t)count * size : 0;
    uint64_t digest = ctx->ranks.digest ^ bytes;
    for (size_t at = 0; at < bytes; at += sizeof digest) {
        uint64_t word = 0;
        memcpy(&word, (const char *)array + at,
               bytes - at < sizeof word ? bytes - at : sizeof word);
        digest = next_random(&digest) ^ word;
    }
    ctx->ranks.digest = next_random(&digest);
}

bool pc_ranks_match(pauca_context *ctx, const char *name, const void *array, int64_t count,
                    size_t size)
{
    pc_ranks_note(ctx, array, count, size);
    return !pc_has_ranks(ctx) || open_exchange(ctx, MEETING, 0, NULL, name);
}

static bool read_link(pauca_context *ctx, const pauca_ranks *given)
{
    pauca_ranks link = {0};
    if (!pc_read_sized(ctx, "ranks", given, &link, sizeof link))
        return false;
    if (!link.sum || !link.gather)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "ranks lacks its sum or its gather");
    if (link.rank < 0 || link.rank >= link.count || link.count > MOST_RANKS)
        return pc_fail(ctx, PAUCA_INVALID_OPTION,
                       "ranks has rank %d of %d, but needs 0 <= rank < count <= %d", link.rank,
                       link.count, MOST_RANKS);
    ctx->ranks.link = link;
    return true;
}

bool pc_ranks_join(pauca_context *ctx, const pauca_ranks *given)
{
    pc_ranks *ranks = &ctx->ranks;
    return read_link(ctx, given) && NEW(ctx, ranks->lengths, 2 * ranks->link.count) &&
           NEW(ctx, ranks->starts, ranks->link.count + 1) &&
           NEW(ctx, ranks->values, ranks->link.count);
}

bool pc_ranks_leave(pauca_context *ctx)
{
    if (pc_has_ranks(ctx)) {
        open_exchange(ctx, MEETING, 0, NULL, NULL);
        free(ctx->ranks.lengths);
        free(ctx->ranks.starts);
        free(ctx->ranks.values);
        ctx->ranks = (pc_ranks){0};
    }
    return ctx->status == PAUCA_OK;
}

pauca_status pauca_agree(pauca_context *ctx, const pauca_ranks *ranks, pauca_status status,
                         const char *message)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    pc_begin(ctx);
    if (read_link(ctx, ranks) && status != PAUCA_OK)
        pc_fail(ctx, status, "%s", message ? message : "failed");
    pc_ranks_leave(ctx);
    return ctx->status;
}

bool pc_ranks_sum(pauca_context *ctx, double *values, int64_t count)
{
    enum { MOST = MOST_BYTES / sizeof *values };
    if (!pc_has_ranks(ctx))
        return true;
    double since = pc_now();
    bool ok = open_exchange(ctx, SUM, count, count <= RIDERS ? values : NULL, NULL);
    for (int64_t first = 0; ok && count > RIDERS && first < count; first += MOST)
        ok = send_sum(ctx, values + first, min_int(MOST, count - first));
    pc_charge(ctx, PHASE_EXCHANGE, since);
    return ok;
}

bool pc_ranks_sum_count(pauca_context *ctx, int64_t *count)
{
    double sum = (double)*count;
    bool ok = pc_ranks_sum(ctx, &sum, 1);
    *count = (int64_t)sum;
    return ok;
}

bool pc_ranks_spread(pauca_context *ctx, int holder, double *values, int64_t count)
{
    if (ctx->ranks.link.rank != holder)
        CLEAR(values, count);
    return pc_ranks_sum(ctx, values, count);
}

bool pc_ranks_gather(pauca_context *ctx, void *array, const int64_t *starts, size_t size)
{
    if (!pc_has_ranks(ctx))
        return true;
    double since = pc_now();
    const pauca_ranks *link = &ctx->ranks.link;
    int *lengths = ctx->ranks.lengths;
    int *offsets = lengths + link->count;
    int64_t total = starts[link->count] * (int64_t)size;
    NOTE(ctx, starts, link->count + 1);
    bool ok = open_exchange(ctx, GATHER, total, NULL, NULL);
    for (int64_t first = starts[0] * (int64_t)size; ok && first < total; first += MOST_BYTES) {
        int64_t window = min_int(MOST_BYTES, total - first);
        for (int k = 0; k < link->count; k++) {
            int64_t begin = min_int(max_int(starts[k] * (int64_t)size - first, 0), window);
            int64_t end = min_int(max_int(starts[k + 1] * (int64_t)size - first, 0), window);
            offsets[k] = (int)begin;
            lengths[k] = (int)(end - begin);
        }
        ok = accept(ctx, link->gather(link->user, (char *)array + first, lengths, offsets),
                    (size_t)window);
    }
    pc_charge(ctx, PHASE_EXCHANGE, since);
    return ok;
}

bool pc_ranks_gather_each(pauca_context *ctx, void *array, size_t size)
{
    for (int k = 0; pc_has_ranks(ctx) && k <= ctx->ranks.link.count; k++)
        ctx->ranks.starts[k] = k;
    return pc_ranks_gather(ctx, array, ctx->ranks.starts, size);
}

bool pc_ranks_max(pauca_context *ctx, double *value, int *holder)
{
    int first = 0;
    if (pc_has_ranks(ctx)) {
        double *values = ctx->ranks.values;
        values[ctx->ranks.link.rank] = *value;
        if (!pc_ranks_gather_each(ctx, values, sizeof *values))
            return false;
        for (int k = 1; k < ctx->ranks.link.count; k++)
            first = values[k] > values[first] ? k : first;
        *value = values[first];
    }
    if (holder)
        *holder = first;
    return true;
}

bool pc_ranks_collect(pauca_context *ctx, pc_buffer *buffer, int64_t kept, int64_t *count,
                      size_t size)
{
    if (!pc_has_ranks(ctx))
        return true;
    pc_ranks *ranks = &ctx->ranks;
    ranks->values[ranks->link.rank] = (double)*count;
    if (!pc_ranks_gather_each(ctx, ranks->values, sizeof *ranks->values))
        return false;
    int64_t *starts = ranks->starts;
    starts[0] = kept;
    for (int k = 0; k < ranks->link.count; k++)
        starts[k + 1] = starts[k] + (int64_t)ranks->values[k];
    int64_t total = starts[ranks->link.count];
    if (total == kept)
        return true;
    if ((size_t)total * size > buffer->bytes) {
        if (!pc_resize(ctx, &buffer->data, total, size))
            return false;
        buffer->bytes = (size_t)total * size;
    }
    char *array = buffer->data;
    memmove(array + (size_t)starts[ranks->link.rank] * size, array + (size_t)kept * size,
            (size_t)*count * size);
    *count = total - kept;
    return pc_ranks_gather(ctx, array, starts, size);
}
