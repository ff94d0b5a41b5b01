/* Greedy growth and swaps, judged by the best value in a plane. Each costs O(1), given Ax and Cx.
 */
#include "eigen/methods.h"
#include "eigen/plane.h"

/* Beyond this size a support grows by a sixteenth at a time. */
enum { GROWN_SINGLY = 128 };

/* v is the point without the member at `leaving`, if that is not -1. */
static pc_planes planes_of(const pc_search *search, int64_t leaving)
{
    const pc_point *point = &search->point;
    pc_planes planes = {search->pencil->diagonal,
                        search->Ax,
                        search->Cx,
                        search->Ax,
                        search->Cx,
                        0,
                        point->value,
                        1,
                        search->positive};
    if (leaving < 0)
        return planes;
    int64_t j = point->at[leaving];
    double x = planes.weight = point->x[leaving];
    planes.A_row = pc_row_of_a(&search->rows, j);
    planes.C_row = pc_row_of_c(&search->rows, j);
    planes.vAv += x * (x * planes.diagonal[j] - 2 * search->Ax[j]);
    planes.vCv += x * (x - 2 * (search->Cx ? search->Cx[j] : x));
    return planes;
}

void pc_score_planes(pc_search *search, int64_t leaving)
{
    pc_planes planes = planes_of(search, leaving);
    pc_kernel()->plane_values(search->pencil->n, &planes, search->scores);
    for (int64_t k = 0; k < search->point.count; k++)
        search->scores[search->point.at[k]] = -INFINITY;
    search->work += 0.5 * (double)search->pencil->n;
}

bool pc_make_move(pc_search *search, pc_move move)
{
    pc_point *point = &search->point;
    if (move.leaving >= 0)
        pc_drop(point, move.leaving);
    point->at[point->count] = move.entering;
    point->x[point->count++] = 0;
    if (!pc_rows_fetch(&search->rows, point->at, point->count))
        return false;

    /* The polish starts from the best vector in the plane. */
    int64_t last = point->count - 1;
    pc_plane plane = {.A_ii = search->pencil->diagonal[move.entering], .C_ii = 1};
    for (int64_t a = 0; a <= last; a++) {
        const double *A = pc_row_of_a(&search->rows, point->at[a]);
        const double *C = pc_row_of_c(&search->rows, point->at[a]);
        plane.Av_i = 0;
        plane.Cv_i = C ? 0 : point->x[a];
        for (int64_t b = 0; b < last; b++) {
            plane.Av_i += A[point->at[b]] * point->x[b];
            plane.Cv_i += C ? C[point->at[b]] * point->x[b] : 0;
        }
        plane.vAv += point->x[a] * plane.Av_i;
        plane.vCv += point->x[a] * plane.Cv_i;
    }
    search->work += (double)(last * last);
    double along_v = 0;
    pc_plane_top(plane, &along_v, &point->x[last]);
    if (search->positive && point->x[last] < 0) {
        along_v = plane.vAv >= plane.A_ii * plane.vCv;
        point->x[last] = 1 - along_v;
    }
    for (int64_t k = 0; k < last; k++)
        point->x[k] *= along_v;
    return pc_polish_point(search, POLISH_QUICK);
}

/* Adds the variables at the front of `ranked`. */
static bool add_ranked(pc_search *search, int64_t count)
{
    pc_point *point = &search->point;
    if (count == 1 && point->count < GROWN_SINGLY &&
        pc_rows_affordable(search->pencil, search->limits.total))
        return pc_make_move(search, (pc_move){0, -1, search->ranked[0].index});
    for (int64_t k = 0; k < count; k++) {
        point->at[point->count] = search->ranked[k].index;
        point->x[point->count++] = 0;
    }
    return pc_polish_point(search, POLISH_QUICK);
}

bool pc_grow(pc_search *search)
{
    pc_point *point = &search->point;
    while (point->count < search->limits.total && pc_alive(search->ctx)) {
        pc_limits room = pc_room(&search->limits, point->at, point->count);
        room.total = min_int(room.total, point->count < GROWN_SINGLY ? 1 : point->count / 16);
        if (!pc_multiply(search))
            return false;
        pc_score_planes(search, -1);
        int64_t count = pc_rank_within(search, &room, false);
        if (count == 0)
            break;
        pc_point_copy(&search->previous, point);
        if (!add_ranked(search, count))
            return false;
        /* A variable that gains nothing now may help a later one, but must not displace another. */
        if (point->count <= search->previous.count
                ? !pc_beats(search->pencil, point, &search->previous)
                : search->positive && pc_beats(search->pencil, &search->previous, point)) {
            pc_point_copy(point, &search->previous);
            break;
        }
    }
    return pc_alive(search->ctx);
}

static int compare_moves(const void *a, const void *b)
{
    const pc_move *first = a;
    const pc_move *second = b;
    if (first->value != second->value)
        return first->value > second->value ? -1 : 1;
    if (first->entering != second->entering)
        return first->entering < second->entering ? -1 : 1;
    return (first->leaving > second->leaving) - (first->leaving < second->leaving);
}

bool pc_best_swaps(pc_search *search, int64_t wanted, pc_move *moves, int64_t *count)
{
    const pc_point *point = &search->point;
    if (!pc_rows_fetch(&search->rows, point->at, point->count) || !pc_multiply(search))
        return false;
    pc_limits room = pc_room(&search->limits, point->at, point->count);
    int64_t listed = 0;
    for (int64_t j = 0; j < point->count; j++) {
        pc_limits allowed = {wanted, room.split, {0, 0}};
        for (int view = 0; view < 2; view++)
            if (room.most[view] > 0 || view == pc_view(&room, point->at[j]))
                allowed.most[view] = wanted;
        pc_score_planes(search, j);
        int64_t found = pc_rank_within(search, &allowed, false);
        for (int64_t k = 0; k < found; k++)
            moves[listed++] = (pc_move){search->ranked[k].score, j, search->ranked[k].index};
    }
    qsort(moves, (size_t)listed, sizeof *moves, compare_moves);
    *count = 0;
    for (int64_t k = 0; k < listed && *count < wanted; k++) {
        bool apart = true;
        for (int64_t t = 0; t < *count; t++)
            apart &= moves[t].leaving != moves[k].leaving && moves[t].entering != moves[k].entering;
        if (apart)
            moves[(*count)++] = moves[k];
    }
    return pc_alive(search->ctx);
}

static bool swap_until_settled(pc_search *search, pc_move *moves)
{
    pc_point *point = &search->point;
    while (pc_grow(search) && pc_report_step(search, point->value) && pc_may_continue(search)) {
        int64_t count = 0;
        if (!pc_best_swaps(search, 1, moves, &count))
            return false;
        if (count == 0 || moves[0].value <= point->value + pc_slack(search->pencil, point))
            break;
        pc_point_copy(&search->previous, point);
        if (!pc_make_move(search, moves[0]))
            return false;
        if (!pc_beats(search->pencil, point, &search->previous)) {
            pc_point_copy(point, &search->previous);
            break;
        }
    }
    return pc_alive(search->ctx);
}

bool pc_cwa(pc_search *search)
{
    pc_move *moves = NULL;
    bool ok = NEW(search->ctx, moves, search->limits.total) && swap_until_settled(search, moves);
    free(moves);
    return ok;
}
