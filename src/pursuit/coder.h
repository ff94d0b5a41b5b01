/* Coding from the Gram matrix of every atom, which pays over many signals. */
#ifndef PAUCA_PURSUIT_CODER_H
#define PAUCA_PURSUIT_CODER_H

#include "pursuit/atoms.h"
#include "pursuit/screen.h"

/* Read-only once built, and independent of the caller's matrix. Starts as zeros. */
typedef struct {
    pc_units units;
    int64_t p, step;
    double *Z;          /* the unit atoms, `step` apart */
    const void **atoms; /* where each begins */
    double *centre, *scale, *weight;
    pc_gram gram;
    pc_rough_atoms rough; /* zeros, unless OMP is to be screened */
} pc_dictionary;

/* For coding about so many signals. */
bool pc_dictionary_init(pc_dictionary *dictionary, const pc_atoms *atoms, double signals);
void pc_dictionary_free(pc_dictionary *dictionary);

/* The most non-zeros in a code. */
int64_t pc_code_capacity(const pc_dictionary *dictionary);

enum { MOST_SIGNALS = 32 };

/* One thread's memory for coding up to `width` signals at a time. Starts as zeros. */
typedef struct {
    const pc_dictionary *dictionary;
    pauca_context alone; /* no threads and no callback */
    pc_pursuit pursuit;
    pc_cholesky factor;
    double *signals, *correlations, *vectors, *residual;
    pc_measure *measures;
    const double *prepared[MOST_SIGNALS];
    const double *signal; /* being coded */
    pc_screen screen;
    bool screened;    /* may be cleared between batches */
    int64_t given_up; /* signals that the screen could not finish */
} pc_workspace;

bool pc_workspace_init(pc_workspace *workspace, pauca_context *ctx, const pc_dictionary *dictionary,
                       int64_t width);
void pc_workspace_free(pc_workspace *workspace);

/* Where to put signal t. */
static inline double *pc_signal_at(const pc_workspace *workspace, int64_t t)
{
    return workspace->signals + t * workspace->dictionary->step;
}

/* Normalises and correlates the first `count` signals. Returns the first with a bad value, which
 * is left as it was, or -1. */
int64_t pc_prepare_signals(pc_workspace *workspace, int64_t count);

/* False if the code overflows. */
bool pc_code_signal(pc_workspace *workspace, int64_t t, int64_t *indices, double *values,
                    pauca_code_report *report);

/* Shrinks A'b, given the correlations of the unit atoms with the unit signal. */
pauca_code_report pc_threshold(const pauca_pursuit_options *options, int64_t p, const double *c,
                               const double *scale, double signal_norm, int64_t *indices,
                               double *values);

#endif
