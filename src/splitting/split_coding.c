/* Convolutional coding by the splitting solvers.
 *
 * ADMM wants AA' to be circulant, which a mask or a zero boundary spoils. So it gets the circular
 * convolution, with the missing points marked as unseen. A zero boundary is a circular one on a
 * larger grid, whose margin is unseen and has its coefficients barred. */
#include "splitting/coding.h"
#include "splitting/split.h"

static const pc_extent NONE = {{0}};

/* The convolution that the solver applies. */
static pc_convolution applied(const pc_convolution *A, pc_solver solver)
{
    pc_stencil s = A->stencil;
    if (!pc_is_admm(solver))
        return *A;
    for (int axis = 0; !s.wraps && axis < AXES; axis++) {
        int64_t origin = s.origin.along[axis];
        int64_t margin = max_int(origin, s.taps.along[axis] - 1 - origin);
        s.shape.along[axis] = pc_smooth_length(s.shape.along[axis] + margin);
    }
    s.wraps = true;
    return (pc_convolution){s, NULL};
}

double pc_splitting_bytes(const pc_convolution *A, pc_solver solver)
{
    enum { ARRAYS_BY_POINT = 16 };
    pc_convolution used = applied(A, solver);
    /* Two iterates; x itself and its weights, on a larger grid; and the filters' spectra. */
    int by_column = 2 + 2 * (used.stencil.wraps != A->stencil.wraps) + !pc_has_small_filters(A);
    return (double)pc_volume(used.stencil.shape) * sizeof(double) *
           (double)(by_column * A->stencil.filter_count + ARRAYS_BY_POINT);
}

double pc_admm_iteration_cost(const pc_convolution *A)
{
    return 2 * pc_convolution_cost(A) +
           (double)(pc_volume(A->stencil.shape) * (2 * A->stencil.filter_count + 14));
}

typedef struct {
    pc_coding *coding;
    pc_extent grid; /* the solver's */
    bool enlarged;
    pc_split split;
} splitting;

/* A new vector on the solver's grid, from one on the host and the signal's grid. */
static double *spread(const splitting *s, const double *values)
{
    pc_backend *backend = s->coding->backend;
    pc_extent shape = s->coding->A.stencil.shape;
    double *given = pc_vector(backend, pc_volume(shape), values);
    double *out = pc_vector(backend, pc_volume(s->grid), NULL);
    PC_RUN(backend, reframe, &(pc_frame){shape, s->grid, NONE, NONE}, 1, given, out);
    pc_backend_release(backend, given);
    return out;
}

/* 1 at the points that the mask keeps, or at all of the signal's if it is NULL, and else 0. */
static double *indicator(const splitting *s, const uint8_t *mask)
{
    int64_t points = pc_volume(s->coding->A.stencil.shape);
    double *values = NULL;
    if (!NEW(s->coding->backend->ctx, values, points))
        return NULL;
    for (int64_t i = 0; i < points; i++)
        values[i] = !mask || mask[i];
    double *out = spread(s, values);
    free(values);
    return out;
}

static double *weights_that_bar_the_margin(const splitting *s)
{
    pc_backend *backend = s->coding->backend;
    int64_t points = pc_volume(s->grid);
    int64_t count = s->coding->A.stencil.filter_count;
    double *inside = indicator(s, NULL);
    double *weights = pc_vector(backend, count * points, NULL);
    PC_RUN(backend, map, &(pc_map){MAP_MULTIPLY, points, count, weights}); /* ones */
    PC_RUN(backend, map,
           &(pc_map){MAP_COMBINE, points, count, weights, .in = {weights, inside, inside},
                     .common = {false, true, true}, .s = {BARRING, -BARRING, 1}});
    pc_backend_release(backend, inside);
    return weights;
}

static void take_answer(void *arg, const pc_signal *signal, double *x)
{
    splitting *s = arg;
    pc_coding *coding = s->coding;
    const pc_stencil *stencil = &coding->A.stencil;
    int64_t cols = stencil->filter_count * pc_volume(stencil->shape);
    coding->watch = signal->watch;
    if (s->enlarged) {
        PC_RUN(coding->backend, reframe, &(pc_frame){s->grid, stencil->shape, NONE, NONE},
               stencil->filter_count, x, s->split.g);
        x = s->split.g;
    }
    PC_RUN(coding->backend, map,
           &(pc_map){MAP_COMBINE, cols, 1, x, .in = {x}, .s = {coding->unit}});
    pc_copy(coding->backend, coding->x, x, cols);
}

bool pc_code_by_splitting(pc_coding *coding, pc_solver solver)
{
    pc_backend *backend = coding->backend;
    pc_convolution A = applied(&coding->A, solver);
    splitting s = {coding, A.stencil.shape, A.stencil.wraps != coding->A.stencil.wraps};
    pc_bank bank;
    if (!pc_bank_init(&bank, backend, &A, coding->scale, pc_has_small_filters(&A)))
        return false;
    coding->watch.earlier = coding->watch.iterations;
    pc_split_problem problem = {
        .A = &bank.linear,
        .solver = solver,
        .squared_norm = coding->typical,
        .share = (double)pc_volume(A.stencil.taps) / (double)bank.linear.rows,
        .weights = s.enlarged ? weights_that_bar_the_margin(&s) : NULL,
        .seen = s.enlarged || A.mask != coding->A.mask ? indicator(&s, coding->A.mask) : NULL,
        .positive = coding->positive,
        .stopping = {coding->stopping.tol,
                     pc_iteration_limit(coding->stopping) - coding->watch.earlier}};
    const double *b = s.enlarged ? spread(&s, coding->b) : coding->b;
    bool ok =
        pc_split_init(&s.split, problem, 1, backend->is_device || s.enlarged ? NULL : coding->x);
    if (ok)
        pc_split_add(&s.split, (pc_signal){.level = coding->level, .watch = coding->watch}, b,
                     NULL);
    ok = ok && pc_split_run(&s.split, false, (pc_receiver){take_answer, NULL, &s});
    pc_split_free(&s.split);
    return ok;
}
