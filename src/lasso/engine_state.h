/* What the engine and its planner share. */
#ifndef PAUCA_LASSO_ENGINE_STATE_H
#define PAUCA_LASSO_ENGINE_STATE_H

#include "lasso/engine.h"
#include "lasso/restricted.h"
#include "lasso/selection.h"
#include "lasso/verify.h"

typedef struct {
    const pc_job *job;
    pauca_context *ctx;
    pc_solution *solutions;
    pc_working_set set;
    pc_verifier verifier;
    pc_restricted restricted;
    pc_candidates candidates;

    pc_trial trials[MOST_PROBES];
    int64_t open;
    int64_t next;                      /* the first penalty not yet opened */
    int64_t stages, staged_iterations; /* spent on the way to it */
    /* The solutions at the two lowest penalties so far, and the line through them. */
    pc_point frontier, behind, trend;
    double frontier_l1, behind_l1;

    double scored_l1;       /* at which the scores were taken; below 0 if there are none */
    double *earlier_scores; /* at the penalty before that */
    double earlier_l1;
    double caution; /* how far below the penalty to take candidates, in steps of the penalty */
    int64_t added, support_before; /* in this round */
    bool fruitful;                 /* nearly all the columns last added have entered */
    int64_t sweeps;
    int rough_misses; /* answers from a rough Gram matrix that were not as exact as expected */
} pc_engine;

static inline const pauca_lasso_options *pc_options_of(const pc_engine *e)
{
    return &e->job->problem->request->options;
}

void pc_open_trial(pc_engine *e, int64_t index, pc_penalty penalty);

/* Opens the round's new penalties and chooses its working set. */
bool pc_plan_round(pc_engine *e);

/* `missed` says that the round's working set lacked a column. */
void pc_review_round(pc_engine *e, bool missed);

#endif
