#include "team.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

_Thread_local long allocations_left = -1;
_Thread_local long exchanges_left = -1;
_Thread_local double spare_bytes;

/* NOLINTBEGIN: the linker chooses these names */
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__real_realloc(void *old, size_t size);
void *__real_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset);

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_aligned_alloc(alignment, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return allocations_left-- == 0 ? NULL : __real_realloc(old, size);
}

void *__wrap_mmap(void *at, size_t size, int protection, int flags, int file, off_t offset)
{
    return spare_bytes > 0 && (double)size > spare_bytes
               ? MAP_FAILED
               : __real_mmap(at, size, protection, flags, file, offset);
}
/* NOLINTEND */

/* Ending is an exchange too, so a rank that ends early is caught at once, and not by a hang. */
typedef struct {
    enum { SUM, GATHER, END } kind;
    int length;
    void *buffer;
} offer;

typedef struct {
    pthread_barrier_t barrier;
    offer offers[MOST_RANKS];
    void (*body)(const pauca_ranks *, void *);
    void *arg;
} team;

typedef struct {
    team *team;
    pauca_ranks ranks;
    pthread_t thread;
} member;

static const offer *meet(member *self, offer own)
{
    offer *offers = self->team->offers;
    offers[self->ranks.rank] = own;
    pthread_barrier_wait(&self->team->barrier);
    if (offers[0].kind != own.kind || offers[0].length != own.length) {
        (void)fprintf(stderr, "ranks 0 and %d made different exchanges\n", self->ranks.rank);
        abort();
    }
    return offers;
}

static bool sum(void *user, double *values, int length)
{
    member *self = user;
    const offer *offers = meet(self, (offer){SUM, length, values});
    double *sums = calloc((size_t)length + 1, sizeof *sums);
    if (!sums)
        abort();
    for (int rank = 0; rank < self->ranks.count; rank++)
        for (int k = 0; k < length; k++)
            sums[k] += ((const double *)offers[rank].buffer)[k];
    pthread_barrier_wait(&self->team->barrier);
    memcpy(values, sums, (size_t)length * sizeof *sums);
    free(sums);
    return exchanges_left-- != 0;
}

static bool gather(void *user, void *buffer, const int *lengths, const int *offsets)
{
    member *self = user;
    int last = self->ranks.count - 1;
    const offer *offers = meet(self, (offer){GATHER, offsets[last] + lengths[last], buffer});
    for (int rank = 0; rank <= last; rank++)
        if (rank != self->ranks.rank)
            memcpy((char *)buffer + offsets[rank], (char *)offers[rank].buffer + offsets[rank],
                   (size_t)lengths[rank]);
    pthread_barrier_wait(&self->team->barrier);
    return exchanges_left-- != 0;
}

static void *play(void *arg)
{
    member *self = arg;
    self->team->body(&self->ranks, self->team->arg);
    meet(self, (offer){END, 0, NULL});
    return NULL;
}

void run_ranks(int count, void (*body)(const pauca_ranks *, void *), void *arg)
{
    team all = {.body = body, .arg = arg};
    member members[MOST_RANKS];
    pthread_barrier_init(&all.barrier, NULL, (unsigned)count);
    for (int rank = 0; rank < count; rank++) {
        member *self = &members[rank];
        *self = (member){&all, {sizeof(pauca_ranks), rank, count, sum, gather, self}, 0};
        if (pthread_create(&self->thread, NULL, play, self) != 0)
            abort();
    }
    for (int rank = 0; rank < count; rank++)
        pthread_join(members[rank].thread, NULL);
    pthread_barrier_destroy(&all.barrier);
}
