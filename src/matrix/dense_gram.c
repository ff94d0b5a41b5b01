/* The Gram matrix of a dense subset.
 *
 * It is formed in 16-bit integers if a rough one will do, and also where that loses nothing: where
 * each column has a few evenly spaced levels, as genotypes, pixels and dummy variables do. */
#include <math.h>

#include "core/numbers.h"
#include "matrix/slab.h"

typedef enum { IN_DOUBLE, BY_LEVELS, ROUGHLY } arithmetic;

enum { REAL_WIDTH = 96, WORD_WIDTH = 168, WORD_CHUNK = 1024, GROUP = 6, ROUNDED_COLUMNS = 48 };
/* Products of two levels, summed over a chunk, fit in 32 bits. */
enum { MOST_LEVELS = 1000, SPANNING_LEVELS = 240 };
/* Of an element, in levels: what the rounding of a double leaves. */
static const double OFF_LEVEL = 2e-13;

/* A task takes `width` new columns against `height` earlier ones. If that makes too few tasks, the
 * rows are split into parts too, each with a G of its own. */
typedef struct {
    pc_slab slab;
    arithmetic arithmetic;
    double root; /* by levels: that of every row with any weight */
    atomic_bool off_levels;
    int64_t first, width, height, bands, blocks, parts, chunk;
    double *G;
    int64_t step;
    /* Where many tasks would round the same columns, each slab is rounded once, into these. */
    pc_words *words;
    char *rounded;
} gram_job;

/* Rows i to i + rows - 1 of the slab, of which `weighed` have weight. */
typedef struct {
    int64_t i, rows;
    double weighed;
} chunk;

static size_t loaded_bytes(const gram_job *job)
{
    return (size_t)job->chunk * (job->arithmetic == IN_DOUBLE ? sizeof(double) : sizeof(int16_t)) +
           64;
}

static pc_column column_in(const pc_slab *s, int64_t k, chunk c)
{
    const double *root = s->design->root;
    return (pc_column){s->design->X->dense.type, pc_slab_at(s, k, c.i), s->centres[k],
                       root ? root + s->first_row + c.i : NULL};
}

/* Levels count from the one nearest the centre, so that taking the rest off cancels little. */
static pc_words load_levels(gram_job *job, int64_t j, pc_column x, chunk c, int16_t *to)
{
    const pc_design *design = job->slab.design;
    double low = design->low[j];
    double span = design->high[j] - low;
    bool whole = span == rint(span) && low == rint(low) && span <= MOST_LEVELS;
    double step = whole || span == 0 ? 1 : span / SPANNING_LEVELS;
    double centre = x.centre;
    x.centre = low + step * rint(min_real(max_real(centre - low, 0), span) / step);
    pc_rounding rounding;
    pc_kernel()->round_to_words(c.rows, 1 / (step * job->root), &x, to, &rounding);
    if (!(rounding.lost <= OFF_LEVEL * OFF_LEVEL * (double)c.rows))
        job->off_levels = true;
    double unit = design->scale[j] * job->root * step;
    double shift = design->scale[j] * job->root * (centre - x.centre);
    return (pc_words){to, unit, shift, unit * rounding.sum - 0.5 * c.weighed * shift};
}

/* Columns of Z within a chunk: one list or the other, by the job's arithmetic. */
typedef struct {
    const void **reals;
    pc_words *words;
} loaded;

static pc_words load_words(gram_job *job, int64_t k, chunk c, void *to)
{
    const pc_slab *s = &job->slab;
    int64_t j = pc_slab_column(s, k);
    pc_column x = column_in(s, k, c);
    if (job->arithmetic == BY_LEVELS)
        return load_levels(job, j, x, c, to);
    pc_kernel()->round_to_words(c.rows, WORD_NORM * s->design->scale[j], &x, to, NULL);
    return (pc_words){to, 1 / WORD_NORM, 0, 0};
}

/* Unless the job holds them, `to` takes the values and `room` their list. */
static loaded load(gram_job *job, pc_range columns, chunk c, char *to, loaded room)
{
    const pc_slab *s = &job->slab;
    if (job->words)
        return (loaded){room.reals, job->words + columns.first};
    for (int64_t k = columns.first; k < columns.end; k++, to += loaded_bytes(job)) {
        if (job->arithmetic == IN_DOUBLE) {
            pc_column x = column_in(s, k, c);
            pc_kernel()->scale(c.rows, s->design->scale[pc_slab_column(s, k)], &x, (void *)to);
            room.reals[k - columns.first] = to;
        } else {
            room.words[k - columns.first] = load_words(job, k, c, to);
        }
    }
    return room;
}

static void multiply(const gram_job *job, int64_t rows, loaded A, pc_range a, loaded B, pc_range b,
                     double *out)
{
    if (job->arithmetic == IN_DOUBLE)
        pc_kernel()->cross(rows,
                           &(pc_vectors){PAUCA_FLOAT64, a.end - a.first, A.reals + a.first, NULL},
                           (const double *const *)B.reals + b.first, b.end - b.first, 1,
                           out + b.first, job->step, 1);
    else
        pc_kernel()->cross_words(rows, A.words + a.first, a.end - a.first, B.words + b.first,
                                 b.end - b.first, out + b.first, job->step);
}

static chunk chunk_at(const gram_job *job, int64_t i)
{
    const pc_slab *s = &job->slab;
    chunk c = {i, min_int(job->chunk, s->rows - i)};
    c.weighed = (double)c.rows;
    if (job->arithmetic == BY_LEVELS && s->design->root)
        c.weighed = rint(pc_sum(c.rows, s->design->root + s->first_row + i) / job->root);
    return c;
}

static void gram_task(void *arg, int64_t task, void *scratch)
{
    gram_job *job = arg;
    const pc_slab *s = &job->slab;
    int64_t part = task % job->parts;
    double *G = job->G + part * s->list.count * job->step;
    task /= job->parts;
    /* The last blocks have the most work, so they go first. */
    int64_t b_first = job->first + (job->blocks - 1 - task / job->bands) * job->width;
    int64_t b_end = min_int(b_first + job->width, s->list.count);
    int64_t a_first = task % job->bands * job->height;
    int64_t a_end = min_int(a_first + job->height, b_end);
    char *a_memory = (char *)scratch + (size_t)job->width * loaded_bytes(job);

    const void *reals[GROUP + REAL_WIDTH];
    pc_words words[GROUP + WORD_WIDTH];
    int64_t part_rows = round_up(divide_up(s->rows, job->parts), job->chunk);
    int64_t end = min_int((part + 1) * part_rows, s->rows);
    for (int64_t i = part * part_rows; a_first < a_end && i < end; i += job->chunk) {
        chunk c = chunk_at(job, i);
        loaded B = load(job, (pc_range){b_first, b_end}, c, scratch,
                        (loaded){reals + GROUP, words + GROUP});
        for (int64_t a = a_first; a < a_end && !job->off_levels; a += GROUP) {
            int64_t count = min_int(GROUP, a_end - a);
            int64_t within = max_int(a - b_first, 0);
            loaded A = a < b_first ? load(job, (pc_range){a, a + count}, c, a_memory,
                                          (loaded){reals, words})
                                   : B;
            multiply(job, c.rows, A, (pc_range){within, within + count}, B,
                     (pc_range){within / 4 * 4, b_end - b_first}, G + a * job->step + b_first);
        }
    }
}

static void round_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    gram_job *job = arg;
    chunk c = chunk_at(job, 0);
    int64_t end = min_int((task + 1) * ROUNDED_COLUMNS, job->slab.list.count);
    for (int64_t k = task * ROUNDED_COLUMNS; k < end; k++)
        job->words[k] = load_words(job, k, c, job->rounded + (size_t)k * loaded_bytes(job));
}

static void divide_work(gram_job *job, int64_t count)
{
    int64_t added = count - job->first;
    int64_t most_rows = job->slab.most_rows;
    int64_t widest = job->arithmetic == IN_DOUBLE ? REAL_WIDTH : WORD_WIDTH;
    bool few = count <= 2 * REAL_WIDTH;
    job->parts = few ? min_int(divide_up(most_rows, 2 * SLAB_CHUNK), 4) : 1;
    if (few && job->parts == 1)
        widest /= 4;
    job->width = min_int(round_up(divide_up(added, divide_up(added, widest)), 12), widest);
    job->blocks = divide_up(added, job->width);
    int64_t bands = divide_up(job->arithmetic == IN_DOUBLE ? 8 : 4, job->blocks * job->parts);
    job->height = round_up(max_int(divide_up(count, bands), 96), 12);
    job->bands = divide_up(count, job->height);
    job->chunk = min_int(job->chunk, round_up(most_rows, WORD_PADDING));
}

static bool form(gram_job *job, pc_subset *subset, double *G, int64_t step)
{
    int64_t count = subset->count;
    int64_t added = count - job->first;
    job->chunk = job->arithmetic == IN_DOUBLE ? SLAB_CHUNK : WORD_CHUNK;
    if (!pc_open_slabs(&job->slab, subset, (pc_positions){count, NULL}, job->chunk))
        return false;
    divide_work(job, count);
    job->G = G;
    job->step = job->parts > 1 ? count : step;
    pauca_context *ctx = subset->design->ctx;
    if (job->parts > 1 && !NEW_ZEROS(ctx, job->G, job->parts * count * count))
        return false;
    if (job->arithmetic != IN_DOUBLE && job->blocks > 1 && job->parts == 1 && !ctx->frugal &&
        NEW(ctx, job->words, count)) {
        job->rounded = pc_subset_buffer(subset, OPERAND, count, loaded_bytes(job));
        job->slab.most_rows = min_int(job->slab.most_rows, job->chunk);
    }
    while (!job->off_levels && pc_next_slab(&job->slab)) {
        double elements = (double)(count * job->slab.rows);
        if (!job->words || pc_parallel_for(ctx, divide_up(count, ROUNDED_COLUMNS), 0.2 * elements,
                                           0, round_task, job))
            pc_parallel_for(ctx, job->blocks * job->bands * job->parts,
                            0.02 * (double)added * elements,
                            (size_t)(job->width + GROUP) * loaded_bytes(job), gram_task, job);
    }
    for (int64_t row = 0; job->parts > 1 && row < job->parts * count; row++)
        pc_axpy(added, 1, job->G + row * count + job->first, G + row % count * step + job->first);
    if (job->parts > 1)
        free(job->G);
    free(job->words);
    return ctx->status == PAUCA_OK;
}

/* The root that the rows share, but for those with no weight; or 0 if there is none. */
static double common_root(const pc_design *design)
{
    double root = design->root ? 0 : 1;
    for (int64_t i = 0; design->root && i < design->n; i++) {
        if (root > 0 && design->root[i] > 0 && design->root[i] != root)
            return 0;
        root = max_real(root, design->root[i]);
    }
    return root;
}

/* A glance at a few values, which turns nearly all other data away. */
static bool may_have_levels(const pc_subset *subset)
{
    enum { GLANCED = 8 };
    const pc_design *design = subset->design;
    const pc_block *X = &design->X->dense;
    if (subset->off_levels || design->n < LEAST_WORD_ROWS || !design->low || !X->values)
        return false;
    for (int64_t k = 0; k < GLANCED; k++) {
        int64_t j = subset->columns[subset->count - 1 - k * subset->count / GLANCED];
        double x = pc_element(X->type, pc_dense_at(X, k, j), 0);
        double level = (x - design->low[j]) / (design->high[j] - design->low[j]) * SPANNING_LEVELS;
        if (x != rint(x) && fabs(level - rint(level)) > 1e-9)
            return false;
    }
    return true;
}

bool pc_dense_gram(pc_subset *subset, int64_t first, double *G, int64_t step)
{
    gram_job job = {.arithmetic = subset->rough ? ROUGHLY : IN_DOUBLE, .first = first};
    if (!subset->rough && may_have_levels(subset) && (job.root = common_root(subset->design)) > 0) {
        job.arithmetic = BY_LEVELS;
        bool ok = form(&job, subset, G, step);
        if (!ok || !job.off_levels)
            return ok;
        subset->off_levels = true;
        for (int64_t a = 0; a < subset->count; a++)
            CLEAR(G + a * step + first, subset->count - first);
        job = (gram_job){.arithmetic = IN_DOUBLE, .first = first};
    }
    return form(&job, subset, G, step);
}
