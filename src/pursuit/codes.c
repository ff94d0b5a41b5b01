#include "pursuit/codes.h"

#include "core/numbers.h"

static void free_arrays(pauca_codes *codes)
{
    free(codes->starts);
    free(codes->indices);
    free(codes->values);
    free(codes->intercepts);
    free(codes->residual_norms);
    free(codes->penalties);
    free(codes->steps);
    free(codes->endings);
    free(codes->active);
}

void pc_code_list_free(pc_code_list *list)
{
    free_arrays(&list->codes);
}

void pauca_codes_destroy(pauca_codes *codes)
{
    if (codes)
        free_arrays(codes);
    free(codes);
}

bool pc_code_list_reserve(pauca_context *ctx, pc_code_list *list, int64_t vectors, int64_t entries)
{
    pauca_codes *codes = &list->codes;
    if (codes->count + vectors >= list->capacity) {
        int64_t capacity = max_int(codes->count + vectors + 1, 2 * list->capacity);
        if (!RESIZE(ctx, codes->starts, capacity) || !RESIZE(ctx, codes->intercepts, capacity) ||
            !RESIZE(ctx, codes->residual_norms, capacity) ||
            !RESIZE(ctx, codes->penalties, capacity) || !RESIZE(ctx, codes->steps, capacity) ||
            !RESIZE(ctx, codes->endings, capacity))
            return false;
        codes->starts[0] = 0;
        list->capacity = capacity;
    }
    int64_t needed = pc_code_list_end(list) + entries;
    if (needed >= list->entry_capacity) {
        int64_t capacity = max_int(needed + 1, list->entry_capacity + list->entry_capacity / 2);
        if (!RESIZE(ctx, codes->indices, capacity) || !RESIZE(ctx, codes->values, capacity))
            return false;
        list->entry_capacity = capacity;
    }
    return true;
}

void pc_code_list_push(pc_code_list *list, const pauca_code_report *report)
{
    pauca_codes *codes = &list->codes;
    int64_t t = codes->count++;
    codes->starts[t + 1] = codes->starts[t] + report->count;
    codes->intercepts[t] = report->intercept;
    codes->residual_norms[t] = report->residual_norm;
    codes->penalties[t] = report->penalty;
    codes->steps[t] = report->steps;
    codes->endings[t] = (uint8_t)report->ending;
}

bool pc_code_list_drain(pauca_context *ctx, pc_code_list *to, pc_code_list *from)
{
    const pauca_codes *codes = &from->codes;
    int64_t entries = pc_code_list_end(from);
    if (codes->count == 0)
        return true;
    if (!pc_code_list_reserve(ctx, to, codes->count, entries))
        return false;
    COPY(to->codes.indices + pc_code_list_end(to), codes->indices, entries);
    COPY(to->codes.values + pc_code_list_end(to), codes->values, entries);
    for (int64_t t = 0; t < codes->count; t++)
        pc_code_list_push(to, &(pauca_code_report){0, codes->starts[t + 1] - codes->starts[t],
                                                   codes->intercepts[t], codes->residual_norms[t],
                                                   codes->penalties[t], codes->steps[t],
                                                   (pauca_ending)codes->endings[t]});
    from->codes.count = 0;
    return true;
}

bool pc_code_list_release(pauca_context *ctx, pc_code_list *list, pauca_codes **codes)
{
    if (!pc_code_list_reserve(ctx, list, 0, 0) || !NEW(ctx, *codes, 1))
        return false;
    **codes = list->codes;
    *list = (pc_code_list){0};
    return true;
}
