/* Tabu search over swaps that are judged as if every coefficient were refitted. That finds the
 * swaps between correlated variables which a plane misses. For k members, a scan of m candidates
 * costs k^2 m. */
#include "core/random.h"
#include "eigen/methods.h"

enum { CHUNK = 120, SCREENED = 48, TENURE = 16 };

typedef struct {
    pc_search *search;
    pc_walk walk;
    pc_point best;
    int64_t moves;
    /* The last few variables to leave and to enter, and the move from which each is free again. */
    int64_t left[TENURE], entered[TENURE], free_to_enter[TENURE], free_to_leave[TENURE];
    double *M, *W, *P_diagonal, *barred;
    uint8_t *is_member;
    /* Of the scan in hand. */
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

/* The candidates are list[first] on, or if there is no list, the variables from `first` on. */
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
            row[i] = -A[list[first + i].index];
        if (!list)
            pc_kernel()->scale(count, -1, &(pc_column){PAUCA_FLOAT64, A + first, 0, NULL}, row);
        if (C)
            pc_axpy(count, point->value, C + first, row);
        CLEAR(row + count, width - count);
        W_rows[j] = w->W + j * CHUNK;
    }
    pc_kernel()->mix_rows(&(pc_mixture){k, width, CHUNK, search->block.step, w->M, search->block.M},
                          k, W_rows);
    double diagonal[CHUNK] = {0};
    for (int64_t i = 0; i < count; i++)
        diagonal[i] =
            point->value - search->pencil->diagonal[list ? list[first + i].index : first + i];
    double added[CHUNK];
    double swapped[CHUNK];
    double leaving[CHUNK];
    pc_exchanges exchanges = {k,         CHUNK,    w->M,
                              w->W,      point->x, w->P_diagonal,
                              w->barred, diagonal, 1e-12 * fabs(point->value) + NEGLIGIBLE};
    pc_kernel()->exchange_gains(count, &exchanges, added, swapped, leaving);
    const double *gains = w->is_adding ? added : swapped;
    for (int64_t i = 0; i < count; i++) {
        int64_t variable = list ? list[first + i].index : first + i;
        if (gains[i] > w->choice.value && may_enter(w, variable, gains[i]))
            w->choice = (pc_move){gains[i], w->is_adding ? -1 : (int64_t)leaving[i], variable};
    }
    search->work += 100 + (double)(width * k) * (0.6 + 0.03 * (double)k);
}

/* Ranks the variables outside the point by what each would add on its own. */
static bool screen(pc_search *search, int64_t *count)
{
    const pc_point *point = &search->point;
    if (!pc_multiply(search))
        return false;
    pc_planes planes = {
        search->pencil->diagonal, search->Ax, NULL, search->Ax, NULL, 0, point->value, 1, false};
    pc_kernel()->plane_values(search->pencil->n, &planes, search->scores);
    for (int64_t k = 0; k < point->count; k++)
        search->scores[point->at[k]] = -INFINITY;
    *count = pc_rank(search->scores, 0, search->pencil->n, false, SCREENED, search->ranked);
    search->work += 1000 + 0.6 * (double)search->pencil->n;
    return true;
}

static bool scan_view(walker *w, int view, const pc_limits *room)
{
    pc_search *search = w->search;
    const pc_point *point = &search->point;
    if (w->is_adding && room->most[view] == 0)
        return true;
    for (int64_t j = 0; j < point->count; j++) {
        bool makes_room = room->most[view] > 0 || pc_view(room, point->at[j]) == view;
        bool held = is_held(w, w->entered, w->free_to_leave, point->at[j]);
        w->barred[j] = makes_room && !held ? 0 : INFINITY;
    }
    int64_t first = view ? room->split : 0;
    int64_t end = view ? search->pencil->n : room->split;
    bool screened = w->walk.screened && search->is_like_pca && end - first > 4 * SCREENED;
    if (screened && !screen(search, &end))
        return false;
    for (; first < end; first += CHUNK)
        scan_chunk(w, screened ? search->ranked : NULL, first, min_int(CHUNK, end - first));
    return true;
}

/* The point has just been polished, so the search's block is its own. choice.entering is -1 if
 * there is no move. */
static bool choose_move(walker *w)
{
    pc_search *search = w->search;
    const pc_point *point = &search->point;
    pc_small *block = &search->block;
    int64_t k = point->count;
    w->choice = (pc_move){-INFINITY, -1, -1};
    w->is_adding = k < search->limits.total;
    if (!pc_small_pseudo_inverse(block))
        return true;
    for (int64_t j = 0; j < k; j++) {
        w->P_diagonal[j] = max_real(block->M[j * (block->step + 1)], 0);
        w->is_member[point->at[j]] = true;
    }
    pc_limits room = pc_room(&search->limits, point->at, k);
    bool ok = pc_rows_fetch(&search->rows, point->at, k) && scan_view(w, 0, &room) &&
              scan_view(w, 1, &room);
    for (int64_t j = 0; j < k; j++)
        w->is_member[point->at[j]] = false;
    return ok;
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
        if (!choose_move(w))
            return false;
        bool helps = w->is_adding || w->choice.value > pc_slack(search->pencil, point);
        if (w->choice.entering < 0 || (!helps && idle >= w->walk.patience))
            break;
        if (!w->is_adding && w->walk.patience > 0)
            forbid_undoing(w);
        if (!pc_make_move(search, w->choice))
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

bool pc_refit_search(pc_search *search, pc_walk walk)
{
    int64_t most = search->limits.total;
    if (!pc_rows_affordable(search->pencil, most))
        return pc_grow(search);
    /* A refit would not keep the signs, and is not worth its cost on a large support. */
    if (search->positive || most > MODEST_SUPPORT || most == 1)
        return pc_cwa(search);
    pauca_context *ctx = search->ctx;
    walker w = {.search = search, .walk = walk};
    bool ok = pc_point_init(&w.best, ctx, most) && NEW(ctx, w.M, most * (2 * CHUNK + 2)) &&
              NEW_ZEROS(ctx, w.is_member, search->pencil->n);
    if (ok) {
        w.W = w.M + most * CHUNK;
        w.P_diagonal = w.W + most * CHUNK;
        w.barred = w.P_diagonal + most;
        ok = run(&w);
    }
    pc_point_free(&w.best);
    free(w.M);
    free(w.is_member);
    return ok;
}
