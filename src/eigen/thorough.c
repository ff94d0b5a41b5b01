/* The methods `auto` and `exact`: a survey, a descent, many starts and then a proof. All but the
 * proof use the rough pencil, if there is one. */
#include "eigen/solver.h"

/* Costs, for one answer. */
static const double PCA_SURVEY_BUDGET = 2e8; /* a small cluster is found only from its own rows */
static const double FIRST_DESCENT_BUDGET = 2e8;
static const double SMALL_PROOF_BUDGET = 2e9; /* where the supports are few; it takes far less */
static const double LEAST_PROOF_BUDGET = 1e6; /* which a sweep's answers share */
static const double MOST_PROOF_BUDGET = 2e7;
static const double EXACT_BUDGET = 3e10;

/* A first value lets the survey pass over variables whose variance is too small to matter. */
static bool start_from_diagonal(pc_solver *s, pc_answers *answers)
{
    pc_search *search = s->search;
    if (!search->pencil->semidefinite || search->pencil->has_c || s->start)
        return true;
    pc_point_copy(&search->point, &s->path);
    for (pc_answer *answer = answers->at; answer < answers->at + answers->count; answer++) {
        search->limits = answer->limits;
        if (!answer->optimal && !pc_tpm_briefly(search))
            return false;
        pc_offer(search, answer);
    }
    return true;
}

/* Outside PCA the restarts are less sure, and DEC and CWA cost little beside them. With the results
 * of those two in hand, the answer cannot fall below them. */
static bool run_rivals(pc_solver *s, pc_answer *answer)
{
    pc_search *search = s->search;
    pc_point start;
    bool ok = pc_point_init(&start, search->ctx, search->point.count);
    if (ok)
        pc_point_copy(&start, &search->point);
    for (int rival = 0; ok && rival < 2; rival++) {
        ok = rival == 0 ? pc_dec(search, pc_dec_settings_of(s->request)) : pc_cwa(search);
        if (ok)
            pc_offer(search, answer);
        pc_point_copy(&search->point, &start);
    }
    pc_point_free(&start);
    return ok;
}

/* One descent for each answer, from the greedy start or the caller's. */
static bool descend(pc_solver *s, pc_answers *answers)
{
    pc_search *search = s->search;
    for (int64_t t = 0; t < answers->count; t++) {
        pc_answer *answer = &answers->at[t];
        if (answer->optimal)
            continue;
        if (!pc_start_answer(s, answer))
            return false;
        /* The restarts will carry a better point down from the largest limit. */
        if (search->is_like_pca && t + 1 < answers->count)
            continue;
        search->work_limit = search->work + min_real(s->request->work_limit, FIRST_DESCENT_BUDGET);
        bool has_rivals =
            !search->is_like_pca && pc_rows_affordable(search->pencil, answer->limits.total);
        if ((has_rivals && !run_rivals(s, answer)) ||
            !pc_refit_search(search, (pc_walk){.screened = true}))
            return false;
        pc_offer(search, answer);
    }
    return true;
}

/* The restarts screened their swaps. This looks at all of them, and then lets DEC try. */
static bool finish_locally(pc_solver *s, pc_answers *answers, double budget)
{
    pc_search *search = s->search;
    for (int64_t t = 0; t < answers->count; t++) {
        pc_answer *answer = &answers->at[t];
        if (answer->optimal || !pc_rows_affordable(search->pencil, answer->limits.total))
            continue;
        search->limits = answer->limits;
        search->work_limit = search->work + budget;
        pc_point_copy(&search->point, &answer->point);
        bool is_vast = search->is_like_pca && answer->limits.total > MODEST_SUPPORT;
        if (!pc_refit_search(search, (pc_walk){0}) ||
            (!is_vast && !pc_dec(search, pc_dec_settings_of(s->request))))
            return false;
        pc_offer(search, answer);
    }
    return true;
}

/* Takes an answer from the rough pencil to the true one, with any swap that rounding hid. */
static bool refine(pc_solver *s, pc_answer *answer)
{
    enum { ENTRANTS = 8 };
    pc_search *search = &s->exact;
    const pc_point *point = &answer->point;
    search->limits = s->rough.limits = answer->limits;
    search->work_limit = search->work + min_real(s->request->work_limit, FIRST_DESCENT_BUDGET);
    pc_point_copy(&search->point, point);
    pc_point_copy(&s->rough.point, point);
    int64_t variables[MODEST_SUPPORT + ENTRANTS];
    int64_t count = 0;
    if (point->count > MODEST_SUPPORT)
        return pc_polish_point(search, POLISH_QUICK) && pc_refit_search(search, (pc_walk){0});
    if (!pc_list_entrants(&s->rough, ENTRANTS, &count))
        return false;
    for (int64_t k = 0; k < count; k++)
        variables[k] = s->rough.ranked[k].index;
    COPY(variables + count, point->at, point->count);
    return pc_search_among(search, variables, count + point->count, 0);
}

static bool refine_all(pc_solver *s, pc_answers *answers)
{
    s->search = &s->exact;
    s->exact.work += s->rough.work;
    s->exact.steps = s->rough.steps;
    for (pc_answer *answer = answers->at; answer < answers->at + answers->count; answer++) {
        if (answer->optimal)
            continue;
        if (!refine(s, answer))
            return false;
        pc_point_copy(&answer->point, &s->exact.point);
    }
    return true;
}

static bool prove_small(pc_solver *s, pc_answers *answers)
{
    pc_settle(s->search->pencil, answers);
    return pc_prove(s->search, answers, min_real(s->request->work_limit / 2, SMALL_PROOF_BUDGET),
                    true);
}

/* `searched` is what the restarts cost for each answer. */
static bool prove_the_rest(pc_solver *s, pc_answers *answers, double searched)
{
    pc_search *search = &s->exact;
    double limit = s->request->work_limit;
    pc_settle(search->pencil, answers);
    if (s->request->method == METHOD_AUTO) {
        double budget = max_real(LEAST_PROOF_BUDGET / (double)answers->count,
                                 min_real(searched / 8, MOST_PROOF_BUDGET));
        return pc_prove(search, answers, min_real(limit / 4, budget), false);
    }
    double budget = limit < INFINITY ? max_real(limit - searched, 0) : EXACT_BUDGET;
    return pc_prove(search, answers, 0.8 * budget, false) &&
           (pc_dense_top_cost(search->pencil) > budget ||
            pc_tighten(search, answers, INFINITY, 0.2 * budget));
}

bool pc_search_thoroughly(pc_solver *s, pc_answers *answers)
{
    bool is_rough = s->exact.pencil->rough != NULL;
    pc_search *search = s->search = is_rough ? &s->rough : &s->exact;
    double budget =
        pc_survey_budget(s->request, search->is_like_pca ? PCA_SURVEY_BUDGET : SURVEY_BUDGET);
    if (!start_from_diagonal(s, answers) ||
        !pc_survey_rows(&s->survey, search->pencil, search->positive, SURVEY_FOR_STARTS, budget,
                        answers) ||
        !descend(s, answers) || (!is_rough && !prove_small(s, answers)))
        return false;
    if (pc_all_optimal(answers))
        return true;
    double begun = search->work;
    if (!pc_restart(search, is_rough ? &s->exact : NULL, s->request, &s->survey, answers))
        return false;
    double each = (search->work - begun) / (double)answers->count;
    return finish_locally(s, answers, each / 16) &&
           (!is_rough || (refine_all(s, answers) && prove_small(s, answers))) &&
           prove_the_rest(s, answers, each);
}
