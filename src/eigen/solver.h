/* What solve.c and thorough.c share. */
#ifndef PAUCA_EIGEN_SOLVER_H
#define PAUCA_EIGEN_SOLVER_H

#include "eigen/solve.h"

#define SURVEY_BUDGET 2e7

typedef struct {
    const pc_eig_request *request;
    const double *start;
    pc_answers *answers;
    pc_search exact, rough;
    pc_search *search; /* the one of those in use */
    pc_survey survey;
    pc_point path; /* the greedy point so far */
    pc_qmm_history qmm;
} pc_solver;

static inline double pc_survey_budget(const pc_eig_request *request, double usual)
{
    return request->work_limit < INFINITY ? request->work_limit / 8 : usual;
}

/* Moves the search to the greedy start or the caller's, and offers it. Limits must rise. */
bool pc_start_answer(pc_solver *s, pc_answer *answer);

bool pc_search_thoroughly(pc_solver *s, pc_answers *answers);

#endif
