#include "eigen/solver.h"

/* Up to this many variables, the dense eigenvalue costs too little to leave out of the bounds. */
enum { CHEAPLY_BOUNDED = 96 };

/* One variable and all of them need no search. A semidefinite block is bounded by its trace. */
static bool solve_extremes(pc_solver *s)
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

static bool start_from_caller(pc_solver *s)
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
static bool start_greedily(pc_solver *s)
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
    bool by_power = pc_is_thorough(s->request) && search->is_like_pca &&
                    search->limits.total - search->point.count > ROW_BATCH;
    if (!(by_power ? pc_tpm_briefly(search) : pc_grow(search)))
        return false;
    pc_point_copy(&s->path, &search->point);
    return true;
}

bool pc_start_answer(pc_solver *s, pc_answer *answer)
{
    pc_search *search = s->search;
    search->limits = answer->limits;
    search->random = s->request->options.seed;
    if (!(s->start ? start_from_caller(s) : start_greedily(s)) ||
        !pc_report_step(search, search->point.value))
        return false;
    pc_offer(search, answer);
    return true;
}

static bool run_method(pc_solver *s)
{
    pc_search *search = s->search;
    switch (s->request->method) {
    case METHOD_DEC_B:
    case METHOD_DEC_C:
        return pc_dec(search, pc_dec_settings_of(s->request));
    case METHOD_TPM:
        return pc_tpm(search);
    case METHOD_TRF:
        return pc_trf(search);
    case METHOD_CWA:
        return pc_cwa(search);
    default:
        return pc_qmm(search, s->request->surrogate, &s->qmm);
    }
}

/* Runs a published method once for each answer. QMM has a start of its own. */
static bool run_one_method(pc_solver *s, pc_answers *answers)
{
    pc_search *search = s->search;
    const pc_eig_request *request = s->request;
    bool needs_start = request->method != METHOD_QMM;
    if (needs_start && !s->start &&
        !pc_survey_rows(&s->survey, search->pencil, search->positive, SURVEY_FOR_PAIR,
                        pc_survey_budget(request, SURVEY_BUDGET), answers))
        return false;
    for (pc_answer *answer = answers->at; answer < answers->at + answers->count; answer++) {
        if (answer->optimal)
            continue;
        search->limits = answer->limits;
        answer->point.count = 0;
        if (needs_start && !pc_start_answer(s, answer))
            return false;
        search->work_limit = search->work + request->work_limit;
        if (!run_method(s))
            return false;
        pc_offer(search, answer);
    }
    return true;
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

static bool solve(pc_solver *s)
{
    pc_search *search = &s->exact;
    const pc_pencil *pencil = search->pencil;
    const pc_eig_request *request = s->request;
    if (!solve_extremes(s))
        return false;
    pc_answers sparse = *s->answers;
    sparse.count -= sparse.at[sparse.count - 1].limits.total == pencil->n && !search->positive;
    if (sparse.count > 0 && sparse.at[sparse.count - 1].limits.total > 1) {
        search->rows.expected = s->rough.rows.expected = sparse.at[sparse.count - 1].limits.total;
        if (!(pc_is_thorough(request) ? pc_search_thoroughly : run_one_method)(s, &sparse) ||
            !polish_answers(search, &sparse))
            return false;
    }
    pc_settle(pencil, s->answers);
    if (request->options.tight_bounds)
        return pc_bound_closely(pencil, search->positive, s->answers);
    /* With a C, the dense eigenvalue is the only useful bound, and so worth more. */
    double worth = pencil->has_c ? max_real(search->work, 3e6) : search->work / 4;
    bool is_cheap = pencil->n <= CHEAPLY_BOUNDED || pc_dense_top_cost(pencil) <= worth;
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
    pc_solver s = {.request = request, .start = start, .answers = answers};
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
