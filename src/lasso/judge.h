/* Certifies, on the processor and from X itself, answers that were found by other means. */
#ifndef PAUCA_LASSO_JUDGE_H
#define PAUCA_LASSO_JUDGE_H

#include "lasso/engine.h"
#include "matrix/design_map.h"

/* Starts as zeros. */
typedef struct {
    pc_backend host;
    pc_design_map map;
    int64_t capacity;
    double *x; /* the caller puts up to `capacity` answers here, in the solver's units */
    double *r, *g;
    pc_buffer terms;
    pc_point point;
} pc_judge;

/* Free it after a failure too. */
bool pc_judge_init(pc_judge *judge, const pc_problem *problem, int64_t capacity);
void pc_judge_free(pc_judge *judge);

/* Sets all but the iterations in the solutions of the job's penalties from `first` on. */
bool pc_judge_answers(pc_judge *judge, const pc_job *job, int64_t first, int64_t count,
                      pc_solution *solutions);

#endif
