/* Swaps among a few variables, on a small pencil of their own, so that a move needs no row. */
#include "eigen/methods.h"

enum { LOOSE_MEMBERS = 32, CANDIDATES = 47 };

/* Its variables rise, which keeps the views apart. If some members are frozen, their sum is one
 * more variable after those. */
typedef struct {
    pc_pencil pencil; /* first, so that its functions can find the rest */
    pc_small whole;
    pc_search search;
    int64_t count;
    int64_t *variables;
    double frozen_norm;
} part;

static bool part_rows(const pc_pencil *pencil, const int64_t *indices, int64_t count,
                      double *const *A, double *const *C)
{
    const pc_small *whole = &((const part *)pencil)->whole;
    for (int64_t k = 0; k < count; k++) {
        COPY(A[k], whole->H + indices[k] * whole->step, pencil->n);
        if (pencil->has_c)
            COPY(C[k], whole->G + indices[k] * whole->step, pencil->n);
    }
    return true;
}

static bool part_multiply(const pc_pencil *pencil, const pc_point *point, double *Ax, double *Cx)
{
    const pc_small *whole = &((const part *)pencil)->whole;
    CLEAR(Ax, pencil->n);
    if (pencil->has_c)
        CLEAR(Cx, pencil->n);
    for (int64_t k = 0; k < point->count; k++) {
        pc_axpy(pencil->n, point->x[k], whole->H + point->at[k] * whole->step, Ax);
        if (pencil->has_c)
            pc_axpy(pencil->n, point->x[k], whole->G + point->at[k] * whole->step, Cx);
    }
    return true;
}

/* Its entries follow from Ax. `scores` holds the point. */
static void add_frozen_variable(part *p, const pc_search *search)
{
    pc_small *whole = &p->whole;
    double *row = whole->H + p->count * whole->step;
    double own = search->point.value;
    for (int64_t a = 0; a < p->count; a++) {
        double product = search->Ax[p->variables[a]];
        double coupling = product - pc_dot(p->count, whole->H + a * whole->step, whole->x);
        own -= whole->x[a] * (product + coupling);
        row[a] = whole->H[a * whole->step + p->count] = coupling / p->frozen_norm;
    }
    row[p->count] = own / (p->frozen_norm * p->frozen_norm);
    whole->x[p->count] = p->frozen_norm;
}

/* The search's point keeps only its frozen members, and the part's point is the same vector. */
static bool open_part(part *p, pc_search *search)
{
    const pc_pencil *pencil = search->pencil;
    pc_point *point = &search->point;
    pc_small *whole = &p->whole;
    pc_sort_indices(p->variables, p->count);
    pc_spread(search);
    for (int64_t a = 0; a < p->count; a++)
        search->scores[p->variables[a]] = 0;
    double squares = 0;
    for (int64_t k = 0; k < point->count; k++)
        squares += search->scores[point->at[k]] * search->scores[point->at[k]];
    p->frozen_norm = sqrt(squares);
    int64_t size = p->count + (squares > 0);
    if (!pc_rows_block(&search->rows, p->variables, p->count, &search->block) ||
        !pc_small_resize(whole, size, pencil->has_c) ||
        !pc_pencil_init(&p->pencil, search->ctx, size))
        return false;
    for (int64_t a = 0; a < p->count; a++) {
        COPY(whole->H + a * whole->step, search->block.H + a * search->block.step, p->count);
        if (whole->G)
            COPY(whole->G + a * whole->step, search->block.G + a * search->block.step, p->count);
    }
    for (int64_t k = point->count - 1; k >= 0; k--) {
        if (search->scores[point->at[k]] != 0)
            continue;
        for (int64_t a = 0; a < p->count; a++)
            whole->x[a] = p->variables[a] == point->at[k] ? point->x[k] : whole->x[a];
        pc_drop(point, k);
    }
    if (squares > 0)
        add_frozen_variable(p, search);
    for (int64_t a = 0; a < size; a++) {
        p->pencil.diagonal[a] = whole->H[a * (whole->step + 1)];
        p->pencil.unit[a] = 1;
    }
    p->pencil.has_c = pencil->has_c;
    p->pencil.size = pencil->size;
    p->pencil.rows = part_rows;
    p->pencil.multiply = part_multiply;
    p->pencil.cost = (pc_costs){.row = 30, .term = 20};
    return pc_search_init(&p->search, &p->pencil, search->positive, size);
}

static bool walk_in_part(part *p, pc_search *search, int64_t patience)
{
    pc_search *inner = &p->search;
    pc_point *point = &search->point;
    int64_t size = p->pencil.n;
    int64_t split = 0;
    while (split < p->count && p->variables[split] < search->limits.split)
        split++;
    inner->limits = search->limits;
    inner->limits.split = search->limits.split == search->pencil->n ? size : split;
    inner->limits.total = min_int(size, search->limits.total - point->count + size - p->count);
    inner->random = search->random;
    inner->work = search->work;
    inner->work_limit = search->work_limit;
    for (int64_t a = 0; a < size; a++) {
        inner->point.at[inner->point.count] = a;
        inner->point.x[inner->point.count] = p->whole.x[a];
        inner->point.count += p->whole.x[a] != 0;
    }
    if (!pc_polish_point(inner, POLISH_QUICK) ||
        !pc_refit_search(inner, (pc_walk){.patience = patience}))
        return false;
    search->random = inner->random;
    search->work = inner->work;
    pc_spread(inner);
    for (int64_t k = 0; k < point->count; k++)
        point->x[k] *= inner->scores[p->count] / p->frozen_norm;
    point->count = size > p->count && inner->scores[p->count] != 0 ? point->count : 0;
    for (int64_t a = 0; a < p->count; a++) {
        if (inner->scores[a] != 0) {
            point->at[point->count] = p->variables[a];
            point->x[point->count++] = inner->scores[a];
        }
    }
    point->value = inner->point.value;
    return true;
}

bool pc_search_among(pc_search *search, int64_t *variables, int64_t count, int64_t patience)
{
    part p = {.whole = {.ctx = search->ctx, .work = &search->work},
              .count = count,
              .variables = variables};
    bool ok = open_part(&p, search) && walk_in_part(&p, search, patience);
    pc_search_free(&p.search);
    pc_pencil_free(&p.pencil);
    pc_small_free(&p.whole);
    return ok;
}

/* The members that would be missed least, and the others that would add most. */
static bool choose_border(pc_search *search, const pc_point *barred, int64_t *variables,
                          int64_t *count)
{
    const pc_point *point = &search->point;
    if (!pc_multiply(search))
        return false;
    pc_score_planes(search, -1);
    for (int64_t k = 0; barred && k < barred->count; k++)
        search->scores[barred->at[k]] = -INFINITY;
    *count = pc_rank(search->scores, 0, search->pencil->n, false, CANDIDATES, search->ranked);
    for (int64_t k = 0; k < *count; k++)
        variables[k] = search->ranked[k].index;
    for (int64_t k = 0; k < point->count; k++)
        search->ranked[k] = (pc_ranked){-fabs(point->x[k]), point->at[k]};
    int64_t loose = min_int(point->count, LOOSE_MEMBERS - (search->limits.total - point->count));
    pc_select_best(search->ranked, point->count, loose);
    for (int64_t k = 0; k < loose; k++)
        variables[(*count)++] = search->ranked[k].index;
    return true;
}

/* A support that is small enough has no frozen members, and so comes back polished. */
bool pc_search_border(pc_search *search, pc_walk walk)
{
    pc_point *point = &search->point;
    if (search->limits.total - point->count >= LOOSE_MEMBERS && !pc_grow(search))
        return false;
    bool is_polished = true;
    for (const pc_point *barred = walk.barred; pc_alive(search->ctx); barred = NULL) {
        int64_t variables[LOOSE_MEMBERS + CANDIDATES];
        int64_t count = 0;
        pc_point_copy(&search->previous, point);
        if (!choose_border(search, barred, variables, &count) ||
            !pc_search_among(search, variables, count, walk.patience))
            return false;
        bool has_moved = point->value > search->previous.value + 1e-12 * fabs(point->value) &&
                         !pc_has_previous_support(search);
        is_polished &= !has_moved || search->limits.total <= LOOSE_MEMBERS;
        if (has_moved && pc_may_continue(search))
            continue;
        if (is_polished && !has_moved)
            pc_point_copy(point, &search->previous);
        if (is_polished)
            break;
        if (!pc_polish_point(search, POLISH_QUICK))
            return false;
        is_polished = true;
    }
    return pc_grow(search);
}
