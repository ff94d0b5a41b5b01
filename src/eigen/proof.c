/* Bounds on the best value, and proofs that an answer has it. */
#include "eigen/ceiling.h"
#include "eigen/solve.h"
#include "eigen/tree.h"

enum { HALVINGS = 7 };
static const double FEW_SUPPORTS = 2e5; /* as 20 variables have, at most */
static const double SURVEY_BUDGET = 1e10;
static const double TREE_BUDGET = 5e7;

void pc_settle(const pc_pencil *pencil, pc_answers *answers)
{
    double ceiling = pencil->ceiling;
    for (int64_t t = answers->count - 1; t >= 0; t--) {
        pc_answer *answer = &answers->at[t];
        ceiling = min_real(ceiling, answer->bound);
        answer->bound = max_real(ceiling, answer->point.value);
        answer->optimal |= answer->point.count > 0 &&
                           ceiling <= answer->point.value + 2 * pc_slack(pencil, &answer->point);
    }
}

typedef struct {
    pc_search *search;
    pc_small whole;
    pc_tree tree;
} prover;

static void prover_init(prover *p, pc_search *search)
{
    *p = (prover){.search = search, .whole = {.ctx = search->ctx, .work = &search->work}};
    p->tree = (pc_tree){
        .whole = &p->whole, .positive = search->positive, .is_identity = !search->pencil->has_c};
}

static void prover_free(prover *p)
{
    pc_small_free(&p->whole);
    pc_tree_free(&p->tree);
}

/* Whether the budget would reach a leaf. */
static bool is_worth_a_tree(const pc_pencil *pencil, const pc_answer *answer, double budget)
{
    double n = (double)pencil->n;
    double depth = min_real((double)answer->limits.total, n / 3);
    return !answer->optimal && pencil->n <= LARGEST_BLOCK &&
           n * ((4 + 3 * depth) * n + pencil->cost.row + pencil->cost.pass / ROW_BATCH) <= budget;
}

static bool load(prover *p)
{
    pc_search *search = p->search;
    if (p->whole.size > 0)
        return true;
    for (int64_t i = 0; i < search->pencil->n; i++)
        search->previous.at[i] = i;
    return pc_rows_block(&search->rows, search->previous.at, search->pencil->n, &p->whole);
}

/* Under the sign constraint the smaller supports count too. */
static bool has_few_supports(int64_t n, int64_t k, bool positive)
{
    k = positive ? min_int(k, n / 2) : k;
    double supports = 1;
    for (int64_t j = 0; j < min_int(k, n - k) && supports <= FEW_SUPPORTS; j++)
        supports *= (double)(n - j) / (double)(j + 1);
    return supports <= FEW_SUPPORTS;
}

/* Each better support is improved locally, and the tree starts again at the higher level. */
static bool prove(prover *p, pc_answer *answer, double budget)
{
    pc_search *search = p->search;
    search->limits = p->tree.limits = answer->limits;
    search->work_limit = p->tree.work_limit = search->work + budget;
    double level = -INFINITY;
    for (;;) {
        level = max_real(level, answer->point.value) + pc_slack(search->pencil, &answer->point);
        if (!pc_tree_search(&p->tree, level))
            return false;
        if (p->tree.outcome == TREE_NONE_ABOVE) {
            answer->bound = min_real(answer->bound, level);
            answer->optimal = true;
        }
        if (p->tree.outcome != TREE_FOUND)
            return true;
        pc_point_copy(&answer->point, &p->tree.found);
        pc_point_copy(&search->point, &p->tree.found);
        if (!pc_refit_search(search, (pc_walk){0}))
            return false;
        pc_offer(search, answer);
        if (!pc_report_step(search, answer->point.value))
            return false;
    }
}

bool pc_prove(pc_search *search, pc_answers *answers, double budget, bool if_small)
{
    const pc_pencil *pencil = search->pencil;
    prover p;
    prover_init(&p, search);
    bool ok = true;
    for (int64_t t = 0; ok && t < answers->count; t++) {
        pc_answer *answer = &answers->at[t];
        if (is_worth_a_tree(pencil, answer, budget) &&
            (!if_small || has_few_supports(pencil->n, answer->limits.total, search->positive)))
            ok = load(&p) && prove(&p, answer, budget);
    }
    prover_free(&p);
    pc_settle(pencil, answers);
    return ok;
}

/* A tree is smaller at a higher level. This seeks the lowest level at which one can be finished. */
static bool lower_by_trees(prover *p, pc_answer *answer, double budget)
{
    double low = answer->point.value;
    p->tree.limits = answer->limits;
    for (int halving = 0; halving < HALVINGS && answer->bound < INFINITY; halving++) {
        double level = low / 2 + answer->bound / 2;
        p->tree.work_limit = p->search->work + budget / HALVINGS;
        if (!pc_tree_search(&p->tree, level))
            return false;
        *(p->tree.outcome == TREE_NONE_ABOVE ? &answer->bound : &low) = level;
    }
    return true;
}

/* A factor proves the dense eigenvalue, but products often show that it would not help. */
static bool lower_by_dense_top(pc_search *search, double squares, double *bound)
{
    const pc_pencil *pencil = search->pencil;
    pc_bracket top = {-INFINITY, INFINITY};
    if (!pencil->has_c && pencil->n > MODEST_SUPPORT &&
        !pc_bracket_top(pencil, squares, *bound, &search->work, &top))
        return false;
    if (pencil->n <= LARGEST_BLOCK && top.low < *bound && !pc_is_closed(top) &&
        !pc_dense_top(search, POLISH_CERTAIN, &top.high))
        return false;
    *bound = min_real(*bound, top.high);
    return true;
}

bool pc_tighten(pc_search *search, pc_answers *answers, double squares, double budget)
{
    const pc_pencil *pencil = search->pencil;
    if (pc_all_optimal(answers))
        return true;
    if (!lower_by_dense_top(search, squares, &answers->at[answers->count - 1].bound))
        return false;
    prover p;
    prover_init(&p, search);
    bool ok = true;
    for (int64_t t = answers->count - 1; ok && t >= 0; t--) {
        pc_settle(pencil, answers);
        if (is_worth_a_tree(pencil, &answers->at[t], budget / HALVINGS))
            ok = load(&p) && lower_by_trees(&p, &answers->at[t], budget);
    }
    prover_free(&p);
    pc_settle(pencil, answers);
    return ok;
}

bool pc_bound_closely(const pc_pencil *pencil, bool positive, pc_answers *answers)
{
    pc_search search;
    pc_survey survey = {.squares = INFINITY};
    bool ok = pc_search_init(&search, pencil, positive, 0) &&
              (pencil->has_c || pc_survey_rows(&survey, pencil, positive, SURVEY_FOR_BOUNDS,
                                               SURVEY_BUDGET, answers)) &&
              pc_tighten(&search, answers, survey.squares, TREE_BUDGET);
    pc_survey_free(&survey);
    pc_search_free(&search);
    return ok;
}
