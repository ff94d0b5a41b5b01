#include "matrix/gram.h"

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/gram_parent.h"

enum { GROUP = 48, TILE = 32, CACHED_ENTRIES = 1 << 16 };

/* An odd number of cache lines, so that a column does not crowd into a few cache sets. */
static int64_t step_for(int64_t count)
{
    return round_up(count, 16) + 8;
}

/* Rows stay close together within a generous allocation, whose untouched pages cost nothing.
 * Moving to a new one doubles the memory for a moment, so it should happen early or never. A set
 * seldom grows far past the number of rows. */
static bool make_room(const pc_design *design, pc_gram *gram, int64_t count)
{
    if (count <= gram->step)
        return true;
    int64_t step = step_for(min_int(design->p, count + count / 16 + 16));
    double *values = gram->values;
    if (step > gram->most_step) {
        int64_t likely = count < 256 ? 2 * count : min_int(8 * count, 7 * pc_all_rows(design) / 4);
        int64_t reserved = max_int(min_int(likely, 4096), step + count / 3);
        if (design->X->budget.tight) /* there would be no room to move */
            reserved = pc_gram_limit(design) * 17 / 16 + 16;
        int64_t most_step = max_int(step, step_for(min_int(design->p, reserved)));
        if (!NEW(design->ctx, values, most_step * most_step))
            return false;
        gram->most_step = most_step;
    }
    for (int64_t k = gram->count - 1; k >= 0; k--)
        memmove(values + k * step, pc_gram_row(gram, k), (size_t)gram->count * sizeof *values);
    if (values != gram->values)
        free(gram->values);
    gram->values = values;
    gram->step = step;
    return true;
}

typedef struct {
    const pc_gram *gram;
    int64_t count;
} growth;

static void clear_rows(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const growth *g = arg;
    for (int64_t a = task * TILE; a < min_int((task + 1) * TILE, g->count); a++)
        CLEAR(pc_gram_row(g->gram, a) + g->gram->count, g->count - g->gram->count);
}

static void mirror_rows(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const growth *g = arg;
    pc_gram gram = *g->gram;
    int64_t first = gram.count + task * TILE;
    int64_t end = min_int(first + TILE, g->count);
    for (int64_t tile = 0; tile < end; tile += TILE)
        for (int64_t b = first; b < end; b++)
            for (int64_t a = tile, stop = min_int(tile + TILE, b); a < stop; a++)
                gram.values[b * gram.step + a] = gram.values[a * gram.step + b];
}

bool pc_gram_extend(pc_gram *gram, pc_subset *subset)
{
    const pc_design *design = subset->design;
    pauca_context *ctx = design->ctx;
    growth g = {gram, subset->count};
    int64_t added = g.count - gram->count;
    double cost = (double)added * (double)g.count;
    if (added == 0)
        return true;
    double since = pc_now();
    if (!make_room(design, gram, g.count) ||
        !pc_parallel_for(ctx, divide_up(g.count, TILE), 0.3 * cost, 0, clear_rows, &g) ||
        !(design->parent ? pc_derive_gram : design->storage->gram)(subset, gram->count,
                                                                   gram->values, gram->step) ||
        !pc_parallel_for(ctx, divide_up(added, TILE), cost, 0, mirror_rows, &g))
        return false;
    gram->count = g.count;
    pc_charge(ctx, PHASE_GRAM, since);
    return true;
}

bool pc_gram_of_all(const pc_design *design, pc_gram *gram)
{
    int64_t *columns = NULL;
    if (!NEW(design->ctx, columns, design->p))
        return false;
    for (int64_t j = 0; j < design->p; j++)
        columns[j] = j;
    pc_subset all = {.design = design};
    bool ok = pc_subset_select(&all, columns, design->p) && pc_gram_extend(gram, &all);
    pc_subset_free(&all);
    free(columns);
    return ok;
}

void pc_gram_retain(pc_gram *gram, pc_positions kept)
{
    int64_t count = 0;
    int64_t unmoved = 0;
    for (; count < kept.count && kept.at[count] < gram->count; count++)
        unmoved += kept.at[count] == count;
    for (int64_t a = 0; a < count; a++) {
        const double *from = pc_gram_row(gram, kept.at[a]);
        double *to = pc_gram_row(gram, a);
        for (int64_t b = a < unmoved ? unmoved : 0; b < count; b++)
            to[b] = from[kept.at[b]];
    }
    gram->count = count;
}

typedef struct {
    const pc_gram *gram;
    pc_positions list;
    const double *operand;
    double sign;
    int64_t share;
    double *out;
} product_job;

static pc_vectors rows_of(const product_job *job, int64_t first, int64_t most, int64_t offset,
                          const void *rows[GROUP])
{
    pc_vectors group = {PAUCA_FLOAT64, min_int(most, job->list.count - first), rows, NULL};
    for (int64_t k = 0; k < group.count; k++)
        rows[k] = pc_gram_row(job->gram, pc_position(job->list, first + k)) + offset;
    return group;
}

static void add_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const product_job *job = arg;
    int64_t offset = task * job->share;
    int64_t group = job->list.count * job->gram->count <= CACHED_ENTRIES ? FEW_VECTORS : GROUP;
    for (int64_t first = 0; first < job->list.count; first += group) {
        const void *rows[GROUP];
        pc_vectors A = rows_of(job, first, group, offset, rows);
        pc_kernel()->combine(min_int(job->share, job->gram->count - offset), &A, NULL,
                             job->operand + first, 1, job->out + offset, 0);
    }
}

static double product_cost(const product_job *job)
{
    return 0.08 * (double)job->list.count * (double)job->gram->count;
}

bool pc_gram_add(pauca_context *ctx, const pc_gram *gram, pc_positions list, const double *coef,
                 double *v)
{
    int64_t parts = gram->count < 512 ? 1 : 2 * divide_up(gram->count, 2048);
    product_job job = {gram, list, coef, 1, round_up(gram->count / parts + 1, 8), v};
    return pc_parallel_for(ctx, divide_up(gram->count, job.share), product_cost(&job), 0, add_task,
                           &job);
}

static void dots_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const product_job *job = arg;
    const void *rows[GROUP];
    pc_vectors A = rows_of(job, task * GROUP, GROUP, 0, rows);
    pc_kernel()->cross(job->gram->count, &A, &job->operand, 1, job->sign, job->out + task * GROUP,
                       1, 0);
}

bool pc_gram_dots(pauca_context *ctx, const pc_gram *gram, pc_positions list, const double *v,
                  double sign, double *out)
{
    product_job job = {gram, list, v, sign, GROUP, out};
    return pc_parallel_for(ctx, divide_up(list.count, GROUP), product_cost(&job), 0, dots_task,
                           &job);
}
