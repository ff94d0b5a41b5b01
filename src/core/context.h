/* The state of one public call: its first error, its progress and its timings.
 *
 * Internal functions that can fail return false and leave the reason here. Any thread may fail. */
#ifndef PAUCA_CORE_CONTEXT_H
#define PAUCA_CORE_CONTEXT_H

#include <pthread.h>
#include <stdatomic.h>

#include "core/error.h"

typedef enum {
    PHASE_SETUP,
    PHASE_SHADOW,
    PHASE_SWEEP,
    PHASE_SELECT,
    PHASE_GRAM,
    PHASE_NEWTON,
    PHASE_DESCENT,
    PHASE_CERTIFY,
    PHASE_HELD_OUT,
    PHASE_PURSUIT,
    PHASE_SPLITTING,
    PHASE_EXCHANGE,
    PHASE_COUNT
} pc_phase;

typedef enum { TALLY_ROUNDS, TALLY_READS, TALLY_EXCHANGES, TALLY_BYTES, TALLY_COUNT } pc_tally_kind;

/* For ranks.h. All zeros in a call without ranks. */
typedef struct {
    pauca_ranks link;
    bool parted;     /* an error has been shared, or an exchange has failed: none may follow */
    uint64_t digest; /* of all that has been noted */
    /* Working space, by rank. */
    int *lengths;
    int64_t *starts;
    double *values;
} pc_ranks;

struct pauca_context {
    int threads;
    pauca_progress_fn progress;
    void *user;
    pauca_device device;
    pauca_fft_fn fft;
    void *fft_user;

    struct pc_team *team; /* NULL while the call runs on one thread */
    pc_ranks ranks;
    bool frugal; /* memory is so short that even untouched pages count */
    pthread_t caller;
    double started, last_progress;
    _Atomic int64_t done;
    int64_t total;
    _Atomic int64_t nanoseconds[PHASE_COUNT];
    _Atomic double tallies[TALLY_COUNT];
    _Atomic pauca_status status;
    char error[320];
};

void pc_begin(pauca_context *ctx);

/* For the functions that have no device back end. `what` names them in the error. */
bool pc_require_cpu(pauca_context *ctx, const char *what);

/* False once the call has failed or been cancelled. Long loops ask often. */
bool pc_alive(pauca_context *ctx);

/* The same, after showing the caller a fresh gap. */
bool pc_report_gap(pauca_context *ctx, int64_t iteration, double objective, double gap);

double pc_now(void);

/* Charges the time since `since` to a phase, and returns the time now. */
double pc_charge(pauca_context *ctx, pc_phase phase, double since);

void pc_tally(pauca_context *ctx, pc_tally_kind kind, double amount);

/* Overwrites `known`, of `size` bytes, with as much of the caller's struct as it has. NULL keeps
 * the defaults in `known`. */
bool pc_read_sized(pauca_context *ctx, const char *name, const void *given, void *known,
                   size_t size);

#endif
