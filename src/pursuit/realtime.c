/* The public coder: a dictionary and one workspace. */
#include "pursuit/coder.h"

struct pauca_coder {
    pc_dictionary dictionary;
    pc_workspace workspace;
};

typedef struct {
    pc_pursuit_request arguments;
    pauca_coder *coder;
} creation;

static bool build(pc_model *model, void *arg)
{
    creation *call = arg;
    pc_atoms atoms = {0};
    bool ok = pc_atoms_init(&atoms, &model->problem, &call->arguments.options, 0) &&
              pc_dictionary_init(&call->coder->dictionary, &atoms, INFINITY) &&
              pc_workspace_init(&call->coder->workspace, call->arguments.request.ctx,
                                &call->coder->dictionary, 1);
    pc_atoms_free(&atoms);
    return ok;
}

pauca_status pauca_coder_create(pauca_context *ctx, const pauca_matrix *A,
                                const pauca_pursuit_options *options, pauca_coder **coder)
{
    if (coder)
        *coder = NULL;
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    creation call = {0};
    pc_request *request = &call.arguments.request;
    double *silence = NULL;
    if (!pc_read_pursuit(&call.arguments, ctx, A, options))
        return ctx->status;
    if (!coder) {
        pc_fail(ctx, PAUCA_INVALID_OPTION, "coder is NULL");
    } else if (!pc_is_dense(&request->X)) {
        pc_fail(ctx, PAUCA_INVALID_OPTION, "a coder needs a dense A; pauca_encode takes any");
    } else if (NEW_ZEROS(ctx, silence, request->X.rows) && NEW_ZEROS(ctx, call.coder, 1)) {
        request->y = silence;
        if (pc_with_model(request, 0, (double)request->X.cols / 8, build, &call))
            *coder = call.coder;
        else
            pauca_coder_destroy(call.coder);
    }
    free(silence);
    return ctx->status;
}

void pauca_coder_destroy(pauca_coder *coder)
{
    if (!coder)
        return;
    pc_workspace_free(&coder->workspace);
    pc_dictionary_free(&coder->dictionary);
    free(coder);
}

int64_t pauca_coder_capacity(const pauca_coder *coder)
{
    return coder ? pc_code_capacity(&coder->dictionary) : 0;
}

pauca_status pauca_coder_encode(pauca_coder *coder, const double *signal, int64_t *indices,
                                double *values, pauca_code_report *report)
{
    pauca_code_report full;
    if (!coder || !signal || !indices || !values || !report || report->size > sizeof full ||
        report->size <= sizeof report->size)
        return PAUCA_INVALID_OPTION;
    COPY(pc_signal_at(&coder->workspace, 0), signal, coder->dictionary.units.n);
    if (pc_prepare_signals(&coder->workspace, 1) >= 0 ||
        !pc_code_signal(&coder->workspace, 0, indices, values, &full))
        return PAUCA_INVALID_DATA;
    full.size = report->size;
    memcpy(report, &full, full.size);
    return PAUCA_OK;
}
