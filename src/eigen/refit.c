/* Tabu search over swaps that are judged as if every coefficient were refitted. That finds the
 * swaps between correlated variables which a plane misses. For k members, a scan of m candidates
 * costs k^2 m, so a scan of all the variables leaves a shortlist for the next few moves. */
#include "core/random.h"
#include "eigen/methods.h"

enum { CHUNK = 120, SCREENED = 64, TENURE = 16, LIST_LIFETIME = 8, PREFETCHED = 4 };

typedef struct {
    pc_search *search;
    pc_walk walk;
    pc_point best;
    int64_t moves;
    /* The last few variables to leave and to enter, and the move from which each is free again. */
    int64_t left[TENURE], entered[TENURE], free_to_enter[TENURE], free_to_leave[TENURE];
    double *M, *W, *P_diagonal, *barred;
    uint8_t *is_member;
    pc_ranked list[CHUNK];
    int64_t listed, moves_at_listing;
    /* Of the scan in hand. It leaves each candidate's gain in the search's scores. */
    pc_move choice;
    bool is_adding;
} walker;

static bool is_held(const walker *w, const int64_t *recent, const int64_t *free_from,
                    int64_t variable)
{
    for (int k = 0; k < TENURE; k++)
        if (recent[k] == variable && free_from[k] > w->moves)
            return true;
    return false;
}

static bool may_enter(const walker *w, int64_t variable, double gain)
{
    if (w->is_member[variable])
        return false;
    const pc_point *barred = w->walk.barred;
    for (int64_t k = 0; barred && w->moves <= barred->count && k < barred->count; k++)
        if (barred->at[k] == variable)
            return false;
    /* A tabu gives way to a move that promises a new best. */
    return !is_held(w, w->left, w->free_to_enter, variable) ||
           w->search->point.value + gain > w->best.value + 1e-6 * fabs(w->best.value);
}

/* The candidates are those of the list, or if there is none, the variables from `first` on. */
static void scan_chunk(walker *w, const pc_ranked *list, int64_t first, int64_t count)
{
    pc_search *search = w->search;
    const pc_point *point = &search->point;
    int64_t k = point->count;
    int64_t width = pc_padded_count(count);
    double *W_rows[MODEST_SUPPORT];
    for (int64_t j = 0; j < k; j++) {
        const double *A = pc_row_of_a(&search->rows, point->at[j]);
        const double *C = pc_row_of_c(&search->rows, point->at[j]);
        double *row = w->M + j * CHUNK;
        for (int64_t i = 0; list && i < count; i++)
            row[i] = (C ? point->value * C[list[i].index] : 0) - A[list[i].index];
        if (!list)
            pc_kernel()->scale(count, -1, &(pc_column){PAUCA_FLOAT64, A + first, 0, NULL}, row);
        if (!list && C)
            pc_axpy(count, point->value, C + first, row);
        CLEAR(row + count, width - count);
        W_rows[j] = w->W + j * CHUNK;
    }
    pc_kernel()->mix_rows(&(pc_mixture){k, width, CHUNK, search->block.step, w->M, search->block.M},
                          k, W_rows);
    double diagonal[CHUNK] = {0};
    for (int64_t i = 0; i < count; i++)
        diagonal[i] = point->value - search->pencil->diagonal[list ? list[i].index : first + i];
    double added[CHUNK];
    double swapped[CHUNK];
    double leaving[CHUNK];
    pc_exchanges exchanges = {k,         CHUNK,    w->M,
                              w->W,      point->x, w->P_diagonal,
                              w->barred, diagonal, 1e-12 * fabs(point->value) + NEGLIGIBLE};
    pc_kernel()->exchange_gains(count, &exchanges, added, swapped, leaving);
    const double *gains = w->is_adding ? added : swapped;
    for (int64_t i = 0; i < count; i++) {
        int64_t variable = list ? list[i].index : first + i;
        search->scores[variable] = w->is_member[variable] ? -INFINITY : gains[i];
        if (gains[i] > w->choice.value && may_enter(w, variable, gains[i]))
            w->choice = (pc_move){gains[i], w->is_adding ? -1 : (int64_t)leaving[i], variable};
    }
    search->work += 100 + (double)(width * k) * (0.6 + 0.03 * (double)k);
}

static void scan_view(walker *w, int view, const pc_limits *room, bool by_list)
{
    pc_search *search = w->search;
    const pc_point *point = &search->point;
    for (int64_t j = 0; j < point->count; j++) {
        bool makes_room = room->most[view] > 0 || pc_view(room, point->at[j]) == view;
        bool held = is_held(w, w->entered, w->free_to_leave, point->at[j]);
        w->barred[j] = makes_room && !held ? 0 : INFINITY;
    }
    int64_t first = view ? room->split : 0;
    int64_t end = view ? search->pencil->n : room->split;
    if (w->is_adding && room->most[view] == 0) {
        for (int64_t i = first; i < end; i++)
            search->scores[i] = -INFINITY;
        return;
    }
    pc_ranked own[CHUNK];
    int64_t count = 0;
    for (int64_t k = 0; by_list && k < w->listed; k++)
        if (pc_view(room, w->list[k].index) == view)
            own[count++] = w->list[k];
    if (count > 0)
        scan_chunk(w, own, 0, count);
    for (; !by_list && first < end; first += CHUNK)
        scan_chunk(w, NULL, first, min_int(CHUNK, end - first));
}

static void scan(walker *w, bool by_list)
{
    const pc_search *search = w->search;
    pc_limits room = pc_room(&search->limits, search->point.at, search->point.count);
    w->choice = (pc_move){-INFINITY, -1, -1};
    scan_view(w, 0, &room, by_list);
    scan_view(w, 1, &room, by_list);
}

/* In PCA, what each variable would add on its own is a good enough guide to the list. */
static bool scan_afresh(walker *w)
{
    pc_search *search = w->search;
    int64_t n = search->pencil->n;
    bool screened = w->walk.screened && search->is_like_pca && n > 3 * SCREENED;
    if (!screened)
        scan(w, false);
    else if (pc_multiply(search))
        pc_score_planes(search, -1);
    else
        return false;
    if (!screened && n <= 2 * CHUNK)
        return true;
    w->listed = pc_rank(search->scores, 0, n, false, screened ? SCREENED : CHUNK, search->ranked);
    w->moves_at_listing = w->moves;
    COPY(w->list, search->ranked, w->listed);
    search->work += 2000 + 0.2 * (double)n;
    if (screened)
        scan(w, true);
    return true;
}

static bool choice_helps(const walker *w)
{
    return w->choice.entering >= 0 &&
           (w->is_adding || w->choice.value > pc_slack(w->search->pencil, &w->search->point));
}

/* The point has just been polished, so the search's block is its own. choice.entering is -1 if
 * there is no move. Only a fresh scan may say that nothing helps the best point so far. */
static bool choose_move(walker *w, bool is_best)
{
    pc_search *search = w->search;
    const pc_point *point = &search->point;
    pc_small *block = &search->block;
    int64_t k = point->count;
    w->choice = (pc_move){-INFINITY, -1, -1};
    w->is_adding = k < search->limits.total;
    if (!pc_small_pseudo_inverse(block))
        return true;
    if (!pc_rows_fetch(&search->rows, point->at, k))
        return false;
    for (int64_t j = 0; j < k; j++) {
        w->P_diagonal[j] = max_real(block->M[j * (block->step + 1)], 0);
        w->is_member[point->at[j]] = true;
    }
    if (w->listed > 0 && w->moves - w->moves_at_listing < min_int(k / 2, LIST_LIFETIME))
        scan(w, true);
    bool ok = choice_helps(w) || (w->choice.entering >= 0 && !is_best) || scan_afresh(w);
    for (int64_t j = 0; j < k; j++)
        w->is_member[point->at[j]] = false;
    return ok;
}

/* Where a row costs a pass over the data, the next likeliest come with it for little more. */
static bool fetch_entrants(walker *w)
{
    pc_search *search = w->search;
    pc_costs cost = search->pencil->cost;
    if (cost.pass < PREFETCHED * cost.row ||
        !pc_rows_missing(&search->rows, &w->choice.entering, 1))
        return true;
    int64_t count = 0;
    for (int64_t k = 0; k < w->listed; k++) {
        int64_t i = w->list[k].index;
        if (pc_rows_missing(&search->rows, &i, 1))
            search->ranked[count++] =
                (pc_ranked){i == w->choice.entering ? INFINITY : search->scores[i], i};
    }
    pc_select_best(search->ranked, count, PREFETCHED);
    int64_t variables[PREFETCHED];
    for (int64_t k = 0; k < min_int(count, PREFETCHED); k++)
        variables[k] = search->ranked[k].index;
    return pc_rows_fetch(&search->rows, variables, min_int(count, PREFETCHED));
}

/* The member that leaves takes the place in the list of the one that enters. */
static bool make_move(walker *w)
{
    if (!fetch_entrants(w))
        return false;
    for (int64_t k = 0; !w->is_adding && k < w->listed; k++)
        if (w->list[k].index == w->choice.entering)
            w->list[k].index = w->search->point.at[w->choice.leaving];
    return pc_make_move(w->search, w->choice);
}

/* Tenures vary, or the walk would soon go round in a circle. */
static void forbid_undoing(walker *w)
{
    pc_search *search = w->search;
    int64_t slot = w->moves % TENURE;
    uint64_t longest_stay = (uint64_t)min_int(search->point.count / 3, 4) + 1;
    w->left[slot] = search->point.at[w->choice.leaving];
    w->entered[slot] = w->choice.entering;
    w->free_to_enter[slot] = w->moves + 4 + (int64_t)(next_random(&search->random) % (TENURE - 4));
    w->free_to_leave[slot] = w->moves + 1 + (int64_t)(next_random(&search->random) % longest_stay);
}

static bool run(walker *w)
{
    pc_search *search = w->search;
    pc_point *point = &search->point;
    if (!pc_polish_point(search, POLISH_QUICK))
        return false;
    pc_point_copy(&w->best, point);
    for (int64_t idle = 0; pc_alive(search->ctx); w->moves++) {
        if (point->count == search->limits.total && search->work >= search->work_limit)
            break;
        if (!choose_move(w, idle == 0))
            return false;
        if (w->choice.entering < 0 || (!choice_helps(w) && idle >= w->walk.patience))
            break;
        if (!w->is_adding && w->walk.patience > 0)
            forbid_undoing(w);
        if (!make_move(w))
            return false;
        if (w->is_adding || pc_beats(search->pencil, point, &w->best)) {
            pc_point_copy(&w->best, point);
            idle = 0;
        } else if (++idle > w->walk.patience + 2) {
            break;
        }
    }
    pc_point_copy(point, &w->best);
    return pc_grow(search);
}

static bool open_walker(walker *w)
{
    pauca_context *ctx = w->search->ctx;
    int64_t most = w->search->limits.total;
    if (!pc_point_init(&w->best, ctx, most) || !NEW(ctx, w->M, most * (2 * CHUNK + 2)))
        return false;
    w->W = w->M + most * CHUNK;
    w->P_diagonal = w->W + most * CHUNK;
    w->barred = w->P_diagonal + most;
    return NEW_ZEROS(ctx, w->is_member, w->search->pencil->n);
}

static void close_walker(walker *w)
{
    pc_point_free(&w->best);
    free(w->M);
    free(w->is_member);
}

/* A refit would not keep the signs, and is not worth its cost on a large support. */
static bool can_refit(const pc_search *search)
{
    int64_t most = search->limits.total;
    return !search->positive && most > 1 && most <= MODEST_SUPPORT &&
           pc_rows_affordable(search->pencil, most);
}

bool pc_refit_search(pc_search *search, pc_walk walk)
{
    bool has_rows = pc_rows_affordable(search->pencil, search->limits.total);
    bool is_large = search->limits.total > (walk.screened ? LARGE_SUPPORT : MODEST_SUPPORT);
    if (search->is_like_pca &&
        (is_large || !has_rows || (walk.screened && pc_has_costly_rows(search))))
        return pc_search_border(search, walk);
    if (!can_refit(search))
        return has_rows ? pc_cwa(search) : pc_grow(search);
    walker w = {.search = search, .walk = walk};
    bool ok = open_walker(&w) && run(&w);
    close_walker(&w);
    return ok;
}

bool pc_list_entrants(pc_search *search, int64_t wanted, int64_t *count)
{
    walker w = {.search = search};
    bool by_refit = can_refit(search);
    bool ok = !by_refit ||
              (open_walker(&w) && pc_polish_point(search, POLISH_QUICK) && choose_move(&w, true));
    close_walker(&w);
    if (ok && (!by_refit || w.choice.entering < 0) && (ok = pc_multiply(search)))
        pc_score_planes(search, -1);
    *count = ok ? pc_rank(search->scores, 0, search->pencil->n, false, wanted, search->ranked) : 0;
    return ok;
}
