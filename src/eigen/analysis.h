/* What PCA, FDA and CCA share: one component after another, or a sweep. */
#ifndef PAUCA_EIGEN_ANALYSIS_H
#define PAUCA_EIGEN_ANALYSIS_H

#include "eigen/covariance.h"
#include "eigen/result.h"

typedef struct pc_analysis pc_analysis;

/* Starts as zeros. An analysis with more to keep puts this first in a struct of its own. */
struct pc_analysis {
    pc_eig_request request;
    pauca_matrix X, Y;
    bool has_y;
    int64_t count; /* of vectors to find */
    pc_covariance cov;
    pauca_eigenvectors *result;
    double *Ax, *Cx; /* scratch */

    /* Opens cov, and completes its pencil. */
    bool (*prepare)(pc_analysis *analysis);
    /* Completes the result for vector t, just appended from the point. Along a sweep each vector is
     * a first component. */
    bool (*describe)(pc_analysis *analysis, int64_t t, const pc_point *point);
    /* Takes the point out of A, before the next component. */
    bool (*deflate)(pc_analysis *analysis, const pc_point *point);
};

/* Begins the call, and reads its arguments. Y may be NULL. */
bool pc_analysis_read(pc_analysis *analysis, pauca_context *ctx, const pauca_matrix *X,
                      const pauca_matrix *Y, const pauca_eig_options *options,
                      pauca_eigenvectors **vectors);

/* Refuses more components than `most`, for the given reason. */
bool pc_check_components(const pc_analysis *analysis, int64_t most, const char *reason);

/* Runs the analysis if the call has not failed, and frees all but the result. */
bool pc_analysis_run(pc_analysis *analysis, pauca_context *ctx);

/* A -= (Ax)(Ax)' / x'Ax, the Schur complement, which keeps A semidefinite. */
bool pc_deflate_by_schur(pc_analysis *analysis, const pc_point *point);

#endif
