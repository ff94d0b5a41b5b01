/* Batch coding. Signals go through in waves of blocks, so working memory does not grow with their
 * number. Many signals share the atoms' Gram matrix, and a few are tracked one by one. */
#include <inttypes.h>
#include <stdio.h>

#include "matrix/dense.h"
#include "pursuit/coder.h"
#include "pursuit/tracker.h"

enum { WAVE_BLOCKS = 128, MOST_BLOCK_SIGNALS = 256, MOST_GRAM_ATOMS = 16384 };

typedef struct {
    pc_pursuit_request arguments;
    pc_source signals;
    pc_model *model;
    pc_atoms atoms;
    pc_dictionary dictionary;
    int64_t block, wave_first;
    pc_code_list blocks[WAVE_BLOCKS], all;
} encode_call;

static void read_signal(const encode_call *call, int64_t index, double *y)
{
    const pc_block *S = &call->signals.dense;
    if (call->signals.is_sparse) {
        const pc_csc *rows = &call->signals.sparse.csc;
        CLEAR(y, rows->rows);
        for (int64_t k = rows->starts[index]; k < rows->starts[index + 1]; k++)
            y[rows->indices[k]] = rows->values[k];
        return;
    }
    if (S->row_major)
        pc_kernel()->scale(S->cols, 1, &(pc_column){S->type, pc_dense_at(S, index, 0), 0, NULL}, y);
    for (int64_t i = 0; !S->row_major && i < S->cols; i++)
        y[i] = pc_element(S->type, pc_dense_at(S, index, i), 0);
}

typedef struct {
    char text[32];
} signal_name;

static signal_name name_of(int64_t index)
{
    signal_name name;
    (void)snprintf(name.text, sizeof name.text, "signal %" PRId64, index);
    return name;
}

static bool code_together(const encode_call *call, pc_workspace *workspace, int64_t first,
                          int64_t count, pc_code_list *list)
{
    const pc_design *design = &call->atoms.problem.design;
    for (int64_t t = 0; t < count; t++)
        read_signal(call, first + t, pc_signal_at(workspace, t));
    int64_t bad = pc_prepare_signals(workspace, count);
    if (bad >= 0) /* this fails too, and says why */
        return pc_design_normalise(design, pc_signal_at(workspace, bad), name_of(first + bad).text,
                                   -1, &(pc_measure){0});
    for (int64_t t = 0; t < count; t++) {
        pauca_code_report report;
        if (!pc_alive(design->ctx) ||
            !pc_code_list_reserve(design->ctx, list, 1, pc_code_capacity(&call->dictionary)))
            return false;
        int64_t end = pc_code_list_end(list);
        if (!pc_code_signal(workspace, t, list->codes.indices + end, list->codes.values + end,
                            &report))
            return pc_fail(design->ctx, PAUCA_INVALID_DATA,
                           "the code of %s is beyond the range of a double",
                           name_of(first + t).text);
        pc_code_list_push(list, &report);
    }
    return true;
}

static void code_block(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    encode_call *call = arg;
    int64_t first = call->wave_first + task * call->block;
    int64_t end = min_int(first + call->block, call->signals.n);
    pc_workspace workspace = {0};
    pc_code_list list = call->blocks[task]; /* a copy, so that threads share no cache line */
    bool ok =
        pc_workspace_init(&workspace, call->arguments.request.ctx, &call->dictionary, MOST_SIGNALS);
    /* A few signals show whether the screen suits them. */
    for (int64_t done = 0; ok && first + done < end;) {
        int64_t count =
            min_int(workspace.screened && done == 0 ? 8 : MOST_SIGNALS, end - first - done);
        ok = code_together(call, &workspace, first + done, count, &list);
        done += count;
        workspace.screened &= 6 * workspace.given_up <= done;
    }
    call->blocks[task] = list;
    pc_workspace_free(&workspace);
}

static bool threshold_alone(const encode_call *call, const pc_response *response,
                            pc_code_list *list)
{
    const pc_design *design = &call->atoms.problem.design;
    if (!pc_code_list_reserve(design->ctx, list, 1, design->p))
        return false;
    pauca_code_report report = pc_threshold(
        &call->arguments.options, design->p, response->correlations, design->scale,
        pc_response_norm(response, design->n), list->codes.indices, list->codes.values);
    pc_code_list_push(list, &report);
    return true;
}

static void track_signal(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    encode_call *call = arg;
    int64_t index = call->wave_first + task;
    pc_response later = {0};
    pc_tracker tracker = {0};
    const pc_response *response = index == 0 ? &call->model->response : &later;
    double *y = NULL;
    if (index > 0 && NEW(call->arguments.request.ctx, y, call->signals.p))
        read_signal(call, index, y);
    if (index == 0 ||
        (y && pc_response_init(&later, &call->atoms.problem, y, name_of(index).text))) {
        if (call->arguments.options.method == PAUCA_THRESHOLD)
            threshold_alone(call, response, &call->blocks[task]);
        else
            pc_track(&tracker, &call->atoms, response, false, &call->blocks[task]);
    }
    pc_tracker_free(&tracker);
    pc_response_free(&later);
    free(y);
}

static double steps_each(const encode_call *call)
{
    const pauca_matrix *A = &call->arguments.request.X;
    return pc_expected_steps(&call->arguments.options, A->rows, A->cols);
}

static bool gram_pays(const encode_call *call, const pc_design *design)
{
    double p = (double)design->p;
    double gram = (0.5 * design->storage->pair_cost(design) + 2) * p * p + (double)design->n * p;
    double tracking = 2e4 + steps_each(call) * (0.3 * pc_design_cost(design) + 3e3);
    return pc_is_dense(&call->arguments.request.X) && design->p <= MOST_GRAM_ATOMS &&
           call->signals.n > 1 && gram < tracking * (double)call->signals.n;
}

static bool encode(pc_model *model, void *arg)
{
    encode_call *call = arg;
    pauca_context *ctx = call->arguments.request.ctx;
    int64_t count = call->signals.n;
    bool together = gram_pays(call, &model->problem.design);
    call->model = model;
    call->block = together ? min_int(round_up(divide_up(count, 32), 4), MOST_BLOCK_SIGNALS) : 1;
    if (!pc_atoms_init(&call->atoms, &model->problem, &call->arguments.options,
                       together ? 0 : steps_each(call) * (double)count) ||
        (together && !pc_dictionary_init(&call->dictionary, &call->atoms, (double)count)) ||
        !pc_code_list_reserve(ctx, &call->all, count, 0))
        return false;
    for (; call->wave_first < count; call->wave_first += WAVE_BLOCKS * call->block) {
        int64_t blocks = min_int(WAVE_BLOCKS, divide_up(count - call->wave_first, call->block));
        double since = pc_now();
        if (!pc_parallel_jobs(ctx, blocks, together ? code_block : track_signal, call))
            return false;
        int64_t entries = 0;
        for (int64_t k = 0; k < blocks; k++)
            entries += pc_code_list_end(&call->blocks[k]);
        if (!pc_code_list_reserve(ctx, &call->all, 0, entries))
            return false;
        for (int64_t k = 0; k < blocks; k++)
            if (!pc_code_list_drain(ctx, &call->all, &call->blocks[k]))
                return false;
        ctx->done = call->all.codes.count;
        if (together)
            pc_charge(ctx, PHASE_PURSUIT, since);
    }
    return true;
}

static bool read_signals(encode_call *call, const pauca_matrix *given)
{
    pauca_context *ctx = call->arguments.request.ctx;
    int64_t n = call->arguments.request.X.rows;
    pauca_matrix S = {0};
    if (!pc_read_sized(ctx, "signals", given, &S, sizeof S))
        return false;
    if (!given || S.layout == PAUCA_OPERATOR || S.layout == PAUCA_CONVOLUTION)
        return pc_fail(ctx, PAUCA_INVALID_OPTION, "the signals must be a dense or sparse matrix");
    if (S.rows < 1)
        return pc_fail(ctx, PAUCA_INVALID_DATA, "there are no signals");
    if (S.cols != n)
        return pc_fail(ctx, PAUCA_INVALID_DATA,
                       "each signal has %" PRId64 " values, but each atom has %" PRId64, S.cols, n);
    if (!pc_read_matrix(ctx, given, &S))
        return false;
    if (pc_is_dense(&S))
        return pc_source_open(ctx, &S, &call->signals);
    call->signals = (pc_source){.n = S.rows, .p = S.cols, .is_sparse = true};
    return pc_compress_rows(ctx, &S, &call->signals.sparse);
}

pauca_status pauca_encode(pauca_context *ctx, const pauca_matrix *A, const pauca_matrix *signals,
                          const pauca_pursuit_options *options, pauca_codes **codes)
{
    if (codes)
        *codes = NULL;
    if (!ctx)
        return PAUCA_INVALID_OPTION;
    encode_call call = {0};
    pc_request *request = &call.arguments.request;
    double *first = NULL;
    if (pc_read_pursuit(&call.arguments, ctx, A, options) &&
        (codes || pc_fail(ctx, PAUCA_INVALID_OPTION, "codes is NULL")) &&
        read_signals(&call, signals) && NEW(ctx, first, request->X.rows)) {
        read_signal(&call, 0, first);
        request->y = first;
        request->y_name = call.signals.n > 1 ? "signal 0" : request->y_name;
        if (pc_with_model(request, call.signals.n, steps_each(&call) * (double)call.signals.n,
                          encode, &call))
            pc_code_list_release(ctx, &call.all, codes);
    }
    for (int64_t k = 0; k < WAVE_BLOCKS && k < call.signals.n; k++)
        pc_code_list_free(&call.blocks[k]);
    pc_code_list_free(&call.all);
    pc_dictionary_free(&call.dictionary);
    pc_atoms_free(&call.atoms);
    pc_source_close(&call.signals);
    free(first);
    return ctx->status;
}
