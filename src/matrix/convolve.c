/* The public product with a convolution. */
#include "core/threads.h"
#include "matrix/convolution.h"

typedef struct {
    pauca_context *ctx;
    pc_convolution A;
    bool adjoint;
    int64_t count;
    const double *in;
    double *out;
} product_call;

static bool multiply(void *arg)
{
    const product_call *call = arg;
    return pc_convolve(call->ctx, &call->A, call->adjoint, call->count, call->in, call->out);
}

pauca_status pauca_convolve(pauca_context *ctx, const pauca_convolution *A, bool adjoint,
                            int64_t count, const double *in, double *out)
{
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    pc_begin(ctx);
    product_call call = {ctx, .adjoint = adjoint, .count = count, .in = in, .out = out};
    if (!pc_read_convolution(ctx, A, &call.A) || count == 0)
        return ctx->status;
    if (count < 0 || !in || !out)
        pc_fail(ctx, PAUCA_INVALID_OPTION, "%s",
                count < 0 ? "count is negative" : "in or out is NULL");
    else
        pc_with_threads(ctx, pc_convolution_cost(&call.A) * (double)count, multiply, &call);
    return ctx->status;
}
