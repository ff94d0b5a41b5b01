/* Convolutional coding: the public functions, and the choice of a solver. */
#include <inttypes.h>
#include <stdio.h>

#include "core/threads.h"
#include "matrix/convolution.h"
#include "splitting/split.h"
#include "splitting/tiles.h"

typedef struct {
    pauca_context *ctx;
    pc_convolution A;
    pauca_convolutional_options options;
    pc_solver solver;
    int64_t points, cols, count;
    double alpha;
    const double *signals;
    double *x;
    pauca_report *reports;

    double longest;   /* of the filters' norms, or 1 if all are 0 */
    double *inverses; /* of their squared norms, once that one is scaled to 1 */
    double typical;   /* of those squared norms */
} encode_call;

/* Safe from overflow and underflow. */
static double norm_of(int64_t n, const double *v)
{
    double squares = pc_dot(n, v, v);
    if (squares > 1e-200 && squares < 1e200)
        return sqrt(squares);
    double norm = 0;
    for (int64_t i = 0; i < n; i++)
        norm = hypot(norm, v[i]);
    return norm;
}

static bool measure_filters(encode_call *call)
{
    const pc_stencil *s = &call->A.stencil;
    int64_t taps = pc_volume(s->taps);
    if (!NEW(call->ctx, call->inverses, s->filter_count))
        return false;
    for (int64_t j = 0; j < s->filter_count; j++) {
        call->inverses[j] = norm_of(taps, s->filters + j * taps);
        call->longest = max_real(call->longest, call->inverses[j]);
    }
    call->longest = call->longest > 1e-290 ? call->longest : 1;
    for (int64_t j = 0; j < s->filter_count; j++) {
        double squares = pow(call->inverses[j] / call->longest, 2);
        call->typical += max_real(squares, 1e-6) / (double)s->filter_count;
        call->inverses[j] = squares > 1e-200 ? 1 / squares : 0;
    }
    return true;
}

static const uint8_t *mask_of(const encode_call *call, int64_t index)
{
    return call->options.masks ? call->options.masks + index * call->points : call->A.mask;
}

static bool check_signals(const encode_call *call)
{
    for (int64_t index = 0; index < call->count && pc_alive(call->ctx); index++) {
        const uint8_t *mask = mask_of(call, index);
        const double *signal = call->signals + index * call->points;
        for (int64_t i = 0; i < call->points; i++)
            if (!(fabs(signal[i]) <= 1e290) && (!mask || mask[i]))
                return pc_fail(call->ctx, PAUCA_INVALID_DATA,
                               "signal %" PRId64 " contains %s at index %" PRId64
                               " (counting from 0)%s",
                               index,
                               isnan(signal[i])   ? "NaN"
                               : isinf(signal[i]) ? "infinity"
                                                  : "a value beyond the limit of 1e290",
                               i, isnan(signal[i]) ? ", which no mask leaves out" : "");
    }
    return pc_alive(call->ctx);
}

/* The work on one signal. */
typedef struct {
    const encode_call *call;
    pc_convolution A;
    double *b;         /* on the host */
    double norm, unit; /* of the signal; of x */
    double *x;
    pc_backend backend;
    pc_bank bank;
    pc_coding coding;
    pc_watch watch;
} encoding;

static void take_answer(void *arg, const pc_signal *signal, double *x)
{
    encoding *e = arg;
    e->watch = signal->watch;
    PC_RUN(&e->backend, map,
           &(pc_map){MAP_COMBINE, e->call->cols, 1, x, .in = {x}, .s = {e->unit}});
    pc_copy(&e->backend, e->x, x, e->call->cols);
}

static bool code_by_splitting(encoding *e, pc_stopping rule)
{
    const encode_call *call = e->call;
    pc_split_problem problem = {&e->bank.linear,
                                call->solver == SOLVER_AUTO ? SOLVER_DL_ADMM : call->solver,
                                call->typical,
                                (double)pc_volume(e->A.stencil.taps) / (double)call->points,
                                .positive = call->options.positive,
                                .stopping = rule};
    pc_split split = {0};
    bool ok = pc_split_init(&split, problem, 1, e->backend.is_device ? NULL : e->x);
    if (ok)
        pc_split_add(&split, (pc_signal){.level = e->coding.level, .watch = e->watch}, e->b, NULL);
    ok = ok && pc_split_run(&split, false, take_answer, e);
    pc_split_free(&split);
    return ok;
}

/* Starts afresh from the x that the caller will get, so that a faulty device cannot go unseen. */
static bool certify_on_processor(encoding *e)
{
    const encode_call *call = e->call;
    double since = pc_now();
    pc_backend host;
    pc_bank bank;
    double *r = NULL;
    if (pc_backend_open(&host, call->ctx, PAUCA_CPU) &&
        pc_bank_init(&bank, &host, &e->A, 1 / e->norm, pc_has_small_filters(&e->A)) &&
        (r = pc_vector(&host, 3 * call->points + 2 * SUMS, NULL))) {
        double sums[SUMS] = {0};
        double pull = 0;
        bank.linear.forward(&bank.linear, 1, e->x, r);
        PC_RUN(&host, map,
               &(pc_map){MAP_COMBINE, call->points, 1, r, .in = {e->b, r}, .s = {1, -1}});
        PC_RUN(&host, map, &(pc_map){MAP_SUMMARISE, call->cols, 1, .in = {e->x}, .sums = sums});
        pc_coding coding = {&bank, e->b, e->coding.level, e->coding.positive};
        e->watch.certificate =
            pc_certify_coding(&coding, r, sums[SUM_SIZE], e->unit, r + call->points, &pull);
        e->watch.converged = pc_meets(e->watch.certificate, max_real(call->options.tol, 1e-15));
    }
    pc_backend_close(&host);
    pc_charge(call->ctx, PHASE_CERTIFY, since);
    return pc_backend_ok(&host);
}

static bool read_signal(encoding *e, int64_t index)
{
    const encode_call *call = e->call;
    const double *signal = call->signals + index * call->points;
    if (!NEW(call->ctx, e->b, call->points))
        return false;
    for (int64_t i = 0; i < call->points; i++)
        e->b[i] = !e->A.mask || e->A.mask[i] ? signal[i] : 0;
    e->norm = norm_of(call->points, e->b);
    e->norm = e->norm > 1e-290 ? e->norm : call->longest;
    pc_kernel()->scale(call->points, 1 / e->norm, &(pc_column){PAUCA_FLOAT64, e->b, 0, NULL}, e->b);
    e->watch.unit = e->norm;
    e->unit = e->norm / call->longest;
    return (e->unit > 1e-290 && e->unit < 1e290) ||
           pc_fail(call->ctx, PAUCA_INVALID_DATA,
                   "the code of signal %" PRId64 " is beyond the range of a double: rescale the "
                   "signal or the filters",
                   index);
}

static bool code(encoding *e)
{
    const encode_call *call = e->call;
    if (!pc_backend_open(&e->backend, call->ctx, call->ctx->device) ||
        !pc_bank_init(&e->bank, &e->backend, &e->A, 1 / call->longest, pc_has_small_filters(&e->A)))
        return false;
    bool is_device = e->backend.is_device;
    double level = min_real(max_real(call->alpha / e->norm / call->longest, 1e-200), 2);
    e->coding = (pc_coding){&e->bank, is_device ? pc_vector(&e->backend, call->points, e->b) : e->b,
                            level, call->options.positive};
    /* A device aims past tol, so that the processor's rounding cannot undo its verdict. */
    pc_stopping rule = {(is_device ? 0.99 : 1) * call->options.tol, call->options.max_iter};
    bool splits = call->solver != SOLVER_CD && call->solver != SOLVER_AUTO;
    bool may_give_way =
        call->solver == SOLVER_AUTO && e->bank.linear.circulant && pc_has_fft(&e->backend);
    bool ok = splits || pc_descend_tiles(&e->coding, call->inverses, rule, e->unit, e->x, &e->watch,
                                         may_give_way ? &splits : NULL);
    e->watch.earlier = e->watch.iterations;
    rule.max_iter = pc_iteration_limit(rule) - e->watch.earlier;
    ok = ok && (!splits || code_by_splitting(e, rule));
    return ok && (!is_device || certify_on_processor(e));
}

static void code_signal(void *arg, int64_t index, void *scratch)
{
    (void)scratch;
    const encode_call *call = arg;
    encoding e = {call, {call->A.stencil, mask_of(call, index)}, .x = call->x + index * call->cols};
    if (read_signal(&e, index) && code(&e)) {
        pc_certificate c = e.watch.certificate;
        pc_write_report(call->reports, index,
                        (pauca_report){.objective = c.objective * e.norm * e.norm,
                                       .gap = c.gap * e.norm * e.norm,
                                       .iterations = max_int(e.watch.iterations, 1),
                                       .converged = e.watch.converged});
        call->ctx->done++;
    }
    pc_backend_close(&e.backend);
    free(e.b);
}

static bool code_signals(void *arg)
{
    enum { MOST_SIDE_BY_SIDE = 1 << 22 };
    encode_call *call = arg;
    /* A large signal keeps the threads busy alone, and two at once would double the memory. */
    if (call->ctx->device == PAUCA_CPU && call->cols <= MOST_SIDE_BY_SIDE)
        return pc_parallel_jobs(call->ctx, call->count, code_signal, call);
    for (int64_t index = 0; index < call->count && pc_alive(call->ctx); index++)
        code_signal(call, index, NULL);
    return pc_alive(call->ctx);
}

static bool choose_solver(encode_call *call)
{
    if (!pc_read_solver(call->ctx, call->options.solver, &call->solver))
        return false;
    const char *obstacle = pc_tiles_obstacle(&call->A);
    if (call->solver == SOLVER_LARS || call->solver == SOLVER_IRLS ||
        call->solver == SOLVER_FFT_LIFTED)
        return pc_fail(
            call->ctx, PAUCA_INVALID_OPTION,
            "solver '%s' does not support convolutional coding: use 'auto', 'cd', 'ista', "
            "'fista', 'pl-admm', 'dl-admm' or 'fft'",
            pc_solver_name(call->solver));
    if (call->solver == SOLVER_CD && obstacle)
        return pc_fail(call->ctx, PAUCA_INVALID_OPTION, "solver 'cd' does not support %s",
                       obstacle);
    if (call->solver == SOLVER_AUTO && obstacle)
        call->solver = SOLVER_FFT;
    bool by_tiles = call->solver == SOLVER_CD || call->solver == SOLVER_AUTO;
    double arrays = (double)call->count + (call->ctx->device != PAUCA_CPU || by_tiles ? 0 : 2) +
                    !pc_has_small_filters(&call->A);
    return pc_check_memory(call->ctx, arrays * (double)call->cols * sizeof(double),
                           "convolutional coding", "code fewer or smaller signals at a time");
}

pauca_status pauca_convolutional_encode(pauca_context *ctx, const pauca_convolution *A,
                                        const double *signals, int64_t count, double alpha,
                                        const pauca_convolutional_options *options, double *x,
                                        pauca_report *reports)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    pc_begin(ctx);
    encode_call call = {ctx,    .count = count,    .alpha = alpha, .signals = signals,
                        .x = x, .reports = reports};
    pauca_convolutional_options_init(&call.options);
    if (!pc_read_convolution(ctx, A, &call.A) ||
        !pc_read_sized(ctx, "options", options, &call.options, sizeof call.options) ||
        !pc_check_positive(ctx, "alpha", alpha) ||
        !pc_check_stopping(ctx, call.options.tol, call.options.max_iter) ||
        !((signals && count > 0) || pc_fail(ctx, PAUCA_INVALID_DATA, "there are no signals")) ||
        !pc_check_outputs(ctx, x, reports))
        return ctx->status;
    call.points = pc_volume(call.A.stencil.shape);
    call.cols = call.points * call.A.stencil.filter_count;
    ctx->total = count;
    if (choose_solver(&call) && check_signals(&call) && measure_filters(&call))
        pc_with_threads(ctx, 20 * pc_convolution_cost(&call.A) * (double)count, code_signals,
                        &call);
    free(call.inverses);
    return ctx->status;
}
