#include "lasso/sweep.h"

#include <math.h>

#include "core/threads.h"

static double level_of(double g, double entry, bool positive)
{
    return (positive ? g : fabs(g)) * min_real(entry, HUGE_PENALTY);
}

/* Makes levels at residual t comparable with those at the last. */
static double discount(const double *l1, int64_t t, int64_t count)
{
    return l1[t] > 0 ? l1[count - 1] / l1[t] : 1;
}

void pc_sweep_rescore(pc_sweep *sweep, const pc_working_set *set, int64_t column, const double *g,
                      int64_t step, const double *l1, int64_t count)
{
    double score = 0;
    for (int64_t t = 0; t < count; t++) {
        double level = level_of(g[t * step], set->problem->entry[column], set->positive);
        if (t == count - 1 || level > l1[t])
            score = max_real(score, discount(l1, t, count) * level);
    }
    sweep->scores[column] = score;
}

bool pc_sweep_init(pc_sweep *sweep, const pc_working_set *set)
{
    const pc_problem *problem = set->problem;
    int64_t p = problem->design.p;
    if (!NEW(set->ctx, sweep->scores, p) || !NEW(set->ctx, sweep->doubtful, p))
        return false;
    for (int64_t j = 0; j < p; j++)
        sweep->scores[j] =
            level_of(set->response->correlations[j], problem->entry[j], set->positive);
    return true;
}

void pc_sweep_free(pc_sweep *sweep)
{
    free(sweep->scores);
    free(sweep->doubtful);
    free(sweep->rounded.memory.data);
    free(sweep->findings.data);
    pc_probe_free(&sweep->probe);
}

static const pc_shadow *shadow_for(const pc_sweep *sweep, const pc_problem *problem)
{
    return sweep->shadow_too_coarse ? NULL : problem->shadow;
}

double pc_sweep_cost(const pc_sweep *sweep, const pc_problem *problem)
{
    return shadow_for(sweep, problem) ? pc_shadow_cost(&problem->design)
                                      : pc_design_cost(&problem->design);
}

/* Of one block of columns. */
typedef struct {
    int64_t doubtful_count, blurred_count;
    double at_least[MOST_PROBES], at_most[MOST_PROBES];
} finding;

typedef struct {
    pc_sweep *sweep;
    const pc_working_set *set;
    const pc_shadow *shadow;
    const double *l1;
    int64_t count, block;
    finding *findings;
} sweep_job;

/* The common case, a column far from entering, takes no branch here. */
static void weigh(int64_t count, const double *g, const double *errors, const double *entry,
                  bool positive, double share, double *restrict scores, double *restrict reach)
{
    for (int64_t j = 0; j < count; j++) {
        double weight = share * min_real(entry[j], HUGE_PENALTY);
        double pull = max_real(g[j], positive ? 0 : -g[j]);
        scores[j] = pull * weight;
        reach[j] = max_real(reach[j], (pull + errors[j]) * weight);
    }
}

static void sweep_block(void *arg, int64_t task, void *scratch)
{
    const sweep_job *job = arg;
    pc_sweep *sweep = job->sweep;
    const pc_working_set *set = job->set;
    const pc_design *design = &set->problem->design;
    int64_t block = job->block;
    int64_t first = task * block;
    int64_t count = min_int(block, design->p - first);
    const double *entry = set->problem->entry + first;
    double *g = scratch;
    double *errors = g + MOST_PROBES * block;
    double *reach = errors + MOST_PROBES * block;
    int64_t error_step = job->shadow ? block : 0;

    if (job->shadow) {
        for (int64_t j = 0; j < count; j += PANEL_COLS)
            for (int64_t t = 0; t < job->count; t++)
                pc_shadow_estimate(job->shadow, design, first + j, &sweep->rounded, t,
                                   g + t * block + j, errors + t * block + j);
    } else {
        pc_design_correlate(design, first, count, &sweep->probe, g, block);
        CLEAR(errors, count);
    }
    CLEAR(reach, count);
    for (int64_t t = 0; t < job->count; t++)
        weigh(count, g + t * block, errors + t * error_step, entry, set->positive,
              job->l1[job->count - 1] > 0 ? discount(job->l1, t, job->count) : 1,
              sweep->scores + first, reach);

    finding found = {0};
    double last_l1 = job->l1[job->count - 1];
    for (int64_t j = 0; j < count; j++) {
        if (reach[j] <= last_l1 || set->slot_of[first + j] >= 0)
            continue;
        sweep->doubtful[first + found.doubtful_count++] = first + j;
        found.blurred_count += errors[(job->count - 1) * error_step + j] * entry[j] > 2 * last_l1;
        pc_sweep_rescore(sweep, set, first + j, g + j, block, job->l1, job->count);
        for (int64_t t = 0; t < job->count; t++) {
            double level = level_of(g[t * block + j], entry[j], set->positive);
            double error = errors[t * error_step + j] * entry[j];
            found.at_least[t] = max_real(found.at_least[t], level - error);
            found.at_most[t] = max_real(found.at_most[t], level + error);
        }
    }
    job->findings[task] = found;
}

bool pc_sweep_run(pc_sweep *sweep, const pc_working_set *set, const double *R, const double *l1,
                  int64_t count)
{
    const pc_design *design = &set->problem->design;
    sweep_job job = {
        sweep, set, shadow_for(sweep, set->problem), l1, count, pc_design_block(design), NULL};
    if (job.shadow)
        job.block = round_up(job.block, PANEL_COLS);
    int64_t blocks = divide_up(design->p, job.block);
    job.findings = pc_reserve(set->ctx, &sweep->findings, blocks, sizeof *job.findings);
    if (!job.findings || !pc_probe_set(design, &sweep->probe, R, count) ||
        (job.shadow && !pc_shadow_round(design, &sweep->probe, &sweep->rounded)) ||
        !pc_parallel_for(set->ctx, blocks, pc_sweep_cost(sweep, set->problem),
                         (size_t)((2 * MOST_PROBES + 1) * job.block) * sizeof(double), sweep_block,
                         &job))
        return false;

    int64_t blurred = 0;
    sweep->doubtful_count = 0;
    CLEAR(sweep->at_least, count);
    CLEAR(sweep->at_most, count);
    for (int64_t k = 0; k < blocks; k++) {
        const finding *found = &job.findings[k];
        memmove(sweep->doubtful + sweep->doubtful_count, sweep->doubtful + k * job.block,
                (size_t)found->doubtful_count * sizeof *sweep->doubtful);
        sweep->doubtful_count += found->doubtful_count;
        blurred += found->blurred_count;
        for (int64_t t = 0; t < count; t++) {
            sweep->at_least[t] = max_real(sweep->at_least[t], found->at_least[t]);
            sweep->at_most[t] = max_real(sweep->at_most[t], found->at_most[t]);
        }
    }
    /* Where the errors dwarf the penalty, the scores are noise too, and it will only get worse. */
    if (blurred <= design->p / 16)
        return true;
    sweep->shadow_too_coarse = true;
    return pc_sweep_run(sweep, set, R, l1, count);
}
