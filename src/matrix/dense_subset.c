/* Subsets of a dense X. Columns are read where they lie, or from the cache. The others are gathered
 * a slab of rows at a time, so memory stays bounded however many are chosen. */
#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/dense.h"

enum { POINTERS, CENTRES, GATHERED_COLUMNS, GATHER_TARGETS, SLAB, PANEL, OPERAND };
enum { SLAB_BYTES = 4 << 20, MOST_PANEL_COLS = 16, GROUP = 48, CHUNK = 512 };

static int64_t element_size(const pc_design *design)
{
    return pc_type_size(design->X->dense.type);
}

/* NULL if the column must be gathered. */
static const void *resident(const pc_subset *subset, int64_t j)
{
    const pc_block *X = &subset->design->X->dense;
    if (subset->design->rows)
        return NULL;
    const void *copy = pc_cache_find(subset->cache, j);
    return copy || X->row_major ? copy : pc_stored_column(subset->design->X, j);
}

static bool is_read_in_place(const pc_subset *subset, int64_t j)
{
    return !subset->design->rows && !subset->design->X->dense.row_major &&
           !pc_cache_find(subset->cache, j);
}

static void *reserve(pc_subset *subset, int which, int64_t count, size_t size)
{
    return pc_reserve(subset->design->ctx, &subset->memory[which], count, size);
}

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
        if (!resident(subset, subset->columns[k]))
            subset->column_cost += 2 * n / (double)subset->count;
    int64_t column_bytes = design->step * element_size(design);
    subset->panel_width = min_int(MOST_PANEL_COLS, 1 + SLAB_BYTES / column_bytes);
    return reserve(subset, PANEL, subset->panel_width * column_bytes, 1);
}

/* Single columns are visited in order, so one that is not resident brings its neighbours. */
static pc_column column_at(pc_subset *subset, int64_t k)
{
    const pc_design *design = subset->design;
    int64_t j = subset->columns[k];
    const void *values = resident(subset, j);
    subset->unreported_reads += is_read_in_place(subset, j);
    if (!values) {
        int64_t first = k - k % subset->panel_width;
        void *to[MOST_PANEL_COLS];
        for (int64_t c = 0; c < subset->panel_width; c++)
            to[c] = (char *)subset->memory[PANEL].data + c * design->step * element_size(design);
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

/* Rows first_row to first_row + rows - 1 of the listed columns. */
typedef struct {
    pc_subset *subset;
    const pc_design *design;
    pc_positions list;
    int64_t first_row, rows, most_rows;
    const void **values;
    double *centres;
    pc_gather gather;
} slab;

static int64_t listed_column(const slab *s, int64_t k)
{
    return s->subset->columns[pc_position(s->list, k)];
}

/* `reused` says that the product reads each element often, so a slab should fit in cache. */
static bool open_slabs(slab *s, pc_subset *subset, pc_positions list, bool reused)
{
    const pc_design *design = subset->design;
    *s = (slab){.subset = subset, .design = design, .list = list};
    s->values = reserve(subset, POINTERS, list.count, sizeof *s->values);
    s->centres = reserve(subset, CENTRES, list.count, sizeof *s->centres);
    int64_t *columns = reserve(subset, GATHERED_COLUMNS, list.count, sizeof *columns);
    void **to = reserve(subset, GATHER_TARGETS, list.count, sizeof *to);
    if (!s->values || !s->centres || !columns || !to)
        return false;
    int64_t gathered = 0;
    for (int64_t k = 0; k < list.count; k++) {
        int64_t j = listed_column(s, k);
        s->centres[k] = design->centre[j];
        if (!resident(subset, j))
            columns[gathered++] = j;
        subset->unreported_reads += is_read_in_place(subset, j);
    }
    pc_tally_reads(design, design->n, subset->unreported_reads);
    subset->unreported_reads = 0;
    int64_t row_bytes = (reused ? list.count : gathered) * element_size(design);
    int64_t fitting = SLAB_BYTES / max_int(row_bytes, 1);
    s->most_rows =
        min_int(design->n, round_up(fitting, gathered * CHUNK > SLAB_BYTES ? 64 : CHUNK));
    s->most_rows = max_int(s->most_rows, min_int(design->n, 64));
    if (design->ctx->frugal && gathered > 0)
        s->most_rows =
            min_int(s->most_rows, round_up(SLAB_BYTES / (gathered * element_size(design)) + 1, 16));
    int64_t column_bytes = (round_up(s->most_rows, 16) + 8) * element_size(design);
    char *memory = reserve(subset, SLAB, gathered * column_bytes, 1);
    for (int64_t c = 0; memory && c < gathered; c++)
        to[c] = memory + c * column_bytes;
    s->gather = (pc_gather){0, 0, gathered, columns, to};
    return memory != NULL;
}

/* Runs the tasks on each slab in turn. `cost` is that of one row. */
static bool for_each_slab(slab *s, int64_t tasks, double cost, size_t scratch, pc_task task,
                          void *job)
{
    const pc_design *design = s->design;
    for (s->first_row = 0; s->first_row < design->n; s->first_row += s->most_rows) {
        s->rows = min_int(s->most_rows, design->n - s->first_row);
        for (int64_t k = 0, c = 0; k < s->list.count; k++) {
            const char *values = resident(s->subset, listed_column(s, k));
            s->values[k] =
                values ? values + s->first_row * element_size(design) : s->gather.to[c++];
        }
        s->gather.first_row = s->first_row;
        s->gather.row_count = s->rows;
        if (!pc_dense_gather_parallel(design, &s->gather) ||
            !pc_parallel_for(design->ctx, tasks, cost * (double)s->rows, scratch, task, job))
            return false;
    }
    return true;
}

/* Up to GROUP of the slab's columns, from `first` to before `end`, starting at its row i. */
static pc_vectors group_of(const slab *s, int64_t first, int64_t end, int64_t i,
                           const void *values[GROUP])
{
    pc_vectors group = {s->design->X->dense.type, min_int(GROUP, end - first), values,
                        s->design->centred ? s->centres + first : NULL};
    for (int64_t k = 0; k < group.count; k++)
        values[k] = (const char *)s->values[first + k] + i * element_size(s->design);
    return group;
}

typedef struct {
    slab slab;
    const double *operand;
    int64_t count, share;
    double *out;
} product_job;

static void correlate_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    enum { ROWS = 4096 };
    const product_job *job = arg;
    const slab *s = &job->slab;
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

static double product_cost(pc_positions list, int64_t count)
{
    return (double)list.count * (0.1 + 0.02 * (double)count);
}

bool pc_dense_correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                        double *out)
{
    const pc_design *design = subset->design;
    product_job job = {.operand = R, .count = count, .out = out};
    job.share = min_int(GROUP, round_up(list.count / 8 + 1, 6));
    if (design->root) {
        double *weighted = reserve(subset, OPERAND, count * design->step, sizeof *weighted);
        if (!weighted)
            return false;
        for (int64_t t = 0; t < count; t++)
            pc_kernel()->scale(design->n, 1,
                               &(pc_column){PAUCA_FLOAT64, R + t * design->step, 0, design->root},
                               weighted + t * design->step);
        job.operand = weighted;
    }
    CLEAR(out, list.count * count);
    if (!open_slabs(&job.slab, subset, list, false) ||
        !for_each_slab(&job.slab, divide_up(list.count, job.share), product_cost(list, count), 0,
                       correlate_task, &job))
        return false;
    for (int64_t k = 0; k < list.count; k++)
        for (int64_t t = 0; t < count; t++)
            out[k * count + t] *= design->scale[listed_column(&job.slab, k)];
    return true;
}

static void add_task(void *arg, int64_t task, void *scratch)
{
    const product_job *job = arg;
    const slab *s = &job->slab;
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
    double *scaled = reserve(subset, OPERAND, list.count * count, sizeof *scaled);
    product_job job = {.operand = scaled, .count = count, .out = R};
    if (!scaled || !open_slabs(&job.slab, subset, list, false))
        return false;
    for (int64_t k = 0; k < list.count; k++)
        for (int64_t t = 0; t < count; t++)
            scaled[k * count + t] =
                coef[k * count + t] * subset->design->scale[listed_column(&job.slab, k)];
    int64_t rows = job.slab.most_rows;
    job.share = round_up(divide_up(rows, rows < 256 ? 1 : 2 * divide_up(rows, 2 * CHUNK)), 8);
    return for_each_slab(&job.slab, divide_up(rows, job.share), product_cost(list, count),
                         (size_t)(count * (job.share + 8)) * sizeof(double), add_task, &job);
}

/* A task takes `width` new columns against `height` earlier ones. If that makes too few tasks, the
 * rows are split into parts too, each with a G of its own. */
typedef struct {
    slab slab;
    int64_t first, width, height, bands, blocks, parts, chunk;
    double *G;
    int64_t step;
} gram_job;

enum { MOST_GRAM_WIDTH = 96, GRAM_GROUP = 6 };

/* Writes rows i on of the slab's columns first to end - 1 as they are in Z. */
static void load_columns(const gram_job *job, int64_t first, int64_t end, int64_t i, int64_t rows,
                         double *to, const double **loaded)
{
    const slab *s = &job->slab;
    const pc_design *design = s->design;
    for (int64_t k = first; k < end; k++, to += job->chunk + 8) {
        pc_column x = {design->X->dense.type, (const char *)s->values[k] + i * element_size(design),
                       s->centres[k], design->root ? design->root + s->first_row + i : NULL};
        pc_kernel()->scale(rows, design->scale[listed_column(s, k)], &x, to);
        loaded[k - first] = to;
    }
}

static void gram_task(void *arg, int64_t task, void *scratch)
{
    const gram_job *job = arg;
    const slab *s = &job->slab;
    int64_t part = task % job->parts;
    double *G = job->G + part * s->list.count * job->step;
    task /= job->parts;
    /* The last blocks have the most work, so they go first. */
    int64_t b_first = job->first + (job->blocks - 1 - task / job->bands) * job->width;
    int64_t b_end = min_int(b_first + job->width, s->list.count);
    int64_t a_first = task % job->bands * job->height;
    int64_t a_end = min_int(a_first + job->height, b_end);
    double *a_memory = (double *)scratch + job->width * (job->chunk + 8);

    int64_t part_rows = round_up(divide_up(s->rows, job->parts), job->chunk);
    int64_t end = min_int((part + 1) * part_rows, s->rows);
    for (int64_t i = part * part_rows; a_first < a_end && i < end; i += job->chunk) {
        int64_t rows = min_int(job->chunk, s->rows - i);
        const double *B[MOST_GRAM_WIDTH] = {0};
        load_columns(job, b_first, b_end, i, rows, scratch, B);
        for (int64_t a = a_first; a < a_end; a += GRAM_GROUP) {
            int64_t count = min_int(GRAM_GROUP, a_end - a);
            const double *loaded[GRAM_GROUP] = {0};
            const void *values[GRAM_GROUP];
            if (a < b_first)
                load_columns(job, a, a + count, i, rows, a_memory, loaded);
            for (int64_t k = 0; k < count; k++)
                values[k] = a < b_first ? loaded[k] : B[a - b_first + k];
            int64_t below_diagonal = max_int(a - b_first, 0) / 4 * 4;
            pc_kernel()->cross(rows, &(pc_vectors){PAUCA_FLOAT64, count, values, NULL},
                               B + below_diagonal, b_end - b_first - below_diagonal, 1,
                               G + a * job->step + b_first + below_diagonal, job->step, 1);
        }
    }
}

bool pc_dense_gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    int64_t count = subset->count;
    gram_job job = {.first = first, .G = G, .step = step};
    if (!open_slabs(&job.slab, subset, (pc_positions){count, NULL}, true))
        return false;
    int64_t added = count - first;
    job.parts =
        count <= 2 * MOST_GRAM_WIDTH ? min_int(divide_up(job.slab.most_rows, 2 * CHUNK), 4) : 1;
    int64_t widest = count > 2 * MOST_GRAM_WIDTH || job.parts > 1 ? MOST_GRAM_WIDTH : 24;
    job.width = round_up(divide_up(added, divide_up(added, widest)), 12);
    job.blocks = divide_up(added, job.width);
    job.height = round_up(max_int(divide_up(count, divide_up(8, job.blocks * job.parts)), 96), 12);
    job.bands = divide_up(count, job.height);
    job.chunk = min_int(CHUNK, round_up(job.slab.most_rows, 8));
    size_t scratch = (size_t)((job.width + GRAM_GROUP) * (job.chunk + 8)) * sizeof(double);
    if (job.parts > 1) {
        job.step = count;
        if (!NEW_ZEROS(subset->design->ctx, job.G, job.parts * count * count))
            return false;
    }
    bool ok = for_each_slab(&job.slab, job.blocks * job.bands * job.parts,
                            0.02 * (double)(added * count), scratch, gram_task, &job);
    if (job.parts > 1) {
        for (int64_t row = 0; row < job.parts * count; row++)
            pc_axpy(added, 1, job.G + row * count + first, G + row % count * step + first);
        free(job.G);
    }
    return ok;
}
