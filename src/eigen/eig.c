/* Sparse eigenvectors of the caller's own matrices. */
#include <inttypes.h>

#include "core/threads.h"
#include "eigen/given.h"
#include "eigen/result.h"

typedef struct {
    pc_eig_request request;
    pauca_matrix A, C;
    bool has_c;
    pc_given given;
    pc_answers answers;
    double *start;
    pauca_eigenvectors *result;
} eig_call;

static bool read_start(eig_call *call)
{
    const pc_pencil *pencil = &call->given.pencil;
    const double *start = call->request.options.start;
    if (!start)
        return true;
    double largest = 0;
    for (int64_t i = 0; i < pencil->n; i++) {
        if (!isfinite(start[i]))
            return pc_fail(pencil->ctx, PAUCA_INVALID_DATA,
                           "the start contains %s at index %" PRId64,
                           isnan(start[i]) ? "NaN" : "infinity", i);
        largest = max_real(largest, fabs(start[i]));
    }
    if (largest == 0)
        return pc_fail(pencil->ctx, PAUCA_INVALID_DATA, "the start is all zeros");
    if (!NEW(pencil->ctx, call->start, pencil->n))
        return false;
    for (int64_t i = 0; i < pencil->n; i++)
        call->start[i] = start[i] / largest / pencil->unit[i];
    return true;
}

static bool open_pencil(eig_call *call)
{
    return pc_given_open(&call->given, call->request.ctx, &call->A, call->has_c ? &call->C : NULL,
                         &call->request.options) &&
           pc_answers_init(&call->answers, &call->request, call->A.cols, call->A.cols);
}

static bool solve(void *arg)
{
    eig_call *call = arg;
    const pc_pencil *pencil = &call->given.pencil;
    int64_t count = pc_vector_count(&call->request.options);
    if (!open_pencil(call) || !read_start(call) ||
        !pc_solve(pencil, &call->request, call->start, &call->answers) ||
        !pc_result_create(pencil, count, false, &call->result))
        return false;
    call->result->ridge = call->given.ridge;
    call->result->checksum = call->given.checksum;
    bool ok = true;
    for (int64_t t = 0; ok && t < count; t++)
        ok = pc_result_append(call->result, pencil,
                              pc_answer_for(&call->answers, &call->request, t));
    return ok;
}

static bool tighten(void *arg)
{
    eig_call *call = arg;
    const pc_pencil *pencil = &call->given.pencil;
    pauca_eigenvectors *vectors = call->result;
    if (!open_pencil(call))
        return false;
    if (vectors->count != pc_vector_count(&call->request.options) ||
        vectors->checksum != call->given.checksum)
        return pc_fail(pencil->ctx, PAUCA_INVALID_DATA,
                       "the vectors were not found for this A and C, with these options");
    for (int64_t t = 0; t < vectors->count; t++) {
        pc_answer *answer = pc_answer_for(&call->answers, &call->request, t);
        answer->point.value = vectors->objectives[t] / pencil->value_unit;
        answer->bound = vectors->bounds[t] / pencil->value_unit;
        answer->optimal = vectors->optimal[t];
    }
    if (!pc_bound_closely(pencil, call->request.options.positive, &call->answers))
        return false;
    for (int64_t t = 0; t < vectors->count; t++)
        vectors->bounds[t] =
            pc_answer_for(&call->answers, &call->request, t)->bound * pencil->value_unit + 0.0;
    return true;
}

static void run(eig_call *call, pauca_context *ctx, const pauca_matrix *A, const pauca_matrix *C,
                const pauca_eig_options *options, const void *vectors, bool (*body)(void *))
{
    call->has_c = C != NULL;
    if (pc_read_eig_request(&call->request, ctx, options, false) && pc_require(ctx, A, "A") &&
        pc_require(ctx, vectors, "vectors") && pc_read_matrix(ctx, A, &call->A) &&
        (!C || pc_read_matrix(ctx, C, &call->C)))
        pc_with_threads(ctx, pc_solve_cost(call->A.cols), body, call);
    pc_given_close(&call->given);
    pc_answers_free(&call->answers);
    free(call->start);
}

pauca_status pauca_eig(pauca_context *ctx, const pauca_matrix *A, const pauca_matrix *C,
                       const pauca_eig_options *options, pauca_eigenvectors **vectors)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    eig_call call = {0};
    run(&call, ctx, A, C, options, vectors, solve);
    return pc_result_return(ctx, call.result, vectors);
}

pauca_status pauca_eig_tighten(pauca_context *ctx, const pauca_matrix *A, const pauca_matrix *C,
                               const pauca_eig_options *options, pauca_eigenvectors *vectors)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    eig_call call = {.result = vectors};
    run(&call, ctx, A, C, options, vectors, tighten);
    return ctx->status;
}
