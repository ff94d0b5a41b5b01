#include "splitting/split.h"

bool pc_split_init(pc_split *s, pc_split_problem problem, int64_t capacity, double *x)
{
    pc_backend *backend = problem.A->backend;
    *s = (pc_split){problem, backend, problem.A->rows, problem.A->cols};
    if (!NEW(backend->ctx, s->signals, capacity) ||
        !NEW(backend->ctx, s->fetched, SUM_SLOTS * SUMS * capacity))
        return false;
    double **const by_row[] = {&s->b, &s->u, &s->u_before, &s->y, &s->q};
    for (size_t k = 0; k < sizeof by_row / sizeof *by_row; k++)
        *by_row[k] = pc_vector(backend, capacity * s->rows, NULL);
    s->x = x ? x : pc_vector(backend, capacity * s->cols, NULL);
    s->g = pc_vector(backend, capacity * s->cols, NULL);
    s->level = pc_vector(backend, capacity, NULL);
    s->sums = pc_vector(backend, SUM_SLOTS * SUMS * capacity, NULL);
    return pc_backend_ok(backend) &&
           (pc_is_admm(problem.solver) ? pc_admm_init : pc_fista_init)(s, capacity);
}

void pc_split_free(pc_split *s)
{
    free(s->signals);
    free(s->fetched);
    pc_metric_free(&s->metric);
}

void pc_split_add(pc_split *s, pc_signal signal, const double *b, const double *start)
{
    pc_copy(s->backend, s->b + s->count * s->rows, b, s->rows);
    pc_copy(s->backend, s->x + s->count * s->cols, start, s->cols);
    pc_copy(s->backend, s->level + s->count, &signal.level, 1);
    s->signals[s->count++] = signal;
}

void pc_split_map(pc_split *s, int64_t length, pc_map map)
{
    map.length = length;
    map.count = s->count;
    PC_RUN(s->backend, map, &map);
}

void pc_fetch_sums(pc_split *s, int slots)
{
    CLEAR(s->fetched, slots * SUMS * s->count);
    pc_copy(s->backend, s->fetched, s->sums, slots * SUMS * s->count);
}

double pc_fetched_total(const pc_split *s, int slot, int sum)
{
    return pc_sum(s->count, s->fetched + (slot * SUMS + sum) * s->count);
}

static pc_map with_penalty(const pc_split *s, pc_map map)
{
    map.in[1] = s->problem.weights;
    map.in[2] = s->problem.ridges;
    map.common[1] = map.common[2] = true;
    map.level = s->level;
    map.positive = s->problem.positive;
    map.sums = pc_sum_slot(s, 0);
    return map;
}

void pc_proximal_step(pc_split *s, double step)
{
    pc_split_map(s, s->cols,
                 with_penalty(s, (pc_map){MAP_PROXIMAL, .out = s->x, .aux = s->change, .dual = s->z,
                                          .in = {s->g}, .s = {step, s->relaxation - 1},
                                          .each = s->momentum}));
    double *spent = s->u_before;
    s->u_before = s->u;
    s->u = spent;
}

/* The last signal takes the place of one that has finished. */
static void retire(pc_split *s, int64_t t)
{
    int64_t last = --s->count;
    const struct {
        double *values;
        int64_t length;
    } state[] = {{s->b, s->rows},  {s->u, s->rows},   {s->u_before, s->rows},
                 {s->y, s->rows},  {s->x, s->cols},   {s->change, s->cols},
                 {s->z, s->cols},  {s->level, 1},     {s->correlations, s->cols},
                 {s->momentum, 1}, {s->lag, s->rows}, {s->t, 1}};
    for (size_t k = 0; t < last && k < sizeof state / sizeof *state; k++)
        if (state[k].values)
            pc_copy(s->backend, state[k].values + t * state[k].length,
                    state[k].values + last * state[k].length, state[k].length);
    s->signals[t] = s->signals[last];
}

/* The dual point is the residual, not the method's own y, so that the gap can be recomputed from x
 * alone. It overwrites q and g. */
static void check(pc_split *s, pc_receiver receiver)
{
    const pc_split_problem *problem = &s->problem;
    int64_t count = s->count;
    double least_size = INFINITY;
    for (int64_t t = 0; t < count; t++)
        least_size = min_real(least_size, s->signals[t].size);
    double floor =
        pc_rounding_floor((int64_t)(problem->share * (double)s->rows), problem->share * least_size);
    pc_split_map(s, s->rows,
                 (pc_map){MAP_COMBINE, .out = s->q, .in = {s->b, s->u}, .s = {1, -1},
                          .sums = pc_sum_slot(s, 1)});
    if (problem->seen) {
        pc_split_map(s, s->rows, (pc_map){MAP_MULTIPLY, .out = s->q, .in = {s->q, problem->seen}});
        pc_split_map(s, s->rows, (pc_map){MAP_SUMMARISE, .in = {s->q}, .sums = pc_sum_slot(s, 1)});
    }
    problem->A->adjoint(problem->A, count, s->q, s->g);
    pc_split_map(s, s->cols,
                 with_penalty(s, (pc_map){MAP_CERTIFY, .in = {s->g, [3] = s->x}, .s = {floor}}));
    pc_fetch_sums(s, 2);
    for (int64_t t = count - 1; t >= 0 && pc_backend_ok(s->backend); t--) {
        const double *sum = s->fetched + t;
        pc_signal *signal = &s->signals[t];
        pc_totals totals = {sum[(SUMS + SUM_SQUARES) * count],
                            sum[SUM_PENALTY * count],
                            sum[SUM_PRODUCT * count],
                            signal->size = sum[SUM_SIZE * count],
                            signal->overshoot = sum[SUM_LARGEST * count],
                            problem->ridges ? sum[SUM_CONJUGATE * count] : INFINITY};
        bool done = pc_should_stop(&signal->watch, problem->stopping, s->iteration,
                                   pc_certify_totals(totals, floor));
        double *x = s->x + t * s->cols;
        bool polished = !done && receiver.polish && s->iteration > 0 &&
                        receiver.polish(receiver.arg, signal, x, s->g + t * s->cols);
        if (t == 0)
            pc_show_progress(s->backend->ctx, &signal->watch);
        if (done)
            receiver.finish(receiver.arg, signal, x);
        if (done || polished)
            retire(s, t);
    }
}

bool pc_split_run(pc_split *s, bool warm, pc_receiver receiver)
{
    pauca_context *ctx = s->backend->ctx;
    double since = pc_now();
    bool is_admm = pc_is_admm(s->problem.solver);
    s->iteration = 0;
    pc_update_fit(s);
    check(s, receiver);
    if (s->count > 0) {
        pc_copy(s->backend, s->u_before, s->u, s->count * s->rows);
        is_admm ? pc_admm_start(s, warm) : pc_fista_start(s);
    }
    while (s->count > 0 && pc_alive(ctx)) {
        bool last = ++s->iteration >= pc_iteration_limit(s->problem.stopping);
        s->checking = last || s->iteration % CHECK_EVERY == 0;
        (is_admm ? pc_admm_step : pc_fista_step)(s);
        if (s->checking)
            check(s, receiver);
    }
    pc_charge(ctx, PHASE_SPLITTING, since);
    return pc_backend_ok(s->backend);
}
