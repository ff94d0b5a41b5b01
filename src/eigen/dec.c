/* The decomposition method. Each step takes a working set B, and finds the best y = z + eta x_N,
 * where x_N is x outside B and z lies on B within the limits. With the proximal term
 * theta |z - eta x_B|^2, that is a small pencil in (z, eta), which the tree searches exactly. */
#include "core/random.h"
#include "eigen/methods.h"
#include "eigen/tree.h"

enum { MOST_ITERATIONS = 1000, WINDOW = 50 };
static const double THETA = 1e-5;      /* over A's size */
static const double LEAST_GAIN = 1e-5; /* relative, on average over the window */

typedef struct {
    pc_search *search;
    pc_dec_settings settings;
    pc_move *swaps;
    int64_t swap_count; /* -1 once the point has moved */
    int64_t size;       /* of the working set */
    int64_t *variables; /* the working set, rising, and then the rest of the support */
    int64_t outside;    /* how many those are */
    double *x;          /* on `variables` */
    uint8_t *is_chosen; /* by variable */
    pc_small whole;
    pc_tree tree;
} decomposition;

static void choose(decomposition *d, int64_t *count, int64_t variable)
{
    if (!d->is_chosen[variable]) {
        d->is_chosen[variable] = true;
        d->search->ranked[(*count)++] = (pc_ranked){0, variable};
    }
}

static bool choose_working_set(decomposition *d)
{
    pc_search *search = d->search;
    const pc_point *point = &search->point;
    int64_t pairs = min_int(d->settings.swap_indices / 2, point->count);
    if (d->swap_count < 0 && pairs > 0 && !pc_best_swaps(search, pairs, d->swaps, &d->swap_count))
        return false;
    int64_t count = 0;
    for (int64_t k = 0; k < d->swap_count; k++) {
        choose(d, &count, point->at[d->swaps[k].leaving]);
        choose(d, &count, d->swaps[k].entering);
    }
    while (count < d->size)
        choose(d, &count, (int64_t)(next_random(&search->random) % (uint64_t)search->pencil->n));
    pc_sort_ranked(search->ranked, count);

    pc_spread(search);
    for (int64_t k = 0; k < count; k++)
        d->variables[k] = search->ranked[k].index;
    for (int64_t k = 0; k < point->count; k++)
        if (!d->is_chosen[point->at[k]] && point->x[k] != 0)
            d->variables[count++] = point->at[k];
    d->outside = count - d->size;
    for (int64_t k = 0; k < count; k++) {
        d->x[k] = search->scores[d->variables[k]];
        d->is_chosen[d->variables[k]] = false;
    }
    return true;
}

/* Fills one matrix of the subproblem from that of all `variables`, which is NULL for the identity.
 */
static void condense(const decomposition *d, const double *from, double *to)
{
    int64_t from_step = d->search->block.step;
    int64_t size = d->size;
    int64_t step = d->whole.step;
    const double *x_N = d->x + size;
    for (int64_t a = 0; a < size; a++) {
        for (int64_t b = 0; b < size; b++)
            to[a * step + b] = from ? from[a * from_step + b] : a == b;
        if (d->outside > 0)
            to[a * step + size] = to[size * step + a] =
                from ? pc_dot(d->outside, from + a * from_step + size, x_N) : 0;
    }
    if (d->outside == 0)
        return;
    double corner = 0;
    for (int64_t a = 0; a < d->outside; a++)
        corner += x_N[a] *
                  (from ? pc_dot(d->outside, from + (size + a) * from_step + size, x_N) : x_N[a]);
    to[size * step + size] = corner;
}

/* If x_N = 0, eta appears in the proximal term alone, and is minimised out. */
static void subtract_proximal_term(decomposition *d)
{
    double theta = THETA * min_real(d->search->pencil->size, fabs(d->search->point.value));
    double squares = pc_dot(d->size, d->x, d->x);
    double *H = d->whole.H;
    int64_t step = d->whole.step;
    for (int64_t a = 0; a < d->size; a++) {
        H[a * step + a] -= theta;
        if (d->outside > 0)
            H[d->size * step + a] = H[a * step + d->size] += theta * d->x[a];
        else
            pc_axpy(d->size, theta * d->x[a] / squares, d->x, H + a * step);
    }
    if (d->outside > 0)
        H[d->size * (step + 1)] -= theta * squares;
}

static bool pose_subproblem(decomposition *d)
{
    pc_search *search = d->search;
    if (!pc_rows_block(&search->rows, d->variables, d->size + d->outside, &search->block) ||
        !pc_small_resize(&d->whole, d->size + (d->outside > 0), true))
        return false;
    condense(d, search->block.H, d->whole.H);
    condense(d, search->block.G, d->whole.G);
    subtract_proximal_term(d);
    COPY(d->whole.x, d->x, d->size);
    if (d->outside > 0)
        d->whole.x[d->size] = 1;
    pc_limits *limits = &d->tree.limits;
    *limits = pc_room(&search->limits, d->variables + d->size, d->outside);
    limits->split = 0;
    while (limits->split < d->size && d->variables[limits->split] < search->limits.split)
        limits->split++;
    d->tree.last_is_fixed = d->outside > 0;
    return true;
}

static void move_to_found(decomposition *d)
{
    const pc_point *found = &d->tree.found;
    pc_point *point = &d->search->point;
    point->count = 0;
    point->value = found->value;
    for (int64_t k = 0; k < found->count; k++) {
        bool is_eta = found->at[k] == d->size;
        for (int64_t t = found->at[k]; t < (is_eta ? d->size + d->outside : found->at[k] + 1);
             t++) {
            point->at[point->count] = d->variables[t];
            point->x[point->count++] = found->x[k] * (is_eta ? d->x[t] : 1);
        }
    }
}

static bool take_step(decomposition *d)
{
    pc_search *search = d->search;
    pc_point *point = &search->point;
    if (!choose_working_set(d))
        return false;
    if (d->outside == search->limits.total)
        return true;
    if (!pose_subproblem(d))
        return false;
    pc_point_copy(&search->previous, point);
    bool moved = false;
    double slack = pc_slack(search->pencil, point);
    while (pc_tree_search(&d->tree, point->value + slack) && d->tree.outcome == TREE_FOUND) {
        move_to_found(d);
        slack = pc_slack(search->pencil, point);
        moved = true;
    }
    if (!pc_alive(search->ctx) || (moved && !pc_polish_point(search, POLISH_QUICK)))
        return false;
    if (moved && pc_beats(search->pencil, point, &search->previous))
        d->swap_count = -1;
    else
        pc_point_copy(point, &search->previous);
    return true;
}

static bool iterate(decomposition *d)
{
    pc_search *search = d->search;
    double gains[WINDOW] = {0};
    for (int t = 0; t < MOST_ITERATIONS && pc_may_continue(search); t++) {
        double before = search->point.value;
        if (!take_step(d) || !pc_report_step(search, search->point.value))
            return false;
        search->work += 500 + 0.1 * (double)search->pencil->n;
        gains[t % WINDOW] = (search->point.value - before) / (fabs(before) + NEGLIGIBLE);
        double sum = 0;
        for (int k = 0; k < WINDOW; k++)
            sum += gains[k];
        bool is_exhaustive = d->size == search->pencil->n && search->point.value == before;
        if (is_exhaustive || (t + 1 >= WINDOW && sum <= WINDOW * LEAST_GAIN))
            break;
    }
    return pc_alive(search->ctx);
}

bool pc_dec(pc_search *search, pc_dec_settings settings)
{
    pauca_context *ctx = search->ctx;
    int64_t n = search->pencil->n;
    int64_t most = search->limits.total;
    decomposition d = {
        .search = search,
        .settings = settings,
        .swap_count = -1,
        .size = min_int(n, min_int(n, settings.random_indices) + min_int(n, settings.swap_indices)),
        .whole = {.ctx = ctx, .work = &search->work}};
    d.tree = (pc_tree){.whole = &d.whole,
                       .positive = search->positive,
                       .is_identity = !search->pencil->has_c,
                       .by_ascent = settings.by_ascent,
                       .work_limit = search->work_limit};
    bool ok = NEW(ctx, d.swaps, most * min_int(settings.swap_indices / 2, most)) &&
              NEW(ctx, d.variables, d.size + most) && NEW(ctx, d.x, d.size + most) &&
              NEW_ZEROS(ctx, d.is_chosen, n) && iterate(&d);
    free(d.swaps);
    free(d.variables);
    free(d.x);
    free(d.is_chosen);
    pc_small_free(&d.whole);
    pc_tree_free(&d.tree);
    return ok;
}
