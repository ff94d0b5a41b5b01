/* The checked arguments and the set-up that every pursuit shares. */
#ifndef PAUCA_PURSUIT_ATOMS_H
#define PAUCA_PURSUIT_ATOMS_H

#include "lasso/model.h"
#include "pursuit/steps.h"

typedef struct {
    pc_request request;
    pauca_pursuit_options options; /* with any noise turned into max_residual */
} pc_pursuit_request;

/* Begins the call. The request's y is left for the caller to set. */
bool pc_read_pursuit(pc_pursuit_request *call, pauca_context *ctx, const pauca_matrix *A,
                     const pauca_pursuit_options *options);

/* What converts between a pursuit's units and the user's, for any signal. */
typedef struct {
    pauca_pursuit_options options;
    int64_t n, rank;
    double penalty_unit; /* the user's penalty at level 1, for a signal of unit norm */
} pc_units;

typedef struct {
    pc_units units;
    /* The Lasso's problem, borrowed, with entries of its own: 1 / weight. The least is 1. */
    pc_problem problem;
    double largest_entry;
} pc_atoms;

/* `steps` is a rough count over all signals. */
bool pc_atoms_init(pc_atoms *atoms, pc_problem *problem, const pauca_pursuit_options *options,
                   double steps);
void pc_atoms_free(pc_atoms *atoms);

/* For one signal. */
double pc_expected_steps(const pauca_pursuit_options *options, int64_t n, int64_t p);

pc_limits pc_limits_for(const pc_units *units, double signal_norm);

/* Fills all but the count and the intercept. */
pauca_code_report pc_describe(const pc_units *units, const pc_pursuit *pursuit, double signal_norm);

#endif
