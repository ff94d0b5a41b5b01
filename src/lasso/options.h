/* Reads and checks the arguments that the Lasso's public functions share. */
#ifndef PAUCA_LASSO_OPTIONS_H
#define PAUCA_LASSO_OPTIONS_H

#include "core/context.h"

typedef enum {
    SOLVER_AUTO,
    SOLVER_CD,
    SOLVER_LARS,
    SOLVER_IRLS,
    SOLVER_ISTA, /* the splitting solvers, from here on */
    SOLVER_FISTA,
    SOLVER_PL_ADMM,
    SOLVER_DL_ADMM,
    SOLVER_FFT,
    SOLVER_FFT_LIFTED
} pc_solver;

const char *pc_solver_name(pc_solver solver);

/* NULL means "auto". */
bool pc_read_solver(pauca_context *ctx, const char *name, pc_solver *solver);

typedef struct {
    pauca_context *ctx;
    pauca_matrix X; /* if it is sharded: this rank's part, with the columns of the whole */
    struct pc_shards *shards; /* NULL unless it is */
    const double *y;
    pauca_lasso_options options;
    pc_solver solver;
    const char *X_name, *y_name; /* in messages */
    /* How many fits the call will make, or 0 if unknown; and alpha times l1_ratio if it is one. */
    int64_t fits;
    double only_l1;
} pc_request;

/* Begins the call. y holds `responses` vectors. */
bool pc_read_request(pc_request *request, pauca_context *ctx, const pauca_matrix *X,
                     const double *y, int64_t responses, const pauca_lasso_options *options);

/* Checks that every rank is in the function of that name. */
bool pc_match_call(pauca_context *ctx, const char *function);

/* Ends it, after a failure too. Returns whether the call has succeeded, on every rank. */
bool pc_end_request(pc_request *request);

bool pc_read_grid(pauca_context *ctx, const pauca_grid *given, pauca_grid *grid);
bool pc_check_non_negative(pauca_context *ctx, const char *name, double alpha);
bool pc_check_positive(pauca_context *ctx, const char *name, double alpha);
bool pc_check_stopping(pauca_context *ctx, double tol, int64_t max_iter);
bool pc_check_l1_ratio(pauca_context *ctx, double l1_ratio);
bool pc_check_outputs(pauca_context *ctx, const double *coef, const pauca_report *reports);

/* Fills report `index` of the caller's array, as far as the caller's struct reaches. */
void pc_write_report(pauca_report *reports, int64_t index, pauca_report report);

#endif
