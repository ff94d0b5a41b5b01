/* Convolutional coding: the public functions, and the choice of a solver. */
#include <inttypes.h>

#include "core/threads.h"
#include "splitting/coding.h"

typedef struct {
    pauca_context *ctx;
    pc_convolution A;
    pauca_convolutional_options options;
    bool descends;    /* at first */
    bool splits;      /* at once, or else if descent gives way */
    pc_solver solver; /* for that */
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

/* Fills in all but the back end. `b` has room for the signal. */
static bool pose(const encode_call *call, int64_t index, double *b, pc_coding *coding)
{
    const double *signal = call->signals + index * call->points;
    const uint8_t *mask = mask_of(call, index);
    for (int64_t i = 0; i < call->points; i++)
        b[i] = !mask || mask[i] ? signal[i] : 0;
    double norm = norm_of(call->points, b);
    norm = norm > 1e-290 ? norm : call->longest;
    pc_kernel()->scale(call->points, 1 / norm, &(pc_column){PAUCA_FLOAT64, b, 0, NULL}, b);
    /* A device aims past tol, so that the processor's rounding cannot undo its verdict. */
    double tol = (call->ctx->device == PAUCA_CPU ? 1 : 0.99) * call->options.tol;
    *coding =
        (pc_coding){.backend = coding->backend,
                    .A = {call->A.stencil, mask},
                    .scale = 1 / call->longest,
                    .inverses = call->inverses,
                    .typical = call->typical,
                    .b = b,
                    .level = min_real(max_real(call->alpha / norm / call->longest, 1e-200), 2),
                    .positive = call->options.positive,
                    .stopping = {tol, call->options.max_iter},
                    .x = call->x + index * call->cols,
                    .unit = norm / call->longest,
                    .watch = {.unit = norm}};
    return (coding->unit > 1e-290 && coding->unit < 1e290) ||
           pc_fail(call->ctx, PAUCA_INVALID_DATA,
                   "the code of signal %" PRId64 " is beyond the range of a double: rescale the "
                   "signal or the filters",
                   index);
}

/* Each method has a back end of its own, so that its arrays are gone before the next begins. */
static bool code(const encode_call *call, pc_coding *coding)
{
    pauca_context *ctx = call->ctx;
    pc_descent_outcome outcome = DESCENT_GAVE_WAY;
    if (call->descends) {
        double rival_cost = call->splits ? pc_admm_iteration_cost(&call->A) : INFINITY;
        bool open = pc_backend_open(coding->backend, ctx, ctx->device);
        outcome = open ? pc_code_by_descent(coding, rival_cost) : DESCENT_FAILED;
        pc_backend_close(coding->backend);
    }
    if (outcome == DESCENT_GAVE_WAY) {
        if (pc_backend_open(coding->backend, ctx, ctx->device))
            pc_code_by_splitting(coding, call->solver);
        pc_backend_close(coding->backend);
    }
    return ctx->status == PAUCA_OK &&
           (ctx->device == PAUCA_CPU || pc_certify_code(coding, call->options.tol));
}

static void code_signal(void *arg, int64_t index, void *scratch)
{
    (void)scratch;
    const encode_call *call = arg;
    pc_backend backend;
    pc_coding coding = {.backend = &backend};
    double *b = NULL;
    if (NEW(call->ctx, b, call->points) && pose(call, index, b, &coding) && code(call, &coding)) {
        pc_watch w = coding.watch;
        pc_write_report(call->reports, index,
                        (pauca_report){.objective = w.certificate.objective * w.unit * w.unit,
                                       .gap = w.certificate.gap * w.unit * w.unit,
                                       .iterations = max_int(w.iterations, 1),
                                       .converged = w.converged});
        call->ctx->done++;
    }
    free(b);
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
    pauca_context *ctx = call->ctx;
    pc_solver asked = SOLVER_AUTO;
    if (!pc_read_solver(ctx, call->options.solver, &asked))
        return false;
    if (asked == SOLVER_LARS || asked == SOLVER_IRLS || asked == SOLVER_FFT_LIFTED)
        return pc_fail(
            ctx, PAUCA_INVALID_OPTION,
            "solver '%s' does not support convolutional coding: use 'auto', 'cd', 'ista', "
            "'fista', 'pl-admm', 'dl-admm' or 'fft'",
            pc_solver_name(asked));
    bool on_device = ctx->device != PAUCA_CPU;
    const char *obstacle = pc_descent_obstacle(&call->A, on_device);
    if (asked == SOLVER_CD && obstacle)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "solver 'cd' does not support %s", obstacle);
    call->descends = asked == SOLVER_CD || (asked == SOLVER_AUTO && !obstacle);
    call->solver = asked == SOLVER_AUTO ? SOLVER_DL_ADMM : asked;

    double array = (double)call->cols * sizeof(double);
    double codes = (double)call->count * array;
    double splitting = on_device ? 0 : pc_splitting_bytes(&call->A, call->solver);
    /* Descent can finish alone, so it does where ADMM could not run. */
    call->splits = !call->descends || (asked == SOLVER_AUTO && pc_has_fft(ctx) &&
                                       pc_spare_memory(codes + splitting) >= codes + splitting);
    double spectra = pc_has_small_filters(&call->A) ? 0 : array;
    return pc_check_memory(ctx, codes + (call->descends ? spectra : splitting),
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
