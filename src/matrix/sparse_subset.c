/* Subsets of a sparse X. Their columns are packed side by side, weighted and scaled, as
 * z_k = s_k - shift_k root with s_k sparse. A vector keeps its multiple of root in element n, so an
 * axpy touches only the rows of s_k. */
#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/sparse.h"

enum { STARTS, INDICES, VALUES, SHIFTS };
enum { TASK_COLS = 256 };

static const double *shifts_of(const pc_subset *subset)
{
    return subset->memory[SHIFTS].data;
}

double *pc_sparse_shifts(pc_subset *subset)
{
    return pc_reserve(subset->design->ctx, &subset->memory[SHIFTS], subset->count, sizeof(double));
}

typedef struct {
    pc_subset *subset;
    const pc_csc *X;
    pc_positions at;
} pack_job;

static int64_t entries_of(const pack_job *job, int64_t c)
{
    const pc_design *design = job->subset->design;
    const pc_csc *X = job->X;
    int64_t j = pc_position(job->at, c);
    if (pc_has_large_mean(design, job->subset->columns[c]))
        return design->n;
    int64_t entries = X->starts[j + 1] - X->starts[j];
    for (int64_t k = X->starts[j]; design->rows && k < X->starts[j + 1]; k++)
        entries -= design->position[X->indices[k]] < 0;
    return entries;
}

static void pack_column(const pack_job *job, int64_t c)
{
    pc_subset *subset = job->subset;
    const pc_design *design = subset->design;
    pc_csc X = *job->X;
    int64_t j = subset->columns[c];
    int64_t from = pc_position(job->at, c);
    int32_t *indices = (int32_t *)subset->memory[INDICES].data + subset->packed.starts[c];
    double *values = (double *)subset->memory[VALUES].data + subset->packed.starts[c];
    int64_t entries = subset->packed.starts[c + 1] - subset->packed.starts[c];
    bool full = pc_has_large_mean(design, j);
    double centre = full ? design->centre[j] : 0;
    double scale = design->scale[j];
    for (int64_t i = 0; full && i < entries; i++) {
        indices[i] = (int32_t)i;
        values[i] = -centre;
    }
    for (int64_t k = X.starts[from], next = 0; k < X.starts[from + 1]; k++) {
        int32_t i = design->rows ? design->position[X.indices[k]] : X.indices[k];
        if (i >= 0) {
            int64_t to = full ? i : next++;
            indices[to] = i;
            values[to] = X.values[k] - centre;
        }
    }
    double along_root = 0;
    for (int64_t k = 0; k < entries; k++) {
        double root = design->root ? design->root[indices[k]] : 1;
        values[k] *= scale * root;
        along_root += values[k] * root;
    }
    /* Measured on the packed values, so that the centre's rounding leaves nothing along root. */
    double shift = design->centred ? along_root / (double)design->n : 0;
    ((double *)subset->memory[SHIFTS].data)[c] =
        design->rows ? (design->centre[j] - centre) * scale : shift;
}

static void pack_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const pack_job *job = arg;
    for (int64_t c = task * TASK_COLS; c < min_int((task + 1) * TASK_COLS, job->at.count); c++)
        pack_column(job, c);
}

bool pc_sparse_pack(pc_subset *subset, const pc_csc *X, const int64_t *at, double typical)
{
    const pc_design *design = subset->design;
    pauca_context *ctx = design->ctx;
    int64_t count = subset->count;
    pack_job job = {subset, X, {count, at}};
    int64_t *starts = pc_reserve(ctx, &subset->memory[STARTS], count + 1, sizeof *starts);
    if (!starts || !pc_sparse_shifts(subset))
        return false;
    starts[0] = 0;
    for (int64_t c = 0; c < count; c++)
        starts[c + 1] = starts[c] + entries_of(&job, c);
    subset->packed =
        (pc_csc){design->n, count, starts,
                 pc_reserve(ctx, &subset->memory[INDICES], starts[count], sizeof(int32_t)),
                 pc_reserve(ctx, &subset->memory[VALUES], starts[count], sizeof(double))};
    if (count > 0)
        typical = (double)starts[count] / (double)count;
    subset->column_cost = typical + 15;
    subset->pair_cost = pc_sparse_pair_cost(typical, design->n);
    return subset->packed.indices && subset->packed.values &&
           pc_parallel_for(ctx, divide_up(count, TASK_COLS),
                           2 * subset->column_cost * (double)count, 0, pack_task, &job);
}

/* s_k'root is n shift_k, and the whole vector has no part along root. */
double pc_sparse_column_dot(pc_subset *subset, int64_t k, const double *r)
{
    int64_t n = subset->packed.rows;
    return pc_sparse_dot(&subset->packed, k, r) + (double)n * shifts_of(subset)[k] * r[n];
}

void pc_sparse_axpy(pc_subset *subset, int64_t k, double a, double *r)
{
    pc_csc Z = subset->packed;
    for (int64_t e = Z.starts[k], end = Z.starts[k + 1]; e < end; e++)
        r[Z.indices[e]] += a * Z.values[e];
    r[Z.rows] -= a * shifts_of(subset)[k];
}

typedef struct {
    pc_subset *subset;
    pc_positions list;
    const double *operand;
    int64_t count;
    double *out;
    double along_root[MOST_PROBES];
} product_job;

static void correlate_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const product_job *job = arg;
    int64_t blocks = divide_up(job->list.count, TASK_COLS);
    int64_t t = task / blocks;
    int64_t first = task % blocks * TASK_COLS;
    const double *r = job->operand + t * job->subset->design->step;
    for (int64_t k = first; k < min_int(first + TASK_COLS, job->list.count); k++) {
        int64_t c = pc_position(job->list, k);
        job->out[k * job->count + t] = pc_sparse_dot(&job->subset->packed, c, r) -
                                       shifts_of(job->subset)[c] * job->along_root[t];
    }
}

/* Understated, since sharing also moves the vectors between caches. */
static double product_cost(const product_job *job)
{
    return 0.1 * job->subset->column_cost * (double)(job->list.count * job->count);
}

bool pc_sparse_correlate(pc_subset *subset, pc_positions list, const double *R, int64_t count,
                         double *out)
{
    /* Measured, not taken to be zero: its rounding would look like a slope along any dependence. */
    product_job job = {subset, list, R, count, out, {0}};
    for (int64_t t = 0; subset->design->centred && t < count; t++)
        job.along_root[t] = pc_design_along_root(subset->design, R + t * subset->design->step);
    return pc_parallel_for(subset->design->ctx, count * divide_up(list.count, TASK_COLS),
                           product_cost(&job), 0, correlate_task, &job);
}

static void add_task(void *arg, int64_t t, void *scratch)
{
    (void)scratch;
    const product_job *job = arg;
    const pc_design *design = job->subset->design;
    double *r = job->out + t * design->step;
    for (int64_t k = 0; k < job->list.count; k++) {
        double a = job->operand[k * job->count + t];
        if (a != 0)
            pc_sparse_axpy(job->subset, pc_position(job->list, k), a, r);
    }
    if (r[design->n] != 0)
        pc_design_add_root(design, r[design->n], r);
    r[design->n] = 0;
}

bool pc_sparse_add(pc_subset *subset, pc_positions list, const double *coef, int64_t count,
                   double *R)
{
    product_job job = {subset, list, coef, count, R, {0}};
    return pc_parallel_for(subset->design->ctx, count, product_cost(&job), 0, add_task, &job);
}

typedef struct {
    const pc_subset *subset;
    pc_csc by_row; /* the new columns, transposed */
    int64_t first;
    double *G;
    int64_t step;
} gram_job;

enum { GRAM_TASK_COLS = 16 };

/* Only pairs of entries that share a row cost anything. */
static void gram_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const gram_job *job = arg;
    const pc_design *design = job->subset->design;
    pc_csc Z = job->subset->packed;
    pc_csc rows = job->by_row;
    const double *shifts = shifts_of(job->subset);
    for (int64_t a = task * GRAM_TASK_COLS; a < min_int((task + 1) * GRAM_TASK_COLS, Z.cols); a++) {
        double *products = job->G + a * job->step + job->first;
        for (int64_t e = Z.starts[a]; e < Z.starts[a + 1]; e++) {
            int32_t i = Z.indices[e];
            double value = Z.values[e];
            for (int64_t k = rows.starts[i + 1] - 1;
                 k >= rows.starts[i] && rows.indices[k] + job->first >= a; k--)
                products[rows.indices[k]] += value * rows.values[k];
        }
        if (design->centred)
            pc_axpy(rows.rows, -(double)design->n * shifts[a], shifts + job->first, products);
    }
}

bool pc_sparse_gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    pauca_context *ctx = subset->design->ctx;
    pc_csc added = subset->packed;
    added.starts += first;
    added.cols -= first;
    pc_compressed by_row = {0};
    bool ok = pc_transpose(ctx, &added, &by_row);
    gram_job job = {subset, by_row.csc, first, G, step};
    double cost =
        (double)subset->count * (subset->column_cost + subset->pair_cost * (double)added.cols);
    ok = ok &&
         pc_parallel_for(ctx, divide_up(subset->count, GRAM_TASK_COLS), cost, 0, gram_task, &job);
    pc_compressed_free(&by_row);
    return ok;
}
