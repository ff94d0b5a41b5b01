/* The options of a public call, checked. */
#ifndef PAUCA_EIGEN_REQUEST_H
#define PAUCA_EIGEN_REQUEST_H

#include "eigen/methods.h"

typedef enum {
    METHOD_AUTO,
    METHOD_DEC_B,
    METHOD_DEC_C,
    METHOD_EXACT,
    METHOD_TPM,
    METHOD_TRF,
    METHOD_CWA,
    METHOD_QMM
} pc_eig_method;

typedef struct {
    pauca_context *ctx;
    pauca_eig_options options;
    pc_eig_method method;
    pc_surrogate surrogate;
    double work_limit; /* as a cost; infinite if the caller set none */
} pc_eig_request;

/* Begins the call. Without `from_data` the options are pauca_eig's. */
bool pc_read_eig_request(pc_eig_request *request, pauca_context *ctx,
                         const pauca_eig_options *options, bool from_data);

/* Refuses a NULL pointer by name. */
bool pc_require(pauca_context *ctx, const void *pointer, const char *name);

static inline bool pc_is_thorough(const pc_eig_request *request)
{
    return request->method == METHOD_AUTO || request->method == METHOD_EXACT;
}

static inline pc_dec_settings pc_dec_settings_of(const pc_eig_request *request)
{
    return (pc_dec_settings){request->options.random_indices, request->options.swap_indices,
                             request->method == METHOD_DEC_C};
}

/* How many vectors the call returns, but for FDA's default. */
static inline int64_t pc_vector_count(const pauca_eig_options *options)
{
    return options->sweep ? options->sweep_count : max_int(options->components, 1);
}

/* The limit on the non-zeros of vector t. */
static inline int64_t pc_nonzeros_of(const pauca_eig_options *options, int64_t t)
{
    return options->sweep ? options->sweep[t] : options->nonzeros;
}

#endif
