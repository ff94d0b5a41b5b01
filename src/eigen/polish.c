/* The best vector on a given support. */
#include "core/random.h"
#include "eigen/krylov.h"
#include "eigen/search.h"

enum { ROUGH_BLOCK = 96, ROUGH_PRODUCTS = 24, MOST_PRODUCTS = 3000, ONE_AT_A_TIME = 64 };
enum { LARGEST_MULTIPLIED = 1024 };

static bool multiply_by_block(void *arg, double *v, double *Av, double *Cv)
{
    (void)Cv;
    const pc_small *block = arg;
    for (int64_t k = 0; k < block->size; k++)
        Av[k] = pc_dot(block->size, block->H + k * block->step, v);
    *block->work += 0.12 * (double)(block->size * block->step);
    return true;
}

/* The top eigenvalue of a large block in PCA stands well clear, so a few products find it. */
static bool is_quicker_by_products(const pc_search *search, pc_effort effort)
{
    return search->is_like_pca && effort == POLISH_QUICK && search->point.count > LARGE_SUPPORT &&
           search->point.count <= LARGEST_MULTIPLIED;
}

static bool solve_block_by_products(pc_search *search)
{
    pc_point *point = &search->point;
    pc_small *block = &search->block;
    pc_krylov krylov = {.ctx = search->ctx,
                        .work = &search->work,
                        .size = point->count,
                        .multiply = multiply_by_block,
                        .arg = block,
                        .tolerance = 1e-7,
                        .most_products = MOST_PRODUCTS};
    if (!pc_rows_block(&search->rows, point->at, point->count, block) ||
        !pc_krylov_top(&krylov, point->x))
        return false;
    COPY(block->x, point->x, point->count);
    point->value = krylov.value;
    return true;
}

static bool solve_block(pc_search *search, const double *penalty, bool certain)
{
    pc_point *point = &search->point;
    pc_small *block = &search->block;
    if (!pc_rows_block(&search->rows, point->at, point->count, block))
        return false;
    for (int64_t k = 0; penalty && k < point->count; k++)
        block->H[k * (block->step + 1)] -= penalty[k];
    COPY(block->x, point->x, point->count);
    if (!pc_small_bisect(block, certain))
        return false;
    COPY(point->x, block->x, point->count);
    point->value = block->value;
    return true;
}

static bool multiply_on_support(void *arg, double *v, double *Av, double *Cv)
{
    pc_search *search = arg;
    pc_point *point = &search->point;
    double *own = point->x;
    point->x = v;
    bool ok = pc_multiply(search);
    point->x = own;
    for (int64_t k = 0; k < point->count; k++)
        Av[k] = search->Ax[point->at[k]];
    for (int64_t k = 0; search->Cx && k < point->count; k++)
        Cv[k] = search->Cx[point->at[k]];
    return ok;
}

static bool solve_by_products(pc_search *search, const double *penalty, pc_effort effort)
{
    pc_krylov krylov = {.ctx = search->ctx,
                        .work = &search->work,
                        .size = search->point.count,
                        .has_c = search->pencil->has_c,
                        .multiply = multiply_on_support,
                        .arg = search,
                        .penalty = penalty,
                        .tolerance = effort == POLISH_CERTAIN ? 1e-11 : 1e-5,
                        .most_products = effort == POLISH_ROUGH ? ROUGH_PRODUCTS : MOST_PRODUCTS};
    if (!pc_krylov_top(&krylov, search->point.x))
        return false;
    search->point.value = krylov.value;
    return true;
}

/* Products alone converge slowly where C is nearly singular. */
static bool has_block(const pc_search *search, pc_effort effort)
{
    int64_t largest = search->pencil->has_c ? LARGEST_BLOCK : MODEST_SUPPORT;
    return search->point.count <= (effort == POLISH_ROUGH ? ROUGH_BLOCK : largest);
}

static bool polish_freely(pc_search *search, const double *penalty, pc_effort effort)
{
    if (is_quicker_by_products(search, effort))
        return solve_block_by_products(search);
    return has_block(search, effort) ? solve_block(search, penalty, effort == POLISH_CERTAIN)
                                     : solve_by_products(search, penalty, effort);
}

bool pc_polish_penalised(pc_search *search, const double *penalty)
{
    return polish_freely(search, penalty, POLISH_ROUGH);
}

/* Gives the top eigenvector an acute angle with the feasible vector, in C's inner product, unless
 * it has a single sign. */
static bool orient(pc_search *search)
{
    pc_point *top = &search->point;
    int64_t rising = 0;
    int64_t falling = 0;
    for (int64_t k = 0; k < top->count; k++) {
        rising += top->x[k] > 0;
        falling += top->x[k] < 0;
    }
    double agreement = (double)(rising - falling);
    if (rising > 0 && falling > 0) {
        if (search->Cx && !pc_multiply(search))
            return false;
        agreement = 0;
        for (int64_t k = 0; k < top->count; k++)
            agreement += search->feasible.x[k] * (search->Cx ? search->Cx[top->at[k]] : top->x[k]);
    }
    for (int64_t k = 0; agreement < 0 && k < top->count; k++)
        top->x[k] = -top->x[k];
    return true;
}

/* The value rises all along the way from a feasible vector to the top eigenvector. This goes until
 * an entry reaches 0, and drops it; on a large support it drops all that would. Returns whether it
 * arrived instead. */
static bool step_towards_point(const pc_point *feasible, pc_point *top)
{
    double share = 1;
    int64_t first = -1;
    for (int64_t k = 0; k < top->count; k++) {
        if (top->x[k] < 0 && feasible->x[k] <= share * (feasible->x[k] - top->x[k])) {
            share = feasible->x[k] / (feasible->x[k] - top->x[k]);
            first = k;
        }
    }
    if (first < 0)
        return true;
    if (top->count > ONE_AT_A_TIME)
        share = 1;
    for (int64_t k = top->count - 1; k >= 0; k--) {
        bool falls = top->x[k] < 0;
        top->x[k] = feasible->x[k] + share * (top->x[k] - feasible->x[k]);
        if (k == first || (falls && top->x[k] <= 0))
            pc_drop(top, k);
    }
    return false;
}

bool pc_polish_point(pc_search *search, pc_effort effort)
{
    pc_point *point = &search->point;
    if (is_quicker_by_products(search, effort)) /* to read the block in the order of memory */
        pc_sort_point(point, search->ranked);
    for (;;) {
        if (!(pc_dot(point->count, point->x, point->x) > NEGLIGIBLE))
            point->x[0] = 1;
        if (!search->positive)
            return polish_freely(search, NULL, effort);
        pc_point_copy(&search->feasible, point);
        if (!polish_freely(search, NULL, effort) || !orient(search))
            return false;
        if (step_towards_point(&search->feasible, point))
            return true;
        if (point->count == 0)
            pc_start_at(search, search->feasible.at[0]);
    }
}

double pc_dense_top_cost(const pc_pencil *pencil)
{
    enum { DENSE_PRODUCTS = 60 }; /* that it usually takes */
    double n = (double)pencil->n;
    double by_products = DENSE_PRODUCTS * pc_product_cost(pencil, pencil->n);
    return by_products + (pencil->n > LARGEST_BLOCK ? 0 : n * n * (60 + 0.03 * n));
}

bool pc_dense_top(pc_search *search, pc_effort effort, double *ceiling)
{
    const pc_pencil *pencil = search->pencil;
    pc_point *point = &search->point;
    uint64_t random = 0; /* a fixed start, in general position */
    point->count = pencil->n;
    for (int64_t i = 0; i < pencil->n; i++) {
        point->at[i] = i;
        point->x[i] = pencil->unit[i] == 0 && i > 0 ? 0 : next_uniform(&random) + 0.1;
        point->x[i] *= next_random(&random) & 1 ? 1 : -1;
    }
    *ceiling = INFINITY;
    bool by_block = has_block(search, effort);
    bool certain = effort == POLISH_CERTAIN;
    if (pencil->n > ROUGH_BLOCK &&
        !solve_by_products(search, NULL, by_block ? POLISH_ROUGH : effort))
        return false;
    if (by_block || (certain && pencil->n <= LARGEST_BLOCK)) {
        if (!solve_block(search, NULL, certain))
            return false;
        if (certain)
            *ceiling = point->value + pc_slack(pencil, point);
    }
    return true;
}

bool pc_make_feasible(pc_search *search)
{
    pc_point *point = &search->point;
    double lean = 0; /* either sign may be kept */
    for (int64_t k = 0; search->positive && k < point->count; k++)
        lean += point->x[k] * fabs(point->x[k]);
    for (int64_t k = 0; lean < 0 && k < point->count; k++)
        point->x[k] = -point->x[k];
    pc_spread(search);
    pc_truncate(search);
    if (point->count > 0)
        return pc_polish_point(search, POLISH_QUICK);
    pc_rank(search->pencil->diagonal, 0, search->pencil->n, false, 1, search->ranked);
    pc_start_at(search, search->ranked[0].index);
    return true;
}
