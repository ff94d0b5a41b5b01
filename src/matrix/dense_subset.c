/* Subsets of a dense X: single columns, and products with lists of them. */
#include "core/numbers.h"
#include "matrix/slab.h"

enum { MOST_PANEL_COLS = 16, GROUP = 48 };

bool pc_dense_select(pc_subset *subset)
{
    const pc_design *design = subset->design;
    double n = (double)design->n;
    subset->column_cost = 0.3 * n + 25;
    subset->pair_cost = design->storage->pair_cost(design);
    subset->panel_first = -1;
    if (!design->X->dense.row_major && !design->rows && !design->X->budget.tight)
        return true;
    if (subset->cache && !pc_cache_fetch(subset->cache, design, subset->columns, subset->count))
        return false;
    for (int64_t k = 0; k < subset->count; k++)
        if (!pc_resident_column(subset, subset->columns[k]))
            subset->column_cost += 2 * n / (double)subset->count;
    int64_t column_bytes = design->step * pc_element_size(design);
    subset->panel_width = min_int(MOST_PANEL_COLS, 1 + SLAB_BYTES / column_bytes);
    return pc_subset_buffer(subset, PANEL, subset->panel_width * column_bytes, 1);
}

/* Single columns are visited in order, so one that is not resident brings its neighbours. */
static pc_column column_at(pc_subset *subset, int64_t k)
{
    const pc_design *design = subset->design;
    int64_t j = subset->columns[k];
    const void *values = pc_resident_column(subset, j);
    subset->unreported_reads += pc_is_read_in_place(subset, j);
    if (!values) {
        int64_t first = k - k % subset->panel_width;
        void *to[MOST_PANEL_COLS];
        for (int64_t c = 0; c < subset->panel_width; c++)
            to[c] = (char *)subset->memory[PANEL].data + c * design->step * pc_element_size(design);
        if (first != subset->panel_first)
            pc_dense_gather(design,
                            &(pc_gather){0, design->n,
                                         min_int(subset->panel_width, subset->count - first),
                                         subset->columns + first, to});
        subset->panel_first = first;
        values = to[k - first];
    }
    return (pc_column){design->X->dense.type, values, design->centre[j], design->root};
}

double pc_dense_dot(pc_subset *subset, int64_t k, const double *r)
{
    pc_column x = column_at(subset, k);
    return subset->design->scale[subset->columns[k]] * pc_kernel()->dot(subset->design->n, &x, r);
}

void pc_dense_axpy(pc_subset *subset, int64_t k, double a, double *r)
{
    pc_column x = column_at(subset, k);
    pc_kernel()->axpy(subset->design->n, a * subset->design->scale[subset->columns[k]], &x, r);
}

/* Up to GROUP of the slab's columns, from `first` to before `end`, starting at its row i. */
static pc_vectors group_of(const pc_slab *s, int64_t first, int64_t end, int64_t i,
                           const void *values[GROUP])
{
    pc_vectors group = {s->design->X->dense.type, min_int(GROUP, end - first), values,
                        s->design->centred ? s->centres + first : NULL};
    for (int64_t k = 0; k < group.count; k++)
        values[k] = pc_slab_at(s, first + k, i);
    return group;
}

typedef struct {
    pc_slab slab;
    const double *operand;
    int64_t count, share;
    double *out;
} product_job;

static void correlate_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    enum { ROWS = 4096 };
    const product_job *job = arg;
    const pc_slab *s = &job->slab;
    int64_t first = task * job->share;
    for (int64_t i = 0; i < s->rows; i += ROWS) {
        const void *values[GROUP];
        const double *parts[MOST_PROBES];
        pc_vectors A = group_of(s, first, min_int(first + job->share, s->list.count), i, values);
        for (int64_t t = 0; t < job->count; t++)
            parts[t] = job->operand + t * s->design->step + s->first_row + i;
        pc_kernel()->cross(min_int(ROWS, s->rows - i), &A, parts, job->count, 1,
                           job->out + first * job->count, job->count, 1);
    }
}

static bool for_each_slab(product_job *job, int64_t tasks, size_t scratch, pc_task task)
{
    pc_slab *s = &job->slab;
    double row_cost = (double)s->list.count * (0.1 + 0.02 * (double)job->count);
    while (pc_next_slab(s))
        pc_parallel_for(s->design->ctx, tasks, row_cost * (double)s->rows, scratch, task, job);
    return s->design->ctx->status == PAUCA_OK;
}

bool pc_dense_correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                        double *out)
{
    const pc_design *design = subset->design;
    product_job job = {.operand = R, .count = count, .out = out};
    job.share = min_int(GROUP, round_up(list.count / 8 + 1, 6));
    if (design->root) {
        double *weighted =
            pc_subset_buffer(subset, OPERAND, count * design->step, sizeof *weighted);
        if (!weighted)
            return false;
        for (int64_t t = 0; t < count; t++)
            pc_kernel()->scale(design->n, 1,
                               &(pc_column){PAUCA_FLOAT64, R + t * design->step, 0, design->root},
                               weighted + t * design->step);
        job.operand = weighted;
    }
    CLEAR(out, list.count * count);
    if (!pc_open_slabs(&job.slab, subset, list, 0) ||
        !for_each_slab(&job, divide_up(list.count, job.share), 0, correlate_task))
        return false;
    for (int64_t k = 0; k < list.count; k++)
        for (int64_t t = 0; t < count; t++)
            out[k * count + t] *= design->scale[pc_slab_column(&job.slab, k)];
    return true;
}

static void add_task(void *arg, int64_t task, void *scratch)
{
    const product_job *job = arg;
    const pc_slab *s = &job->slab;
    const pc_design *design = s->design;
    int64_t i = task * job->share;
    int64_t rows = min_int(job->share, s->rows - i);
    int64_t step = job->share + 8;
    double *sums = scratch;
    if (rows <= 0)
        return;
    CLEAR(sums, job->count * step);
    for (int64_t first = 0; first < s->list.count; first += GROUP) {
        const void *values[GROUP];
        pc_vectors A = group_of(s, first, s->list.count, i, values);
        pc_kernel()->combine(rows, &A, NULL, job->operand + first * job->count, job->count, sums,
                             step);
    }
    i += s->first_row;
    for (int64_t t = 0; t < job->count; t++)
        pc_kernel()->axpy(
            rows, 1,
            &(pc_column){PAUCA_FLOAT64, sums + t * step, 0, design->root ? design->root + i : NULL},
            job->out + t * design->step + i);
}

bool pc_dense_add(pc_subset *subset, pc_positions list, const double *coef, int64_t count,
                  double *R)
{
    double *scaled = pc_subset_buffer(subset, OPERAND, list.count * count, sizeof *scaled);
    product_job job = {.operand = scaled, .count = count, .out = R};
    if (!scaled || !pc_open_slabs(&job.slab, subset, list, 0))
        return false;
    for (int64_t k = 0; k < list.count; k++)
        for (int64_t t = 0; t < count; t++)
            scaled[k * count + t] =
                coef[k * count + t] * subset->design->scale[pc_slab_column(&job.slab, k)];
    int64_t rows = job.slab.most_rows;
    job.share = round_up(divide_up(rows, rows < 256 ? 1 : 2 * divide_up(rows, 2 * SLAB_CHUNK)), 8);
    return for_each_slab(&job, divide_up(rows, job.share),
                         (size_t)(count * (job.share + 8)) * sizeof(double), add_task);
}
