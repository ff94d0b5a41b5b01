/* Methods that take a gradient step and keep its largest entries. */
#include "eigen/krylov.h"
#include "eigen/methods.h"

enum { MOST_ITERATIONS = 2000, BRIEF_ITERATIONS = 12 };
static const double LEAST_MOVE = 1e-6;

typedef struct {
    int64_t most_iterations;
    double rate;        /* of the Rayleigh flow; 0 for the power method */
    bool until_settled; /* stop once the support repeats */
} flow;

/* Gives the point unit length, and sets its products and value. */
static bool measure(pc_search *search)
{
    pc_point *point = &search->point;
    double length = sqrt(pc_dot(point->count, point->x, point->x));
    for (int64_t k = 0; k < point->count; k++)
        point->x[k] /= length;
    if (!pc_multiply(search))
        return false;
    double xAx = 0;
    double xCx = search->Cx ? 0 : 1;
    for (int64_t k = 0; k < point->count; k++) {
        xAx += point->x[k] * search->Ax[point->at[k]];
        xCx += search->Cx ? point->x[k] * search->Cx[point->at[k]] : 0;
    }
    point->value = xAx / xCx;
    return true;
}

/* Writes the vector to truncate to `scores`. The power method's is (A + shift I) x. */
static void take_step(pc_search *search, double rate, double shift)
{
    const pc_point *point = &search->point;
    int64_t n = search->pencil->n;
    double scale = rate > 0 ? rate / fabs(point->value) : 1;
    pc_kernel()->scale(n, scale, &(pc_column){PAUCA_FLOAT64, search->Ax, 0, NULL}, search->scores);
    if (rate > 0 && search->Cx)
        pc_axpy(n, -scale * point->value, search->Cx, search->scores);
    double own = rate == 0 ? shift : 1 - (search->Cx ? 0 : scale * point->value);
    for (int64_t k = 0; k < point->count; k++)
        search->scores[point->at[k]] += own * point->x[k];
}

/* Of the point and the previous one, both of unit length. */
static double distance_moved(pc_search *search, bool *same_support)
{
    const pc_point *previous = &search->previous;
    *same_support = pc_has_previous_support(search);
    double agreement = 0;
    for (int64_t k = 0; k < previous->count; k++)
        agreement += previous->x[k] * search->scores[previous->at[k]];
    return sqrt(2 * max_real(1 - fabs(agreement), 0));
}

/* A step or the polish can leave entries at 0, whose places other variables could use. */
static bool fill(pc_search *search)
{
    pc_point *point = &search->point;
    for (int64_t k = point->count - 1; k >= 0; k--)
        if (point->x[k] == 0)
            pc_drop(point, k);
    return search->positive || pc_grow(search);
}

static bool iterate(pc_search *search, flow f)
{
    const pc_pencil *pencil = search->pencil;
    pc_point *point = &search->point;
    if (!measure(search))
        return false;
    double shift = pencil->semidefinite ? 0 : max_real(-2 * point->value, 0);
    for (int64_t t = 0; t < f.most_iterations && pc_may_continue(search); t++) {
        if (f.rate > 0 && fabs(point->value) < NEGLIGIBLE)
            break;
        pc_point_copy(&search->previous, point);
        take_step(search, f.rate, shift);
        pc_truncate(search);
        if (point->count == 0) {
            pc_point_copy(point, &search->previous);
            break;
        }
        if (!measure(search) || !pc_report_step(search, point->value))
            return false;
        /* The power method only rises if A + shift I is semidefinite. A fall shows that it is not.
         */
        if (f.rate == 0 && pc_beats(pencil, &search->previous, point)) {
            shift = 2 * shift + search->previous.value - point->value;
            pc_point_copy(point, &search->previous);
            if (!measure(search))
                return false;
            continue;
        }
        bool same_support = false;
        if (distance_moved(search, &same_support) < LEAST_MOVE || (same_support && f.until_settled))
            break;
        if (same_support && pc_rows_affordable(pencil, point->count) &&
            !pc_rows_fetch(&search->rows, point->at, point->count))
            return false;
    }
    return pc_alive(search->ctx) && pc_polish_point(search, POLISH_QUICK) &&
           (f.until_settled || fill(search));
}

bool pc_tpm(pc_search *search)
{
    return iterate(search, (flow){MOST_ITERATIONS, 0, false});
}

bool pc_tpm_briefly(pc_search *search)
{
    return iterate(search, (flow){BRIEF_ITERATIONS, 0, true});
}

bool pc_tpm_once(pc_search *search)
{
    if (!pc_multiply(search))
        return false;
    pc_point_copy(&search->previous, &search->point);
    take_step(search, 0, 0);
    pc_truncate(search);
    if (search->point.count == 0)
        pc_point_copy(&search->point, &search->previous);
    return pc_polish_point(search, POLISH_QUICK);
}

/* `previous` lists every variable. */
static bool multiply_by_c(void *arg, double *v, double *Cv, double *unused)
{
    (void)unused;
    pc_search *search = arg;
    const pc_pencil *pencil = search->pencil;
    search->work += pc_product_cost(pencil, pencil->n);
    if (!pencil->multiply(pencil, &(pc_point){pencil->n, search->previous.at, v, 0}, search->Ax,
                          search->Cx))
        return false;
    COPY(Cv, search->Cx, pencil->n);
    return true;
}

bool pc_trf(pc_search *search)
{
    pc_krylov norm_of_c = {.ctx = search->ctx,
                           .work = &search->work,
                           .size = search->pencil->n,
                           .multiply = multiply_by_c,
                           .arg = search,
                           .tolerance = 0.03,
                           .most_products = 30,
                           .value = 1};
    for (int64_t i = 0; i < search->pencil->n; i++) {
        search->previous.at[i] = i;
        search->scores[i] = sin((double)(i * i % 1009) + 1); /* in general position */
    }
    return (!search->pencil->has_c || pc_krylov_top(&norm_of_c, search->scores)) &&
           iterate(search, (flow){MOST_ITERATIONS, 0.9 / norm_of_c.value, false});
}
