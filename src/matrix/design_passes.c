/* Passes over every column of a design. */
#include <math.h>

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/dense.h"
#include "matrix/shards.h"

/* Of reading a file against reading memory: far too little for a disk, so as not to overreact to a
 * file that the system has cached. */
static const double FILE_SLOWNESS = 8;

bool pc_probe_set(const pc_design *design, pc_probe *probe, const double *R, int64_t count)
{
    int64_t n = design->n;
    int64_t step = design->step;
    double *weighted = NULL;
    if (design->root &&
        !(weighted = pc_reserve(design->ctx, &probe->weighted_memory, count * step, sizeof *R)))
        return false;
    for (int64_t t = 0; t < count; t++) {
        if (weighted)
            pc_kernel()->scale(n, 1, &(pc_column){PAUCA_FLOAT64, R + t * step, 0, design->root},
                               weighted + t * step);
        probe->weighted[t] = (weighted ? weighted : R) + t * step;
        probe->sum[t] = pc_sum(n, probe->weighted[t]);
    }
    bool whole = design->storage->takes_all_columns;
    bool sparse = design->X->is_sparse && !whole;
    probe->vectors = R;
    probe->count = count;
    probe->width = !sparse || count <= 2 ? count : round_up(count, 4);
    probe->interleaved = probe->weighted[0];
    if (count == 1 || whole || !(sparse || design->X->dense.row_major))
        return true;
    int64_t width = probe->width;
    double *rows = pc_reserve(design->ctx, &probe->interleaved_memory, n * width + 8, sizeof *R);
    if (!rows)
        return false;
    for (int64_t i = 0; i < n; i++)
        for (int64_t t = 0; t < width; t++)
            rows[i * width + t] = t < count ? probe->weighted[t][i] : 0;
    CLEAR(rows + n * width, 8);
    probe->interleaved = rows;
    return true;
}

void pc_probe_free(pc_probe *probe)
{
    free(probe->weighted_memory.data);
    free(probe->interleaved_memory.data);
}

int64_t pc_design_block(const pc_design *design)
{
    if (design->storage->takes_all_columns || pc_is_narrow_by_rows(design))
        return max_int(design->p, 1);
    bool row_major = !design->X->is_sparse && design->X->dense.row_major;
    int64_t share = divide_up(max_int(design->p, 1), 16);
    if (row_major) /* memory streams only in long runs */
        return min_int(max_int(round_up(share, PANEL_COLS), 256), 1024);
    if (share < PANEL_COLS && design->n > 1024)
        return round_up(share, 6);
    return min_int(round_up(share, 3 * (int64_t)PANEL_COLS), 768);
}

void pc_design_correlate(const pc_design *design, int64_t first, int64_t count,
                         const pc_probe *probe, double *out, int64_t out_step)
{
    design->storage->correlate_range(design, first, count, probe, out, out_step);
    pc_tally_reads(design, design->resident ? 0 : design->n, count);
    /* A device holds the columns scaled. */
    for (int64_t t = 0; !design->resident && t < probe->count; t++)
        for (int64_t j = 0; j < count; j++)
            out[t * out_step + j] *= design->scale[first + j];
}

typedef struct {
    const pc_design *design;
    const pc_probe *probe;
    int64_t block;
    double *const *out;
} correlation_job;

static void correlate_block(void *arg, int64_t task, void *scratch)
{
    const correlation_job *job = arg;
    int64_t first = task * job->block;
    int64_t count = min_int(job->block, job->design->p - first);
    double *g = job->probe->count > 1 ? scratch : job->out[0] + first;
    pc_design_correlate(job->design, first, count, job->probe, g, job->block);
    for (int64_t t = 0; job->probe->count > 1 && t < job->probe->count; t++)
        COPY(job->out[t] + first, g + t * job->block, count);
}

static bool correlate_own(const pc_design *design, pc_probe *probe, const double *R, int64_t count,
                          double *const *out)
{
    correlation_job job = {design, probe, pc_design_block(design), out};
    return pc_probe_set(design, probe, R, count) &&
           pc_parallel_for(design->ctx, divide_up(design->p, job.block), pc_design_cost(design),
                           count > 1 ? (size_t)(probe->width * job.block) * sizeof *R : 0,
                           correlate_block, &job);
}

bool pc_design_correlate_all(const pc_design *design, pc_probe *probe, const double *R,
                             int64_t count, double *const *out)
{
    const pc_design *part = pc_own_part(design);
    double *own[MOST_PROBES] = {0};
    for (int64_t t = 0; t < count; t++)
        own[t] = out[t] + part->X->first_col;
    bool ok = correlate_own(part, probe, R, count, own);
    for (int64_t t = 0; ok && design->X->shards && t < count; t++)
        ok = pc_shards_complete(design, out[t]);
    return ok;
}

enum { FORMED = 8 };

typedef struct {
    const pc_design *design;
    int64_t first, count;
    double *out;
} forming_job;

static void form_columns(void *arg, int64_t task, void *scratch)
{
    const forming_job *job = arg;
    const pc_design *design = job->design;
    int64_t n = design->n;
    int64_t count = min_int(FORMED, job->count - task * FORMED);
    bool dense = !design->X->is_sparse;
    int64_t columns[FORMED];
    void *gathered[FORMED];
    for (int64_t k = 0; k < count; k++) {
        columns[k] = job->first + task * FORMED + k;
        gathered[k] = (double *)scratch + k * design->step;
    }
    if (dense && design->X->dense.row_major)
        pc_dense_gather(design, &(pc_gather){0, n, count, columns, gathered});
    for (int64_t k = 0; k < count; k++) {
        int64_t j = columns[k];
        pc_column x = {dense ? design->X->dense.type : PAUCA_FLOAT64, gathered[k],
                       design->centre[j], design->root};
        if (!dense)
            design->storage->read(design, j, gathered[k]);
        else if (!design->X->dense.row_major)
            x.values = pc_stored_column(design->X, j);
        pc_kernel()->scale(n, design->scale[j], &x, job->out + (j - job->first) * n);
    }
}

bool pc_design_columns(const pc_design *design, int64_t first, int64_t count, double *out)
{
    return pc_parallel_for(design->ctx, divide_up(count, FORMED), 0.5 * (double)(count * design->n),
                           (size_t)(FORMED * design->step) * sizeof *out, form_columns,
                           &(forming_job){design, first, count, out});
}

static bool has_stored_entries(const pc_design *design)
{
    return design->X->is_sparse && !design->storage->takes_all_columns;
}

/* Residuals have no part along root, so a column may keep its centre, which adds to its norm. */
void pc_design_spreads(const pc_design *design, int64_t first, int64_t count, double *out)
{
    const int64_t *starts = design->X->sparse.csc.starts;
    double n = (double)design->n;
    if (!has_stored_entries(design)) {
        for (int64_t k = 0; k < count; k++)
            out[k] = sqrt(n);
        return;
    }
    for (int64_t k = 0, j = first; k < count; k++, j++) {
        double shift = design->centre[j] * design->scale[j];
        out[k] = sqrt((int32_t)(starts[j + 1] - starts[j]) * (1 + n * shift * shift));
    }
}

/* By columns, it must be the same on every rank. */
double pc_typical_spread(const pc_design *design)
{
    const pc_source *X = design->X;
    return sqrt(has_stored_entries(design) && !X->shards
                    ? (double)X->sparse.csc.starts[X->p] / (double)X->p
                    : (double)design->n);
}

double pc_design_cost(const pc_design *design)
{
    const pc_source *X = design->X;
    if (X->shards)
        return X->shards->pass_cost;
    if (design->resident) /* what remains is to weigh the results */
        return 3e4 + (0.004 * (double)(X->is_sparse ? 0 : X->n) + 5) * (double)X->p;
    if (X->is_convolution)
        return pc_convolution_cost(&X->convolution) + 5 * (double)X->p;
    if (X->is_sparse)
        return 0.5 * (double)X->sparse.csc.starts[X->p] + 8 * (double)X->p;
    double element =
        (X->dense.type == PAUCA_FLOAT64 ? 0.12 : 0.07) * (X->budget.tight ? FILE_SLOWNESS : 1);
    return (element * (double)X->n + 3) * (double)X->p;
}
