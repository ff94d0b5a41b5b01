/* ISTA, and FISTA with O'Donoghue and Candes's restart whenever a step turns against the momentum.
 *
 * FISTA's extrapolated point is x + momentum * change, which is never stored, and its image follows
 * from u by linearity. */
#include "core/random.h"
#include "splitting/split.h"

enum { POWER_ITERATIONS = 12 };

/* Power iteration falls short of |A|^2. FISTA is stable down to 3/4 of it. */
static const double MARGIN = 1.1;

static bool estimate_curvature(pc_split *s)
{
    pc_linear *A = s->problem.A;
    double *start = NULL;
    if (!NEW(s->backend->ctx, start, s->rows))
        return false;
    uint64_t state = 0;
    for (int64_t i = 0; i < s->rows; i++)
        start[i] = next_uniform(&state) - 0.4;
    pc_copy(s->backend, s->y, start, s->rows);
    free(start);
    s->count = 1;
    /* No column is longer than 1, so these powers cannot overflow. */
    for (int k = 0; k < POWER_ITERATIONS && pc_alive(s->backend->ctx); k++) {
        double *from = k % 2 ? s->q : s->y;
        A->adjoint(A, 1, from, s->g);
        A->forward(A, 1, s->g, k % 2 ? s->y : s->q);
        pc_split_map(s, s->rows,
                     (pc_map){MAP_COMBINE, .out = k % 2 ? s->y : s->q, .in = {k % 2 ? s->y : s->q},
                              .s = {0x1p-10}});
    }
    A->adjoint(A, 1, s->y, s->g);
    pc_split_map(s, s->rows, (pc_map){MAP_SUMMARISE, .in = {s->y}, .sums = pc_sum_slot(s, 0)});
    pc_split_map(s, s->cols, (pc_map){MAP_SUMMARISE, .in = {s->g}, .sums = pc_sum_slot(s, 1)});
    pc_fetch_sums(s, 2);
    double quotient = pc_fetched_total(s, 1, SUM_SQUARES) / pc_fetched_total(s, 0, SUM_SQUARES);
    s->curvature = MARGIN * max_real(quotient, 1);
    s->count = 0;
    return pc_backend_ok(s->backend);
}

bool pc_fista_init(pc_split *s, int64_t capacity)
{
    if (s->problem.solver == SOLVER_FISTA) {
        s->change = pc_vector(s->backend, capacity * s->cols, NULL);
        s->t = pc_vector(s->backend, capacity, NULL);
        s->momentum = pc_vector(s->backend, capacity, NULL);
    }
    return estimate_curvature(s);
}

void pc_fista_start(pc_split *s)
{
    if (!s->momentum)
        return;
    pc_copy(s->backend, s->momentum, NULL, s->count);
    PC_RUN(s->backend, map, &(pc_map){MAP_MULTIPLY, s->count, 1, s->t}); /* ones */
}

/* If the estimate was too low, the steps soon lie along a direction that shows it. */
static void check_curvature(pc_split *s)
{
    pc_split_map(
        s, s->rows,
        (pc_map){MAP_COMBINE, .in = {s->u, s->u_before}, .s = {1, -1}, .sums = pc_sum_slot(s, 1)});
    pc_fetch_sums(s, 2);
    double step = pc_fetched_total(s, 0, SUM_SQUARES);
    double image = pc_fetched_total(s, 1, SUM_SQUARES);
    if (step > 1e-20 && image > s->curvature * step)
        s->curvature = MARGIN * image / step;
}

void pc_fista_step(pc_split *s)
{
    pc_linear *A = s->problem.A;
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->y, .in = {s->b, s->u, s->u_before}, .s = {1, -1},
                          .t = {0, -1, 1}, .each = s->momentum});
    A->adjoint(A, s->count, s->y, s->g);
    pc_proximal_step(s, 1 / s->curvature);
    pc_update_fit(s);
    if (s->momentum)
        PC_RUN(s->backend, map,
               &(pc_map){MAP_MOMENTUM, s->count, 1, s->t, s->momentum,
                         .in = {pc_sum_slot(s, 0) + SUM_REVERSAL * s->count}});
    if (s->checking)
        check_curvature(s);
}
