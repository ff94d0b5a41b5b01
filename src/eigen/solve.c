#include "eigen/solve.h"

/* Costs, for one answer. */
static const double SURVEY_BUDGET = 2e7;
static const double PCA_SURVEY_BUDGET = 2e8; /* a small cluster is found only from its own rows */
static const double FIRST_DESCENT_BUDGET = 2e8;
static const double SMALL_PROOF_BUDGET = 2e9; /* where the supports are few; it takes far less */
static const double LEAST_PROOF_BUDGET = 1e6; /* which a sweep's answers share */
static const double MOST_PROOF_BUDGET = 2e7;
static const double EXACT_BUDGET = 3e10;

/* Up to this many variables, the dense eigenvalue costs too little to leave out of the bounds. */
enum { CHEAPLY_BOUNDED = 96 };

enum { DENSE_PRODUCTS = 60 }; /* that it usually takes */

typedef struct {
    const pc_eig_request *request;
    const double *start;
    pc_answers *answers;
    pc_search exact, rough;
    pc_search *search; /* the rough one, while the pencil has one and it serves */
    pc_survey survey;
    pc_point path; /* the greedy point so far */
    pc_qmm_history qmm;
} solver;

static bool is_thorough(const solver *s)
{
    return s->request->method == METHOD_AUTO || s->request->method == METHOD_EXACT;
}

static double dense_cost(const pc_pencil *pencil)
{
    double n = (double)pencil->n;
    double by_products = DENSE_PRODUCTS * pc_product_cost(pencil, pencil->n);
    return by_products + (pencil->n > LARGEST_BLOCK ? 0 : n * n * (60 + 0.03 * n));
}

/* One variable and all of them need no search. A semidefinite block is bounded by its trace. */
static bool solve_extremes(solver *s)
{
    pc_search *search = s->search;
    const pc_pencil *pencil = search->pencil;
    pc_answers *answers = s->answers;
    int64_t count = pc_rank(pencil->diagonal, 0, pencil->n, false,
                            answers->at[answers->count - 1].limits.total, search->ranked);
    pc_sort_ranked(search->ranked, count);
    pc_start_at(search, search->ranked[0].index);
    pc_point_copy(&s->path, &search->point);
    double trace = 0;
    for (int64_t t = 0, k = 0; t < answers->count; t++) {
        pc_answer *answer = &answers->at[t];
        for (; k < answer->limits.total; k++)
            trace += search->ranked[k].score + (k > 0) * (pencil->noise + DBL_EPSILON * trace);
        answer->optimal = k == 1;
        answer->bound = k == 1 || (pencil->semidefinite && !pencil->has_c) ? trace : INFINITY;
        pc_point_copy(&answer->point, &search->point);
    }
    pc_answer *last = &answers->at[answers->count - 1];
    if (last->limits.total < pencil->n || search->positive)
        return true;
    double ceiling = INFINITY;
    if (!pc_dense_top(search, POLISH_CERTAIN, &ceiling))
        return false;
    pc_point_copy(&last->point, &search->point);
    last->bound = min_real(last->bound, ceiling);
    last->optimal = ceiling < INFINITY;
    return true;
}

static bool start_from_caller(solver *s)
{
    pc_search *search = s->search;
    search->point.count = search->pencil->n;
    for (int64_t i = 0; i < search->pencil->n; i++) {
        search->point.at[i] = i;
        search->point.x[i] = s->start[i];
    }
    return pc_make_feasible(search);
}

/* The best pair, and then the best variable to add, again and again. */
static bool start_greedily(solver *s)
{
    pc_search *search = s->search;
    const int64_t *pair = s->survey.pair;
    pc_limits room = pc_room(&search->limits, pair, 2);
    pc_point_copy(&search->point, &s->path);
    if (s->path.count == 1 && pair[1] >= 0 && room.most[0] >= 0 && room.most[1] >= 0) {
        pc_start_at(search, pair[0]);
        if (!pc_make_move(search, (pc_move){0, -1, pair[1]}))
            return false;
        if (pc_beats(search->pencil, &s->path, &search->point))
            pc_point_copy(&search->point, &s->path);
    }
    /* A step of the power method fills a large support in one pass. */
    bool by_power = is_thorough(s) && search->is_like_pca &&
                    search->limits.total - search->point.count > ROW_BATCH;
    if (!(by_power ? pc_tpm_briefly(search) : pc_grow(search)))
        return false;
    pc_point_copy(&s->path, &search->point);
    return true;
}

static pc_dec_settings dec_settings(const pc_eig_request *request)
{
    return (pc_dec_settings){request->options.random_indices, request->options.swap_indices,
                             request->method == METHOD_DEC_C};
}

static bool run_method(solver *s)
{
    pc_search *search = s->search;
    switch (s->request->method) {
    case METHOD_DEC_B:
    case METHOD_DEC_C:
        return pc_dec(search, dec_settings(s->request));
    case METHOD_TPM:
        return pc_tpm(search);
    case METHOD_TRF:
        return pc_trf(search);
    case METHOD_CWA:
        return pc_cwa(search);
    case METHOD_QMM:
        return pc_qmm(search, s->request->surrogate, &s->qmm);
    default:
        return pc_refit_search(search, (pc_walk){.screened = true});
    }
}

/* Outside PCA the restarts are less sure, and DEC and CWA cost little beside them. With the results
 * of those two in hand, the answer cannot fall below them. */
static bool run_rivals(solver *s, pc_answer *answer)
{
    pc_search *search = s->search;
    pc_point start;
    bool ok = pc_point_init(&start, search->ctx, search->point.count);
    if (ok)
        pc_point_copy(&start, &search->point);
    for (int rival = 0; ok && rival < 2; rival++) {
        ok = rival == 0 ? pc_dec(search, dec_settings(s->request)) : pc_cwa(search);
        if (ok)
            pc_offer(search, answer);
        pc_point_copy(&search->point, &start);
    }
    pc_point_free(&start);
    return ok;
}

/* Runs the method once for each answer, from the greedy start or the caller's. */
static bool run_from_start(solver *s, pc_answers *answers)
{
    pc_search *search = s->search;
    bool needs_start = s->request->method != METHOD_QMM;
    for (int64_t t = 0; t < answers->count; t++) {
        pc_answer *answer = &answers->at[t];
        search->limits = answer->limits;
        search->random = s->request->options.seed;
        if (answer->optimal)
            continue;
        if (!is_thorough(s))
            answer->point.count = 0;
        if (needs_start) {
            if (!(s->start ? start_from_caller(s) : start_greedily(s)) ||
                !pc_report_step(search, search->point.value))
                return false;
            pc_offer(search, answer);
        }
        /* The restarts will carry a better point down from the largest limit. */
        if (is_thorough(s) && search->is_like_pca && t + 1 < answers->count)
            continue;
        search->work_limit =
            search->work +
            min_real(s->request->work_limit, is_thorough(s) ? FIRST_DESCENT_BUDGET : INFINITY);
        bool has_rivals = is_thorough(s) && !search->is_like_pca &&
                          pc_rows_affordable(search->pencil, answer->limits.total);
        if ((has_rivals && !run_rivals(s, answer)) || !run_method(s))
            return false;
        pc_offer(search, answer);
    }
    return true;
}

/* The restarts screened their swaps. This looks at all of them, and then lets DEC try. */
static bool finish_locally(solver *s, pc_answers *answers, double budget)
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
            (!is_vast && !pc_dec(search, dec_settings(s->request))))
            return false;
        pc_offer(search, answer);
    }
    return true;
}

/* Takes an answer from the rough pencil to the true one, with any swap that rounding hid. */
static bool refine(solver *s, pc_answer *answer)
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

static bool refine_all(solver *s, pc_answers *answers)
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

static bool prove_small(solver *s, pc_answers *answers)
{
    pc_settle(s->search->pencil, answers);
    return pc_prove(s->search, answers, min_real(s->request->work_limit / 2, SMALL_PROOF_BUDGET),
                    true);
}

static bool search_thoroughly(solver *s, pc_answers *answers)
{
    double limit = s->request->work_limit;
    bool is_rough = s->search == &s->rough;
    if (!is_rough && !prove_small(s, answers))
        return false;
    if (pc_all_optimal(answers))
        return true;
    double begun = s->search->work;
    if (!pc_restart(s->search, is_rough ? &s->exact : NULL, s->request, &s->survey, answers))
        return false;
    double each = (s->search->work - begun) / (double)answers->count;
    if (!finish_locally(s, answers, each / 16) ||
        (is_rough && !(refine_all(s, answers) && prove_small(s, answers))))
        return false;
    pc_search *search = s->search;
    pc_settle(search->pencil, answers);
    if (s->request->method == METHOD_AUTO) {
        double budget = max_real(LEAST_PROOF_BUDGET / (double)answers->count,
                                 min_real(each / 8, MOST_PROOF_BUDGET));
        return pc_prove(search, answers, min_real(limit / 4, budget), false);
    }
    double budget = limit < INFINITY ? max_real(limit - each, 0) : EXACT_BUDGET;
    return pc_prove(search, answers, 0.8 * budget, false) &&
           (dense_cost(search->pencil) > budget ||
            pc_tighten(search, answers, INFINITY, 0.2 * budget));
}

static bool polish_answers(pc_search *search, pc_answers *answers)
{
    for (int64_t t = 0; t < answers->count; t++) {
        pc_point_copy(&search->point, &answers->at[t].point);
        if (!pc_polish_point(search, POLISH_CERTAIN))
            return false;
        pc_point_copy(&answers->at[t].point, &search->point);
    }
    return true;
}

/* A first value lets the survey pass over variables whose variance is too small to matter. */
static bool start_from_diagonal(solver *s, pc_answers *answers)
{
    pc_search *search = s->search;
    if (!is_thorough(s) || !search->pencil->semidefinite || search->pencil->has_c || s->start)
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

static double survey_budget(const solver *s)
{
    if (s->request->work_limit < INFINITY)
        return s->request->work_limit / 8;
    return is_thorough(s) && s->search->is_like_pca ? PCA_SURVEY_BUDGET : SURVEY_BUDGET;
}

static bool solve(solver *s)
{
    pc_search *search = &s->exact;
    const pc_pencil *pencil = search->pencil;
    const pc_eig_request *request = s->request;
    if (!solve_extremes(s))
        return false;
    pc_answers sparse = *s->answers;
    sparse.count -= sparse.at[sparse.count - 1].limits.total == pencil->n && !search->positive;
    if (sparse.count > 0 && sparse.at[sparse.count - 1].limits.total > 1) {
        s->search = pencil->rough ? &s->rough : search;
        search->rows.expected = s->rough.rows.expected = sparse.at[sparse.count - 1].limits.total;
        bool needs_survey = is_thorough(s) || (!s->start && request->method != METHOD_QMM);
        if (!start_from_diagonal(s, &sparse) ||
            (needs_survey && !pc_survey_rows(&s->survey, s->search->pencil, search->positive,
                                             is_thorough(s) ? SURVEY_FOR_STARTS : SURVEY_FOR_PAIR,
                                             survey_budget(s), &sparse)) ||
            !run_from_start(s, &sparse) || (is_thorough(s) && !search_thoroughly(s, &sparse)) ||
            !polish_answers(search, &sparse))
            return false;
    }
    pc_settle(pencil, s->answers);
    if (request->options.tight_bounds)
        return pc_bound_closely(pencil, search->positive, s->answers);
    /* With a C, the dense eigenvalue is the only useful bound, and so worth more. */
    double worth = pencil->has_c ? max_real(search->work, 3e6) : search->work / 4;
    bool is_cheap = pencil->n <= CHEAPLY_BOUNDED || dense_cost(pencil) <= worth;
    return !is_cheap || pc_tighten(search, s->answers, INFINITY, 0);
}

bool pc_solve(const pc_pencil *pencil, const pc_eig_request *request, const double *start,
              pc_answers *answers)
{
    bool needs_identity = request->method == METHOD_TPM ||
                          (request->method == METHOD_QMM && request->surrogate == SURROGATE_L0);
    if (needs_identity && pencil->has_c)
        return pc_fail(pencil->ctx, PAUCA_INVALID_OPTION,
                       "%s needs a diagonal C, as in PCA; use %s instead",
                       request->method == METHOD_TPM ? "method tpm" : "surrogate l0",
                       request->method == METHOD_TPM ? "trf" : "log, lp or exp");
    solver s = {.request = request, .start = start, .answers = answers};
    bool ok =
        pc_search_init(&s.exact, pencil, request->options.positive, 0) &&
        (!pencil->rough || pc_search_init(&s.rough, pencil->rough, request->options.positive, 0)) &&
        pc_point_init(&s.path, pencil->ctx, answers->at[answers->count - 1].limits.total);
    s.search = &s.exact;
    s.exact.reports = s.rough.reports = true;
    ok = ok && solve(&s);
    pc_search_free(&s.exact);
    pc_search_free(&s.rough);
    pc_survey_free(&s.survey);
    pc_point_free(&s.path);
    pc_qmm_history_free(&s.qmm);
    return ok;
}
