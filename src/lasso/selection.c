#include "lasso/selection.h"

#include <math.h>

#include "core/ranks.h"

static double forecast_of(pc_forecast forecast, int64_t j)
{
    double score = forecast.scores[j];
    double expected = score + forecast.ahead * (score - forecast.earlier[j]);
    return score > forecast.l1 ? max_real(score, expected) : expected;
}

bool pc_list_candidates(pc_candidates *candidates, const pc_working_set *set, pc_forecast forecast,
                        double least)
{
    candidates->design = &set->problem->design;
    pc_range own = pc_own_columns(candidates->design);
    pc_ranked *ranked =
        pc_reserve(set->ctx, &candidates->memory, own.end - own.first, sizeof *ranked);
    if (!ranked)
        return false;
    int64_t count = 0;
    for (int64_t j = own.first; j < own.end; j++) {
        double expected = forecast_of(forecast, j);
        if (expected <= least)
            continue;
        int64_t slot = set->slot_of[j];
        /* A column that keeps exactly level with the penalty is a copy of one in the model. */
        bool copy =
            forecast.ahead != 0 && fabs(forecast.scores[j] - forecast.l1) < 1e-11 * forecast.l1;
        if (slot < 0 ? !copy : set->b[slot] == 0 && set->problem->entry[j] < INFINITY)
            /* The set has been solved, so its own columns may not crowd out a violator. */
            ranked[count++] = (pc_ranked){slot < 0 ? expected : min_real(expected, forecast.l1), j};
    }
    candidates->ranked = ranked;
    candidates->count = count;
    return true;
}

void pc_candidates_free(pc_candidates *candidates)
{
    free(candidates->memory.data);
    free(candidates->kept.data);
    free(candidates->high.data);
}

int64_t pc_count_above(const pc_candidates *candidates, double score)
{
    int64_t count = 0;
    for (int64_t k = 0; k < candidates->count; k++)
        count += candidates->ranked[k].score > score;
    return pc_total_over_columns(candidates->design, count);
}

static double keep_best(pc_candidates *candidates, int64_t count)
{
    if (candidates->count <= count)
        return 0;
    pc_select_best(candidates->ranked, candidates->count, count);
    candidates->count = count;
    return candidates->ranked[count - 1].score;
}

double pc_keep_best(pc_candidates *candidates, int64_t count)
{
    if (candidates->design->part) {
        keep_best(candidates, count + 1); /* one more shows whether any had to go */
        if (!pc_ranks_collect(candidates->design->ctx, &candidates->memory, 0, &candidates->count,
                              sizeof *candidates->ranked))
            candidates->count = 0;
        candidates->ranked = candidates->memory.data;
    }
    return keep_best(candidates, count);
}

/* Both add them in the order that they lie in memory. */
static bool admit_by_sorting(pc_working_set *set, pc_candidates *candidates)
{
    for (int64_t k = 0; k < candidates->count; k++)
        candidates->ranked[k].score = 0;
    pc_sort_ranked(candidates->ranked, candidates->count);
    for (int64_t k = 0; k < candidates->count; k++) {
        int64_t j = candidates->ranked[k].index;
        if (set->slot_of[j] < 0 && !pc_set_add(set, j))
            return false;
    }
    return true;
}

static bool admit_by_scanning(pc_working_set *set, const pc_candidates *candidates)
{
    enum { WANTED = -2 };
    int64_t first = set->problem->design.p;
    int64_t left = 0;
    for (int64_t k = 0; k < candidates->count; k++) {
        int64_t j = candidates->ranked[k].index;
        if (set->slot_of[j] < 0) {
            set->slot_of[j] = WANTED;
            first = min_int(first, j);
            left++;
        }
    }
    for (int64_t j = first; left > 0; j++, left--) {
        while (set->slot_of[j] != WANTED)
            j++;
        if (!pc_set_add(set, j))
            return false;
    }
    return true;
}

bool pc_admit(pc_working_set *set, pc_candidates *candidates, int64_t *added)
{
    int64_t before = set->count;
    bool few = 256 * candidates->count < set->problem->design.p;
    bool ok = few ? admit_by_sorting(set, candidates) : admit_by_scanning(set, candidates);
    *added = set->count - before;
    return ok;
}

bool pc_admit_all(pc_working_set *set, bool unpenalised_only)
{
    const pc_problem *problem = set->problem;
    for (int64_t j = 0; j < problem->design.p; j++) {
        bool wanted = unpenalised_only ? problem->entry[j] == INFINITY : problem->entry[j] > 0;
        if (wanted && set->slot_of[j] < 0 && !pc_set_add(set, j))
            return false;
    }
    return true;
}

bool pc_evict(pc_candidates *candidates, pc_working_set *set, const double *scores, double least)
{
    const pc_design *design = &set->problem->design;
    int64_t *kept = pc_reserve(set->ctx, &candidates->kept, set->count, sizeof *kept);
    double *high = pc_reserve(set->ctx, &candidates->high, set->count, sizeof *high);
    if (!kept || !high)
        return false;
    pc_range own = pc_own_columns(design);
    for (int64_t k = 0; k < set->count; k++) {
        int64_t j = set->columns[k];
        high[k] = j >= own.first && j < own.end && scores[j] >= least;
    }
    if (design->part && !pc_ranks_sum(set->ctx, high, set->count))
        return false;
    for (int64_t k = 0; k < set->count; k++)
        kept[k] = set->b[k] != 0 || high[k] > 0 || set->problem->entry[set->columns[k]] == INFINITY;
    if (set->known == 0) /* descent has moved on since the factor was used */
        set->factor.count = 0;
    for (int64_t i = 0; i < set->factor.count; i++)
        kept[set->factor.members[i]] = true;
    int64_t count = 0;
    for (int64_t k = 0; k < set->count; k++)
        if (kept[k])
            kept[count++] = k;
    if (set->count - count > 32 + set->count / 8)
        pc_set_retain(set, (pc_positions){count, kept});
    return true;
}
