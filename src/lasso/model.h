/* The problem on all the user's rows, which every public function sets up the same way. */
#ifndef PAUCA_LASSO_MODEL_H
#define PAUCA_LASSO_MODEL_H

#include "core/threads.h"
#include "lasso/solvers.h"
#include "matrix/gram_parent.h"

typedef struct {
    pc_source source;
    pc_problem problem;
    pc_response response; /* the first */
    pc_gram gram;         /* of every column, where many fits share it */
    pc_gram_parent itself;
} pc_model;

/* Sets the model up, runs body with threads standing by, and frees the model. Progress counts up to
 * `total`. `steps` is roughly the number of penalties or knots, over all folds and responses. */
bool pc_with_model(const pc_request *request, int64_t total, double steps,
                   bool (*body)(pc_model *, void *), void *arg);

/* Runs a job for each fold or response. */
bool pc_for_each_fit(const pc_model *model, int64_t count, pc_task job, void *arg);

/* Writes the grid's penalties, largest first. */
bool pc_fill_grid(pc_model *model, const pauca_grid *grid, double l1_ratio, double *alphas);

/* Builds what many fits can share: the Gram matrix if that pays, and the shadow unless no fit would
 * then need a sweep. */
bool pc_prepare_for_many(pc_model *model, bool gram_pays);

#endif
