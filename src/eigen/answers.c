/* The limits that a call asks for, each with room for its answer. */
#include "eigen/solve.h"

static int compare_limits(const void *a, const void *b)
{
    int64_t first = ((const pc_answer *)a)->limits.total;
    int64_t second = ((const pc_answer *)b)->limits.total;
    return (first > second) - (first < second);
}

bool pc_answers_init(pc_answers *answers, const pc_eig_request *request, int64_t n, int64_t split)
{
    const pauca_eig_options *options = &request->options;
    int64_t asked = options->sweep ? options->sweep_count : 1;
    *answers = (pc_answers){0};
    if (!NEW_ZEROS(request->ctx, answers->at, asked))
        return false;
    for (int64_t t = 0; t < asked; t++) {
        int64_t most = min_int(pc_nonzeros_of(options, t), n);
        pc_limits limits = {most, split, {min_int(most, split), min_int(most, n - split)}};
        if (options->y_nonzeros > 0) {
            limits.most[1] = min_int(options->y_nonzeros, n - split);
            limits.total = limits.most[0] + limits.most[1];
        }
        answers->at[t].limits = limits;
    }
    qsort(answers->at, (size_t)asked, sizeof *answers->at, compare_limits);
    for (int64_t t = 0; t < asked; t++) {
        pc_answer *next = &answers->at[answers->count];
        if (t > 0 && answers->at[t].limits.total == next[-1].limits.total)
            continue;
        next->limits = answers->at[t].limits;
        answers->count++;
        if (!pc_point_init(&next->point, request->ctx, next->limits.total))
            return false;
    }
    return true;
}

void pc_answers_free(pc_answers *answers)
{
    for (int64_t t = 0; t < answers->count; t++)
        pc_point_free(&answers->at[t].point);
    free(answers->at);
}

bool pc_all_optimal(const pc_answers *answers)
{
    for (int64_t t = 0; t < answers->count; t++)
        if (!answers->at[t].optimal)
            return false;
    return true;
}

pc_answer *pc_answer_for(const pc_answers *answers, const pc_eig_request *request, int64_t t)
{
    pc_answer *last = &answers->at[answers->count - 1];
    if (!request->options.sweep || request->options.sweep[t] >= last->limits.total)
        return last;
    pc_answer key = {.limits = {.total = request->options.sweep[t]}};
    return bsearch(&key, answers->at, (size_t)answers->count, sizeof key, compare_limits);
}
