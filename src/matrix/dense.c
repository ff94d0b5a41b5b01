/* Passes over a dense X, in the order that it lies in memory. */
#include "matrix/dense.h"

#include "core/numbers.h"
#include "core/threads.h"
#include "matrix/gram_parent.h"
#include "matrix/operator.h"

enum { GATHER_ROWS = 8, GATHER_TASK_ROWS = 64 };

static void moments(const pc_design *design, int64_t first, int64_t count, int64_t typical_row,
                    const double *w, const double *v, double *shift, const pc_moments *out)
{
    pc_block X = pc_dense_columns(&design->X->dense, first, count);
    for (int64_t j = 0; j < count; j++)
        shift[j] = pc_element(X.type, pc_dense_at(&X, typical_row, j), 0);
    pc_kernel()->moments(&X, shift, w, v, out);
}

static void read_column(const pc_design *design, int64_t j, double *x)
{
    const pc_block *X = &design->X->dense;
    for (int64_t i = 0; i < design->n; i++)
        x[i] = pc_element(X->type, pc_dense_at(X, i, j), 0);
    pc_tally_reads(design, design->n, 1);
}

static void correlate_range(const pc_design *design, int64_t first, int64_t count,
                            const pc_probe *probe, double *out, int64_t out_step)
{
    enum { GROUP = 48, CHUNK = 4096 };
    pc_block X = pc_dense_columns(&design->X->dense, first, count);
    const double *centre = design->centred ? design->centre + first : NULL;
    const void *vectors[GROUP];
    for (int64_t t = 0; t < probe->count; t++)
        CLEAR(out + t * out_step, count);

    for (int64_t i = 0; X.row_major && i < X.rows; i += GROUP) {
        pc_vectors rows = {X.type, min_int(GROUP, X.rows - i), vectors, NULL};
        for (int64_t k = 0; k < rows.count; k++)
            vectors[k] = pc_dense_at(&X, i + k, 0);
        pc_kernel()->combine(count, &rows, centre, probe->interleaved + i * probe->width,
                             probe->count, out, out_step);
    }
    for (int64_t j = 0; !X.row_major && j < count; j += GROUP) {
        pc_vectors cols = {X.type, min_int(GROUP, count - j), vectors, centre ? centre + j : NULL};
        for (int64_t i = 0; i < X.rows; i += CHUNK) {
            const double *parts[MOST_PROBES];
            for (int64_t t = 0; t < probe->count; t++)
                parts[t] = probe->weighted[t] + i;
            for (int64_t k = 0; k < cols.count; k++)
                vectors[k] = pc_dense_at(&X, i, j + k);
            pc_kernel()->cross(min_int(CHUNK, X.rows - i), &cols, parts, probe->count, 1, out + j,
                               1, out_step);
        }
    }
}

/* A few rows at a time, so that the reads follow the rows and the writes fill cache lines. */
static inline __attribute__((always_inline)) void
gather_rows(size_t size, const pc_design *design, const pc_gather *what, int64_t begin, int64_t end)
{
    const pc_block *X = &design->X->dense;
    int64_t column_bytes = (int64_t)size * (X->row_major ? 1 : X->stride);
    for (int64_t i = begin; i < end; i += GATHER_ROWS) {
        int64_t height = min_int(GATHER_ROWS, end - i);
        const char *rows[GATHER_ROWS];
        for (int64_t k = 0; k < height; k++) {
            int64_t row = what->first_row + i + k;
            rows[k] = pc_dense_at(X, design->rows ? design->rows[row] : row, 0);
        }
        for (int64_t c = 0; c < what->count; c++) {
            char *to = (char *)what->to[c] + (size_t)i * size;
            int64_t offset = what->columns[c] * column_bytes;
            if (height == GATHER_ROWS) {
                for (size_t k = 0; k < GATHER_ROWS; k++)
                    memcpy(to + k * size, rows[k] + offset, size);
            } else {
                for (int64_t k = 0; k < height; k++)
                    memcpy(to + (size_t)k * size, rows[k] + offset, size);
            }
        }
    }
}

static void gather_range(const pc_design *design, const pc_gather *what, int64_t begin, int64_t end)
{
    int64_t size = pc_type_size(design->X->dense.type);
    if (size == 8)
        gather_rows(8, design, what, begin, end);
    else if (size == 4)
        gather_rows(4, design, what, begin, end);
    else
        gather_rows(1, design, what, begin, end);
}

/* A file is read by pages, so a column of a row-major one brings its neighbours. */
static void tally_gather(const pc_design *design, const pc_gather *what)
{
    const pc_block *X = &design->X->dense;
    int64_t width = X->row_major ? pc_page_columns(X) : 1;
    int64_t pages = 0;
    for (int64_t c = 0; c < what->count; c++)
        pages += c == 0 || (what->columns[c] ^ what->columns[c - 1]) >= width;
    pc_tally_reads(design, what->row_count, min_int(pages * width, X->cols));
}

void pc_dense_gather(const pc_design *design, const pc_gather *what)
{
    tally_gather(design, what);
    if (design->X->is_operator)
        pc_operator_gather(design, what);
    else
        gather_range(design, what, 0, what->row_count);
}

typedef struct {
    const pc_design *design;
    const pc_gather *what;
    int64_t height;
} gather_job;

static void gather_task(void *arg, int64_t task, void *scratch)
{
    (void)scratch;
    const gather_job *job = arg;
    int64_t begin = task * job->height;
    gather_range(job->design, job->what, begin, min_int(begin + job->height, job->what->row_count));
}

bool pc_dense_gather_parallel(const pc_design *design, const pc_gather *what)
{
    if (design->X->is_operator && what->count > 0) {
        pc_operator_gather(design, what);
        return pc_alive(design->ctx);
    }
    tally_gather(design, what);
    gather_job job = {design, what, round_up(divide_up(what->row_count, 16), GATHER_TASK_ROWS)};
    return what->count == 0 ||
           pc_parallel_for(design->ctx, divide_up(what->row_count, job.height),
                           2 * (double)what->count * (double)what->row_count, 0, gather_task, &job);
}

double pc_dense_pair_cost(const pc_design *design)
{
    double rows = (double)(design->parent ? design->parent->left_out : design->n);
    bool in_words = pc_type_size(design->X->dense.type) == 1 && rows >= LEAST_WORD_ROWS;
    return (in_words ? 0.005 : 0.012) * rows + 1;
}

const pc_storage *pc_dense_storage(void)
{
    static const pc_storage storage = {
        moments,      read_column,   correlate_range,    pc_dense_pair_cost, pc_dense_select,
        pc_dense_dot, pc_dense_axpy, pc_dense_correlate, pc_dense_add,       pc_dense_gram,
        false};
    return &storage;
}
