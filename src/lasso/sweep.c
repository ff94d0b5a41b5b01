#include "lasso/sweep.h"

#include <math.h>

#include "core/ranks.h"
#include "core/threads.h"

static const double MOST_LEEWAY = 0.14;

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
    pc_range own = pc_own_columns(&problem->design);
    if (!NEW(set->ctx, sweep->scores, problem->design.p) ||
        !NEW(set->ctx, sweep->doubtful, own.end - own.first))
        return false;
    for (int64_t j = own.first; j < own.end; j++)
        sweep->scores[j] =
            level_of(set->response->correlations[j], problem->entry[j], set->positive);
    sweep->leeway = MOST_LEEWAY;
    return true;
}

void pc_sweep_free(pc_sweep *sweep)
{
    free(sweep->scores);
    free(sweep->doubtful);
    free(sweep->anchors.memory.data);
    free(sweep->rounded.memory.data);
    free(sweep->findings.data);
    free(sweep->sums.data);
    pc_probe_free(&sweep->probe);
}

static const pc_shadow *shadow_for(const pc_sweep *sweep, const pc_problem *problem)
{
    return sweep->shadow_too_coarse ? NULL : problem->shadow;
}

double pc_sweep_cost(const pc_sweep *sweep, const pc_problem *problem)
{
    return shadow_for(sweep, problem) ? pc_shadow_cost(problem->shadow, &problem->design)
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
    const pc_design *part;
    const pc_shadow *shadow;
    const double *l1;
    int64_t count, block;
    finding *findings;
    double *sums; /* split by rows: the estimates of every column, and with a shadow their errors */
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

/* Products with a block of columns, for each anchor in turn, `step` apart. */
typedef struct {
    int64_t first, count;
    double *g, *errors;
    int64_t step, error_step; /* the second is 0 where every error is */
} estimates;

/* The scratch space holds g and the errors, and then two more rows. */
static estimates block_in(const sweep_job *job, int64_t task, double *scratch)
{
    int64_t block = job->block;
    return (estimates){task * block, min_int(block, job->part->p - task * block),
                       scratch,      scratch + MOST_PROBES * block,
                       block,        job->shadow ? block : 0};
}

static void estimate(const sweep_job *job, const estimates *e)
{
    const pc_sweep *sweep = job->sweep;
    int64_t covered = job->shadow ? min_int(max_int(job->shadow->cols - e->first, 0), e->count) : 0;
    for (int64_t j = 0; j < covered; j += PANEL_COLS)
        for (int64_t t = 0; t < sweep->anchors.count; t++)
            pc_shadow_estimate(job->shadow, job->part, e->first + j, &sweep->rounded, t,
                               e->g + t * e->step + j, e->errors + t * e->step + j);
    if (covered == e->count)
        return;
    pc_design_correlate(job->part, e->first + covered, e->count - covered, &sweep->probe,
                        e->g + covered, e->step);
    for (int64_t t = 0; t < (job->shadow ? sweep->anchors.count : 1); t++)
        CLEAR(e->errors + t * e->step + covered, e->count - covered);
}

/* Column j of the block may reach its penalty. This looks at each residual, and lists it if so. */
static void judge_column(const sweep_job *job, const estimates *e, int64_t j, double spread,
                         finding *found)
{
    pc_sweep *sweep = job->sweep;
    const pc_working_set *set = job->set;
    int64_t column = job->part->X->first_col + e->first + j;
    double entry = set->problem->entry[column];
    double g[MOST_PROBES];
    double errors[MOST_PROBES];
    bool doubtful = sweep->anchors.count == job->count;
    for (int64_t t = 0; t < job->count; t++) {
        const pc_blend *b = &sweep->anchors.blends[t];
        g[t] = 0;
        errors[t] = pc_remainder_bound(b->norm, b->largest, spread);
        for (int k = 0; k < 2; k++) {
            g[t] += b->shares[k] * e->g[b->at[k] * e->step + j];
            errors[t] += b->shares[k] * e->errors[b->at[k] * e->error_step + j];
        }
        doubtful |= level_of(g[t], entry, set->positive) + errors[t] * entry > job->l1[t];
    }
    if (!doubtful)
        return;
    sweep->doubtful[e->first + found->doubtful_count++] = e->first + j;
    pc_sweep_rescore(sweep, set, column, g, 1, job->l1, job->count);
    for (int64_t t = 0; t < job->count; t++) {
        double level = level_of(g[t], entry, set->positive);
        double error = errors[t] * entry;
        found->blurred_count += t == job->count - 1 && error > 2 * job->l1[t];
        found->at_least[t] = max_real(found->at_least[t], level - error);
        found->at_most[t] = max_real(found->at_most[t], level + error);
    }
}

static finding judge_block(const sweep_job *job, const estimates *e, double *reach)
{
    const pc_anchors *anchors = &job->sweep->anchors;
    const pc_working_set *set = job->set;
    int64_t first = job->part->X->first_col + e->first;
    const double *entry = set->problem->entry + first;
    double last_l1 = job->l1[job->count - 1];
    double *spreads = reach + job->block;
    CLEAR(reach, e->count);
    for (int64_t t = 0; t < anchors->count; t++)
        weigh(e->count, e->g + t * e->step, e->errors + t * e->error_step, entry, set->positive,
              last_l1 > 0 ? discount(anchors->l1, t, anchors->count) : 1,
              job->sweep->scores + first, reach);
    bool blended = anchors->count < job->count;
    if (blended) {
        double norm = anchors->norm * last_l1;
        double largest = anchors->largest * last_l1;
        pc_design_spreads(job->part, e->first, e->count, spreads);
        for (int64_t j = 0, count = e->count; j < count; j++)
            reach[j] += pc_remainder_bound(norm, largest, spreads[j]) * entry[j];
    }
    finding found = {0};
    for (int64_t j = 0, count = e->count; j < count; j++)
        if (!(reach[j] <= last_l1) && set->slot_of[first + j] < 0)
            judge_column(job, e, j, blended ? spreads[j] : 0, &found);
    return found;
}

static int64_t summed_rows(const sweep_job *job)
{
    return job->shadow ? 2 * job->count : job->count;
}

/* Copies a block's estimates to the job's sums, or back. */
static void move_sums(const sweep_job *job, const estimates *e, bool store)
{
    for (int64_t row = 0; row < summed_rows(job); row++) {
        double *own =
            row < job->count ? e->g + row * e->step : e->errors + (row - job->count) * e->step;
        double *shared = job->sums + row * job->part->p + e->first;
        COPY(store ? shared : own, store ? own : shared, e->count);
    }
}

static void estimate_block(void *arg, int64_t task, void *scratch)
{
    estimates e = block_in(arg, task, scratch);
    estimate(arg, &e);
    move_sums(arg, &e, true);
}

static void sweep_block(void *arg, int64_t task, void *scratch)
{
    const sweep_job *job = arg;
    estimates e = block_in(job, task, scratch);
    if (job->sums) {
        CLEAR(e.errors, e.count);
        move_sums(job, &e, false);
    } else {
        estimate(job, &e);
    }
    job->findings[task] = judge_block(job, &e, e.errors + MOST_PROBES * job->block);
}

static bool for_each_block(sweep_job *job, pc_task task)
{
    return pc_parallel_for(job->set->ctx, divide_up(job->part->p, job->block),
                           pc_sweep_cost(job->sweep, job->set->problem),
                           (size_t)((2 * MOST_PROBES + 2) * job->block) * sizeof(double), task,
                           job);
}

/* The bounds on the errors of the ranks' estimates add up to a bound on that of their sum. */
static bool sum_over_rows(sweep_job *job)
{
    int64_t length = summed_rows(job) * job->part->p;
    job->sums = pc_reserve(job->set->ctx, &job->sweep->sums, length, sizeof *job->sums);
    return job->sums && for_each_block(job, estimate_block) &&
           pc_sum_over_rows(job->part, job->sums, length);
}

static finding merged(const finding *findings, int64_t count)
{
    finding all = {0};
    for (int64_t k = 0; k < count; k++) {
        all.doubtful_count += findings[k].doubtful_count;
        all.blurred_count += findings[k].blurred_count;
        for (int64_t t = 0; t < MOST_PROBES; t++) {
            all.at_least[t] = max_real(all.at_least[t], findings[k].at_least[t]);
            all.at_most[t] = max_real(all.at_most[t], findings[k].at_most[t]);
        }
    }
    return all;
}

/* In units of a correlation. Blending leaves more columns in doubt, so it needs cheap columns. */
static double leeway_for(const pc_sweep *sweep, const pc_working_set *set)
{
    const pc_design *design = &set->problem->design;
    if (design->by_rows || design->storage->takes_all_columns || design->X->budget.tight)
        return 0;
    double weights = 0;
    for (int64_t k = 0; k < set->count; k++)
        weights += 1 / set->problem->entry[set->columns[k]];
    return sweep->leeway * weights / (double)(set->count + 1);
}

static bool sweep_once(pc_sweep *sweep, const pc_working_set *set, const double *R,
                       const double *l1, int64_t count, double leeway, int64_t *blurred)
{
    pauca_context *ctx = set->ctx;
    const pc_design *design = &set->problem->design;
    const pc_design *part = pc_own_part(design);
    sweep_job job = {
        sweep, set, part, shadow_for(sweep, set->problem), l1, count, pc_design_block(part),
        NULL,  NULL};
    if (job.shadow)
        job.block = round_up(job.block, PANEL_COLS);
    int64_t blocks = divide_up(part->p, job.block);
    job.findings =
        pc_reserve(ctx, &sweep->findings, blocks + ctx->ranks.link.count, sizeof *job.findings);
    if (!job.findings || !pc_choose_anchors(&sweep->anchors, design, R, l1, count, leeway) ||
        !pc_probe_set(part, &sweep->probe, sweep->anchors.R, sweep->anchors.count) ||
        (job.shadow && !pc_shadow_round(part, &sweep->probe, &sweep->rounded)) ||
        (design->by_rows && !sum_over_rows(&job)) || !for_each_block(&job, sweep_block))
        return false;

    sweep->doubtful_count = 0;
    for (int64_t k = 0; k < blocks; k++) {
        memmove(sweep->doubtful + sweep->doubtful_count, sweep->doubtful + k * job.block,
                (size_t)job.findings[k].doubtful_count * sizeof *sweep->doubtful);
        sweep->doubtful_count += job.findings[k].doubtful_count;
    }
    finding all = merged(job.findings, blocks);
    if (design->part) {
        job.findings[ctx->ranks.link.rank] = all;
        if (!pc_ranks_gather_each(ctx, job.findings, sizeof all))
            return false;
        all = merged(job.findings, ctx->ranks.link.count);
    }
    sweep->all_doubtful = all.doubtful_count;
    COPY(sweep->at_least, all.at_least, count);
    COPY(sweep->at_most, all.at_most, count);
    *blurred = all.blurred_count;
    return true;
}

bool pc_sweep_run(pc_sweep *sweep, const pc_working_set *set, const double *R, const double *l1,
                  int64_t count)
{
    int64_t p = set->problem->design.p;
    for (bool may_blend = count > 2;; may_blend = false) {
        int64_t blurred = 0;
        if (!sweep_once(sweep, set, R, l1, count, may_blend ? leeway_for(sweep, set) : 0, &blurred))
            return false;
        bool blended = sweep->anchors.count < count;
        sweep->leeway = blended && sweep->all_doubtful > p / 12
                            ? 0.6 * sweep->leeway
                            : min_real(1.1 * sweep->leeway, MOST_LEEWAY);
        /* Where the errors dwarf the penalty, the scores are noise too, and it will only get worse.
         */
        if (blurred > p / 16)
            sweep->shadow_too_coarse = true;
        else if (!blended || sweep->all_doubtful <= p / 3)
            return true;
    }
}
