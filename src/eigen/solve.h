/* Solves one pencil by the method asked for, at one limit or along a sweep. */
#ifndef PAUCA_EIGEN_SOLVE_H
#define PAUCA_EIGEN_SOLVE_H

#include "eigen/request.h"

typedef struct {
    pc_limits limits;
    pc_point point;
    double bound;
    bool optimal;
} pc_answer;

/* An answer for each distinct limit, rising. */
typedef struct {
    int64_t count;
    pc_answer *at;
} pc_answers;

/* The variables from `split` on are a second view. Free them after a failure too. */
bool pc_answers_init(pc_answers *answers, const pc_eig_request *request, int64_t n, int64_t split);
void pc_answers_free(pc_answers *answers);

bool pc_all_optimal(const pc_answers *answers);

/* The answer for vector t of a sweep; without one, the only answer. */
pc_answer *pc_answer_for(const pc_answers *answers, const pc_eig_request *request, int64_t t);

/* Overwrites the answers. `start` is NULL, or n values in the pencil's units. */
bool pc_solve(const pc_pencil *pencil, const pc_eig_request *request, const double *start,
              pc_answers *answers);

/* Whether a rough pencil would spare pc_solve nearly all its use of the true one. */
static inline bool pc_can_use_rough(const pc_eig_request *request, const pc_answers *answers,
                                    int64_t n)
{
    int64_t most = answers->at[answers->count - 1].limits.total;
    return pc_is_thorough(request) && most > 1 && most < n;
}

/* The cost of pc_solve, as far as the number of threads depends on it. */
static inline double pc_solve_cost(int64_t variables)
{
    return 2e4 * (double)variables;
}

/* ---- survey.c ------------------------------------------------------------------------------ */

/* One look at every row, or at as many as are affordable. */
typedef struct {
    int64_t rows;
    int64_t *variables;
    double *promise; /* [answer][row]: how good a start each variable should make */
    int64_t pair[2]; /* the best that was seen; the second is -1 if there is none */
    double squares;  /* of A's entries, if it saw them all for the bounds; or infinity */
} pc_survey;

/* What is to be exact among the rows seen: nothing, the pair, or Gershgorin's bound. */
typedef enum { SURVEY_FOR_STARTS, SURVEY_FOR_PAIR, SURVEY_FOR_BOUNDS } pc_survey_aim;

/* Also lowers the answers' bounds. */
bool pc_survey_rows(pc_survey *survey, const pc_pencil *pencil, bool positive, pc_survey_aim aim,
                    double budget, pc_answers *answers);
void pc_survey_free(pc_survey *survey);

/* ---- proof.c ------------------------------------------------------------------------------- */

/* Marks the answers whose bounds meet their values. */
void pc_settle(const pc_pencil *pencil, pc_answers *answers);

/* Branch and bound, within a cost for each answer that is not yet optimal. It may improve them.
 * With `if_small` it takes only those that have few supports. */
bool pc_prove(pc_search *search, pc_answers *answers, double budget, bool if_small);

/* Lowers the bounds by the dense eigenvalue, and then by trees within a cost for each.
 * `squares` is as a survey gives it. */
bool pc_tighten(pc_search *search, pc_answers *answers, double squares, double budget);

/* The costly bounds, from nothing but the answers' limits and values. */
bool pc_bound_closely(const pc_pencil *pencil, bool positive, pc_answers *answers);

/* ---- restarts.c ---------------------------------------------------------------------------- */

/* Improves the answers that are not optimal, from many starts. search->work receives the cost. If
 * the search is on a rough pencil, `judge` is one on the true pencil, and otherwise NULL. */
bool pc_restart(pc_search *search, pc_search *judge, const pc_eig_request *request,
                const pc_survey *survey, pc_answers *answers);

/* Keeps the search's point if it beats the answer's. */
static inline void pc_offer(const pc_search *search, pc_answer *answer)
{
    if (pc_beats(search->pencil, &search->point, &answer->point))
        pc_point_copy(&answer->point, &search->point);
}

#endif
