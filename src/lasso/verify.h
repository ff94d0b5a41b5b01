/* Judges solutions of the working set against the whole problem, several with one sweep. */
#ifndef PAUCA_LASSO_VERIFY_H
#define PAUCA_LASSO_VERIFY_H

#include "lasso/certificate.h"
#include "lasso/methods.h"
#include "lasso/residuals.h"
#include "lasso/sweep.h"

/* A penalty in hand. */
typedef struct {
    int64_t index; /* among those asked for; or -1 for a stage on the way, which needs no proof */
    pc_penalty penalty;
    pc_point point;
    pc_goal goal;
    bool by_columns;
    bool draft;   /* the working set is likely to grow, so the last digits can wait */
    int setbacks; /* rounds that made no progress */
    bool last_try;
    double earlier_gap;       /* inside, before this round */
    double earlier_objective; /* the lowest before this round */

    pc_certificate whole;  /* true of the whole problem, and tight unless a column must enter */
    pc_certificate inside; /* of the working set alone */
} pc_trial;

typedef struct {
    pc_sweep sweep;
    int64_t violators; /* outside the set, by their scores */
    pc_subset doubtful;
    pc_residuals residuals;
    pc_buffer face, correlations, doubtful_correlations, terms;
} pc_verifier;

/* It must start as zeros. Free it after a failure too. */
bool pc_verifier_init(pc_verifier *verifier, pc_working_set *set);
void pc_verifier_free(pc_verifier *verifier);

/* Sets the trials' certificates and the sweep's scores. The penalties fall. Overwrites set->b. */
bool pc_verify(pc_verifier *verifier, pc_working_set *set, pc_trial *trials, int64_t count);

#endif
